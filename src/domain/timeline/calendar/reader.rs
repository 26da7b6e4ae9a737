//! Reads one event as an entry. A part that cannot mean anything is left out and counted.

use std::collections::BTreeMap;

use jiff::tz::Offset;
use serde_json::value::to_raw_value;

use super::{
    event::{Component, End, WrittenTime},
    left_out::LeftOut,
    names::{DATA_PROPERTY, WINDOW_PROPERTY},
    zones::FileZones,
};
use crate::domain::{
    Bound, EntryId, EntryInput, InField, Instant, Invalid, JsonObject, Object, Rule, Text,
    TimeOfDay, When, Whole, refuse,
    timeline::{entry_input::OverrideInput, recurrence::rule::authors_date},
};

pub struct EventReader<'a> {
    pub zones: FileZones<'a>,
    pub left_out: LeftOut,
}

impl EventReader<'_> {
    /// The event's times and texts, without any rule or exception. `series` is the start of the series
    /// that it is an override of.
    pub fn single(
        &mut self,
        event: Component<'_>,
        series: Option<&WrittenTime<'_>>,
        id: EntryId,
    ) -> Result<EntryInput, Invalid> {
        event.check_texts()?;
        let start = event.start()?;
        let start = series.map_or(start, |series| start.within(series));
        let mut input = EntryInput::at(self.zones.when(&start)?);
        input.id = Some(id);
        input.until =
            event.end()?.map(|end| self.end(&start, end)).transpose()?.flatten().map(Bound::from);
        input.all_day = Some(start.is_date);
        input.title = event.text("SUMMARY").map(|text| self.title(text));
        input.data = self.data(event)?;
        input.time_zone = self.zones.of_entry(&start, false)?;
        // Lets a series that starts in a gap keep its wall time.
        input.wall_time = Some(TimeOfDay(start.wall.time()));
        Ok(input)
    }

    /// The event with its first rule and its exceptions, and then its other rules.
    pub fn series(
        &mut self,
        event: Component<'_>,
        id: EntryId,
    ) -> Result<(EntryInput, Vec<Rule>), Invalid> {
        if event.has("EXRULE") {
            refuse!("EXRULE, which RFC 5545 dropped, is not supported; use EXDATE");
        }
        let (start, mut input) = (event.start()?, self.single(event, None, id)?);
        let rules =
            event.rules().map(|text| self.rule(text, start.is_date)).collect::<Result<Vec<_>, _>>();
        let mut rules = rules.in_field("RRULE")?.into_iter();
        input.rrule = rules.next();
        for (time, _) in event.times("EXDATE")? {
            input.exdates.0.push(self.occurrence(&time, &start)?);
        }
        for (time, end) in event.times("RDATE")? {
            let recurrence_id = self.occurrence(&time, &start)?;
            input.rdates.0.push(recurrence_id);
            if let Some(end) = end {
                let until = self.end(&time.within(&start), end)?.map(Bound::from);
                let period = OverrideInput {
                    recurrence_id,
                    at: None,
                    until,
                    all_day: None,
                    time_zone: None,
                    title: None,
                    data: None,
                };
                input.overrides.0.push(Object(period));
            }
        }
        if let (Some(End::After(length)), Some(_)) = (event.end()?, input.until) {
            input.calendar_days = Some(Whole(length.0.get_days().into())).filter(|days| days.0 > 0);
        }
        let window = event.text(WINDOW_PROPERTY).map(str::parse).transpose();
        input.open_for = window.in_field(WINDOW_PROPERTY)?;
        if input.open_for.is_some() {
            (input.until, input.calendar_days) = (None, None);
        }
        input.time_zone =
            self.zones.of_entry(&start, input.rrule.is_some() || !input.rdates.0.is_empty())?;
        Ok((input, rules.collect()))
    }

    /// The occurrence that `time` names, of a series from `start`.
    pub fn occurrence(
        &mut self,
        time: &WrittenTime<'_>,
        start: &WrittenTime<'_>,
    ) -> Result<When, Invalid> {
        match (start.is_date, time.offset) {
            (true, Some(Offset::UTC)) if !time.is_date => Ok(authors_date(time.wall).into()),
            (true, _) => Ok(time.wall.date().into()),
            (false, _) => self.zones.when(&time.within(start)),
        }
    }

    /// `None` if it is before the start.
    fn end(&mut self, start: &WrittenTime<'_>, end: End<'_>) -> Result<Option<When>, Invalid> {
        let after = |length: jiff::Span| {
            start.wall.checked_add(length).map_err(|_| Instant::out_of_range())
        };
        let from = self.zones.instant(start)?;
        let end: When = match end {
            End::At(end) if start.is_date => end.wall.date().into(),
            End::After(length) if start.is_date => after(length.0)?.date().into(),
            End::At(end) => {
                let end = end.within(start);
                let to = self.zones.instant(&end)?;
                // A gap can push the start past the end of a short event, which keeps its length.
                let is_pushed = to < from
                    && (start.offset, start.tzid) == (end.offset, end.tzid)
                    && start.wall <= end.wall;
                if is_pushed {
                    from.plus_ms(end.wall.duration_since(start.wall).as_secs() * 1000)
                } else {
                    to
                }
                .into()
            }
            End::After(length) => {
                // Its days follow the calendar, and the rest is exact.
                let mut last_day = *start;
                last_day.wall = after(jiff::Span::new().days(length.0.get_days()))?;
                self.zones.instant(&last_day)?.plus_ms(length.0.get_seconds() * 1000).into()
            }
        };
        let is_backwards = end.resolve(self.zones.timeline)? < from;
        self.left_out.ends += usize::from(is_backwards);
        Ok((!is_backwards).then_some(end))
    }

    fn rule(&mut self, text: &str, is_all_day: bool) -> Result<Rule, Invalid> {
        let text = text.replace(' ', "").to_ascii_uppercase();
        let cannot_apply = |part: &&str| match part.split_once('=') {
            Some(("COUNT", count)) => count.parse::<i64>().is_ok_and(|count| count < 1),
            Some(("BYHOUR" | "BYMINUTE" | "BYSECOND", _)) => is_all_day,
            Some((name, value)) => name.starts_with("X-") || value.is_empty(),
            None => false,
        };
        let (dropped, kept): (Vec<_>, Vec<_>) = text.split(';').partition(cannot_apply);
        self.left_out.rule_parts += dropped.len();
        kept.join(";").parse()
    }

    fn title(&mut self, text: &str) -> Text {
        let title = Text::cut_to_fit(text);
        self.left_out.long_titles += usize::from(title.as_str().len() < text.len());
        title
    }

    fn data(&mut self, event: Component<'_>) -> Result<Option<JsonObject>, Invalid> {
        if let Some(json) = event.text(DATA_PROPERTY) {
            return serde_json::from_str(json)
                .map(Some)
                .map_err(|error| Invalid::field(DATA_PROPERTY, error.to_string()));
        }
        let object = |names: &[&'static str]| {
            let texts =
                names.iter().filter_map(|name| Some((name.to_lowercase(), event.text(name)?)));
            let texts: BTreeMap<_, _> = texts.collect();
            let json = to_raw_value(&texts).map_err(|error| Invalid::new(error.to_string()))?;
            (!texts.is_empty()).then(|| JsonObject::new(&json)).transpose()
        };
        object(&["DESCRIPTION", "LOCATION"]).or_else(|_| {
            self.left_out.long_descriptions += 1;
            object(&["LOCATION"]).in_field("LOCATION")
        })
    }
}
