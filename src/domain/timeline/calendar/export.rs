//! Writes a timeline as iCalendar. Every line goes through calcard, which escapes and folds it, so
//! no user's text can start a property.

use std::collections::BTreeMap;

use calcard::icalendar::{
    ICalendarEntry, ICalendarParameter, ICalendarParameterName, ICalendarProperty, ICalendarValue,
};
use jiff::{civil::DateTime, tz::Offset};
use serde_json::Value;

use super::{
    names::{DATA_PROPERTY, ID_PROPERTY, MS_PARAMETER, WINDOW_PROPERTY, ZONE_PARAMETER},
    uid,
    zone_export::{Observance, observances},
};
use crate::domain::{
    Budget, Entry, Instant, Invalid, TimelineHead, Zone, refuse,
    timeline::{occurrences::occurrence, recurrence::rule::Until, size::occurrence_bytes},
    to_json,
};

/// Each override and each occurrence repeats its `data`, so a file can be far larger than its timeline.
const MAX_FILE_BYTES: usize = 64 * 1024 * 1024;

/// SEQUENCE counts seconds from the start of 2026, so that it fits the format's 32 bits until 2094.
const SEQUENCE_ZERO_MS: i64 = 1_767_225_600_000;

/// About how large the events of `entries` are.
pub fn bytes_of(entries: &[Entry]) -> usize {
    let of_entry =
        |it: &Entry| occurrence_bytes(it.title.as_ref(), Some(&it.data)) * (1 + it.overrides.len());
    entries.iter().map(of_entry).sum()
}

/// `revised` is when the file last changed. `scheduled` are the occurrences of the timeline's schedule,
/// each of which becomes an event.
pub fn export(
    head: &TimelineHead,
    revised: Instant,
    entries: &[Entry],
    scheduled: impl Iterator<Item = Entry>,
) -> Result<String, Invalid> {
    let (mut events, [of_entries, of_schedule]) =
        (Writer { written_at: revised, ..Writer::new() }, uid::origins(head));
    for entry in entries {
        events.entry(entry, &of_entries)?;
    }
    for occurrence in scheduled {
        let id = uid::occurrence_name(&occurrence.id, occurrence.day.unwrap_or_default());
        events.entry(&Entry { id, ..occurrence }, &of_schedule)?;
    }
    let mut file = Writer::new();
    file.text("BEGIN", "VCALENDAR");
    file.text("VERSION", "2.0");
    file.text("PRODID", "-//TimeMachine//EN");
    file.text(
        "X-WR-CALNAME",
        head.title.as_ref().map_or(head.ref_type.as_str(), |title| title.as_str()),
    );
    // A calendar must have a component, so an empty one gets its zone.
    if events.text.is_empty() {
        events.note_zone(&head.zone(), events.written_at, events.written_at);
    }
    for (zone, first, last) in events.zones.values() {
        file.zone(zone, *first, *last);
    }
    // In front of the events, which spares a copy of them.
    events.text.insert_str(0, &file.text);
    events.text("END", "VCALENDAR");
    Ok(events.text)
}

struct Writer {
    text: String,
    written_at: Instant,
    budget: Budget,
    /// Each zone that was named, with the first and last instant for which it is needed.
    zones: BTreeMap<String, (Zone, Instant, Instant)>,
}

impl Writer {
    fn new() -> Self {
        Self {
            text: String::new(),
            written_at: Instant::MIN,
            budget: Budget::default(),
            zones: BTreeMap::new(),
        }
    }

    fn entry(&mut self, entry: &Entry, origin: &str) -> Result<(), Invalid> {
        let zone = entry.zone();
        self.begin_event(entry, origin, &zone);
        // Some readers drop a start that no RRULE or RDATE gives too.
        let mut lists_start = !entry.rdates.is_empty();
        if let Some(series) = entry.series(&zone) {
            lists_start = series.first_match(&mut self.budget)? != series.wall;
            // Readers disagree on whether COUNT includes a start that does not fit the rule.
            let is_unclear = series.rule.count().is_some() && lists_start;
            let needs_until = is_unclear || series.rule.until_ms(&zone, entry.all_day).is_some();
            let end = if needs_until {
                series.end(&mut self.budget)
            } else {
                series.end_or_later(&mut self.budget)
            }?;
            self.note_zone(&zone, entry.at, end);
            let mut rule = series.rule.spelt_out(series.wall)?;
            if needs_until {
                rule = rule.ending(Until::at(end, &zone, entry.all_day));
            }
            self.line(ICalendarProperty::Rrule, &[], rule.to_string());
            // A wall time names the first pass through a fold, and this series starts in the second.
            let named = zone.resolve(series.wall)?;
            if named != entry.at {
                self.time("EXDATE", named, entry.all_day, &zone);
                lists_start = true;
            }
        }
        if lists_start && !entry.rdates.contains(&entry.at) {
            self.time("RDATE", entry.at, entry.all_day, &zone);
        }
        for (name, instants) in [("RDATE", &entry.rdates), ("EXDATE", &entry.exdates)] {
            for instant in instants {
                self.time(name, *instant, entry.all_day, &zone);
            }
        }
        self.end_event()?;
        for moved in &entry.overrides {
            let occurrence = occurrence(entry, moved.recurrence_id);
            self.begin_event(&occurrence, origin, &occurrence.zone());
            self.time("RECURRENCE-ID", moved.recurrence_id, entry.all_day, &zone);
            self.end_event()?;
        }
        Ok(())
    }

    fn end_event(&mut self) -> Result<(), Invalid> {
        self.text("END", "VEVENT");
        if self.text.len() > MAX_FILE_BYTES {
            refuse!(
                "the limit is 64 MiB for a calendar file; read this timeline's entries by span"
            );
        }
        Ok(())
    }

    fn begin_event(&mut self, entry: &Entry, origin: &str, zone: &Zone) {
        self.text("BEGIN", "VEVENT");
        self.text("UID", &format!("{}@{origin}", entry.id));
        if entry.id.as_str().trim() != entry.id.as_str() {
            self.text(ID_PROPERTY, &to_json(&entry.id));
        }
        self.text("DTSTAMP", &format!("{}Z", compact(Zone::UTC.wall(self.written_at))));
        let sequence = (self.written_at.ms() - SEQUENCE_ZERO_MS).max(0) / 1000;
        self.text("SEQUENCE", &sequence.to_string());
        if entry.rrule.is_some() {
            self.wall("DTSTART", entry.wall(zone), entry.all_day, zone);
        } else {
            self.time("DTSTART", entry.at, entry.all_day, zone);
        }
        match entry.until {
            // DTEND must be later than DTSTART.
            Some(until) if until == entry.at => self.text("DURATION", "PT0S"),
            Some(until) if entry.calendar_days.is_some() => {
                let seconds = (until.ms() - entry.after_calendar_days(entry.at).ms()) / 1000;
                let exact = if seconds > 0 { format!("T{seconds}S") } else { String::new() };
                self.text(
                    "DURATION",
                    &format!("P{}D{exact}", entry.calendar_days.unwrap_or_default()),
                );
            }
            Some(until) => self.time("DTEND", until, entry.all_day, zone),
            None => {}
        }
        if let Some(length) = entry.open_for {
            self.text(WINDOW_PROPERTY, &length.to_string());
        }
        if let Some(title) = &entry.title {
            self.text("SUMMARY", title.as_str());
        }
        let data = to_json(&entry.data);
        let members: BTreeMap<String, Value> = serde_json::from_str(&data).unwrap_or_default();
        let shown = ["description", "location"]
            .into_iter()
            .filter_map(|name| Some((name, members.get(name)?.as_str()?)));
        let shown: BTreeMap<_, _> = shown
            .map(|(name, text)| (name, writable(text)))
            .filter(|it| !it.1.trim().is_empty())
            .collect();
        for (name, text) in &shown {
            self.text(&name.to_uppercase(), text);
        }
        if to_json(&shown) != data {
            self.text(DATA_PROPERTY, &data.replace('\u{7f}', "\\u007f"));
        }
    }

    /// In UTC where the wall time would name another instant.
    fn time(&mut self, name: &str, instant: Instant, all_day: bool, zone: &Zone) {
        let is_clear = all_day || zone.resolve_ms(zone.wall(instant)) == instant.ms();
        let zone = if is_clear { zone } else { &Zone::UTC };
        self.wall(name, zone.wall(instant), all_day, zone);
    }

    fn wall(&mut self, name: &str, wall: DateTime, all_day: bool, zone: &Zone) {
        let (zone_name, ms) = (zone.to_string(), wall.millisecond().to_string());
        let (mut parameters, value) = if all_day {
            (
                vec![("VALUE", "DATE"), (ZONE_PARAMETER, &zone_name)],
                wall.strftime("%Y%m%d").to_string(),
            )
        } else if zone_name == "UTC" {
            (Vec::new(), compact(wall) + "Z")
        } else {
            let instant = Instant::clamped(zone.resolve_ms(wall));
            self.note_zone(zone, instant, instant);
            (vec![("TZID", &*zone_name)], compact(wall))
        };
        parameters.extend((ms != "0").then_some((MS_PARAMETER, &*ms)));
        self.line(ICalendarProperty::Other(name.into()), &parameters, value);
    }

    fn note_zone(&mut self, zone: &Zone, first: Instant, last: Instant) {
        let noted =
            self.zones.entry(zone.to_string()).or_insert_with(|| (zone.clone(), first, last));
        (noted.1, noted.2) = (noted.1.min(first), noted.2.max(last));
    }

    fn zone(&mut self, zone: &Zone, first: Instant, last: Instant) {
        self.text("BEGIN", "VTIMEZONE");
        self.text("TZID", &zone.to_string());
        for Observance { is_summer, from, to, onsets, rule } in observances(zone, first, last) {
            let kind = if is_summer { "DAYLIGHT" } else { "STANDARD" };
            self.text("BEGIN", kind);
            self.text("DTSTART", &compact(onsets[0]));
            self.text("TZOFFSETFROM", &compact_offset(from));
            self.text("TZOFFSETTO", &compact_offset(to));
            if let Some(rule) = rule {
                self.line(ICalendarProperty::Rrule, &[], rule);
            } else {
                // A line for each, and the first again: ical.js reads one from a line, and skips DTSTART.
                for onset in onsets {
                    self.line(ICalendarProperty::Rdate, &[], compact(onset));
                }
            }
            self.text("END", kind);
        }
        self.text("END", "VTIMEZONE");
    }

    fn text(&mut self, name: &str, value: &str) {
        self.line(ICalendarProperty::Other(name.into()), &[], writable(value));
    }

    fn line(&mut self, name: ICalendarProperty, parameters: &[(&str, &str)], value: String) {
        let parameter = |(name, value): &(&str, &str)| {
            ICalendarParameter::new(
                ICalendarParameterName::Other((*name).into()),
                (*value).to_owned(),
            )
        };
        let values = vec![ICalendarValue::Text(value)];
        let line =
            ICalendarEntry { name, params: parameters.iter().map(parameter).collect(), values };
        line.write_to(&mut self.text).expect("writing to a string cannot fail");
    }
}

/// The format has an escape for a line break, and none for the other control characters.
fn writable(text: &str) -> String {
    text.replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace(|it: char| it.is_ascii_control() && !"\n\t".contains(it), "")
}

fn compact(wall: DateTime) -> String {
    wall.strftime("%Y%m%dT%H%M%S").to_string()
}

fn compact_offset(offset: Offset) -> String {
    let (sign, seconds) = (if offset.is_negative() { '-' } else { '+' }, offset.seconds().abs());
    let rest = if seconds % 60 == 0 { String::new() } else { format!("{:02}", seconds % 60) };
    format!("{sign}{:02}{:02}{rest}", seconds / 3600, seconds / 60 % 60)
}
