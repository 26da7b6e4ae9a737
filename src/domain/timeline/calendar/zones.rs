//! Which zone a value of a file is in: UTC or its offset if it has one, else the one that its TZID names,
//! else the timeline's.

use std::collections::HashMap;

use jiff::tz::Offset;
use strum::IntoEnumIterator;
use windows_timezones::WindowsTimezone;

use super::{
    event::{Component, WrittenTime},
    file::ComponentText,
    file_zone::FileZone,
    names::ZONE_PARAMETER,
};
use crate::domain::{Budget, EntryZone, Instant, Invalid, When, Zone, quoted};

enum NamedZone {
    Known(Zone),
    Defined(FileZone),
}

pub struct FileZones<'a> {
    pub timeline: &'a Zone,
    definitions: HashMap<String, &'a ComponentText>,
    /// The TZIDs met so far.
    found: HashMap<String, Result<NamedZone, Invalid>>,
    /// For all that the file's VTIMEZONEs cost.
    budget: Budget,
}

impl<'a> FileZones<'a> {
    pub fn new(timeline: &'a Zone, definitions: &'a [ComponentText]) -> Self {
        let name = |text: &ComponentText| {
            Some(Component(&text.parse().components[0]).text("TZID")?.trim().to_owned())
        };
        let definitions = definitions.iter().filter_map(|text| Some((name(text)?, text))).collect();
        Self { timeline, definitions, found: HashMap::new(), budget: Budget::default() }
    }

    /// A date stays a date.
    pub fn when(&mut self, time: &WrittenTime<'_>) -> Result<When, Invalid> {
        Ok(if time.is_date { time.wall.date().into() } else { self.instant(time)?.into() })
    }

    pub fn instant(&mut self, time: &WrittenTime<'_>) -> Result<Instant, Invalid> {
        match (time.offset, time.tzid) {
            (Some(offset), _) => Instant::at_offset(time.wall, offset),
            (None, Some(name)) if !time.is_date => match self.named(name)? {
                NamedZone::Known(zone) => zone.resolve(time.wall),
                NamedZone::Defined(zone) => zone.resolve(time.wall),
            },
            _ => self.timeline.resolve(time.wall),
        }
    }

    /// The zone that an entry keeps. Without one it takes the timeline's.
    pub fn of_entry(
        &mut self,
        start: &WrittenTime<'_>,
        recurs: bool,
    ) -> Result<Option<EntryZone>, Invalid> {
        if start.is_date {
            return start.parameter(ZONE_PARAMETER).map(str::parse).transpose();
        }
        let zone = match (start.offset, start.tzid) {
            (Some(offset), _) => recurs.then(|| Zone::fixed(offset)),
            (None, None) => None,
            (None, Some(name)) => match self.named(name)? {
                NamedZone::Known(zone) => Some(zone.clone()),
                NamedZone::Defined(_) if !recurs => None,
                NamedZone::Defined(defined) => {
                    let zone = defined.for_series_from(start.wall).ok_or_else(|| {
                        Invalid::new(format!(
                            "it recurs across a change in the rules of {}, which only this file \
                             defines; use the zone's IANA name as the TZID",
                            quoted(name)
                        ))
                    })?;
                    Some(zone.clone())
                }
            },
        };
        Ok(zone.map(EntryZone))
    }

    fn named(&mut self, name: &str) -> Result<&NamedZone, Invalid> {
        if !self.found.contains_key(name) {
            let zone = self.find(name);
            self.found.insert(name.to_owned(), zone);
        }
        self.found[name].as_ref().map_err(Invalid::clone)
    }

    /// The bundled rules win over a file's own copy, which is often out of date.
    fn find(&mut self, name: &str) -> Result<NamedZone, Invalid> {
        // Some programs put a path in front: /mozilla.org/20050126_1/Europe/Berlin.
        let tails = name
            .match_indices('/')
            .filter(|_| name.starts_with('/'))
            .map(|(index, _)| &name[index + 1..]);
        let known =
            [name].into_iter().chain(tails.take(8)).find_map(EntryZone::find).map(|zone| zone.0);
        match (known, self.definitions.get(name)) {
            (Some(zone), definition)
                if !definition.is_some_and(|it| adds_summer_time(name, &zone, it)) =>
            {
                Ok(NamedZone::Known(zone))
            }
            (_, Some(definition)) => definition
                .check_lines()
                .and_then(|()| FileZone::new(&definition.parse(), &mut self.budget))
                .map(NamedZone::Defined)
                .map_err(|invalid| {
                    Invalid::new(format!("the VTIMEZONE {}: {invalid}", quoted(name)))
                }),
            (_, None) => display_name(name)
                .or_else(|| fixed_offset(name))
                .map(NamedZone::Known)
                .ok_or_else(|| {
                    Invalid::new(format!(
                        "the TZID {} is not an IANA or Windows name, \
                     and the file has no VTIMEZONE for it",
                        quoted(name)
                    ))
                }),
        }
    }
}

/// To IANA, `EST` and `GMT` are offsets that never change. To some files they are New York and London.
fn adds_summer_time(name: &str, known: &Zone, definition: &ComponentText) -> bool {
    let is_abbreviation = name.len() <= 4 && name.bytes().all(|byte| byte.is_ascii_alphabetic());
    let year_2020 = Instant::clamped(1_577_836_800_000).timestamp();
    is_abbreviation
        && definition.text.contains("BEGIN:DAYLIGHT")
        && known.rules().following(year_2020).next().is_none()
}

/// Such as `(UTC-05:00) Eastern Time (US & Canada)`. The offset in front is written in several ways, or left out,
/// and `&` may be `and`.
fn display_name(name: &str) -> Option<Zone> {
    let place = |text: &'_ str| -> String {
        let rest = text
            .strip_prefix('(')
            .and_then(|rest| rest.split_once(')'))
            .map_or(text, |(_, place)| place);
        rest.to_lowercase().replace('&', "and").split_whitespace().collect()
    };
    let wanted = place(name);
    WindowsTimezone::iter().find(|zone| place(zone.description()) == wanted)?.tzdb_id().parse().ok()
}

/// Such as `GMT+0530`, `UTC-5` or `+05:30`, all of which count eastwards.
fn fixed_offset(name: &str) -> Option<Zone> {
    let name = name.trim_matches(['(', ')']).to_ascii_uppercase();
    let (sign, digits) =
        name.trim_start_matches("GMT").trim_start_matches("UTC").trim().split_at_checked(1)?;
    let (hours, minutes) = digits
        .split_once([':', '.'])
        .or_else(|| {
            digits.split_at_checked(digits.len().saturating_sub(2)).filter(|it| !it.0.is_empty())
        })
        .unwrap_or((digits, "0"));
    let (hours, minutes) = (
        hours.parse::<u8>().ok().filter(|it| *it <= 14)?,
        minutes.parse::<u8>().ok().filter(|it| *it < 60)?,
    );
    let sign = match sign {
        "+" => 1,
        "-" => -1,
        _ => return None,
    };
    let seconds = sign * (i32::from(hours) * 3600 + i32::from(minutes) * 60);
    Offset::from_seconds(seconds).ok().map(Zone::fixed)
}
