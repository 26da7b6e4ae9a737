//! Turns a file's events into entries: it picks among the events that share a UID, and joins each
//! override to its series.

use std::collections::{BTreeMap, HashMap, HashSet};

use calcard::icalendar::ICalendar;
use indexmap::IndexMap;

use super::{
    File,
    event::{Component, WrittenTime},
    file::ComponentText,
    left_out::{LeftOut, SkippedEvent},
    names::ID_PROPERTY,
    reader::EventReader,
    split, uid,
    zones::FileZones,
};
use crate::domain::{
    Budget, Entry, EntryId, EntryInput, EntryZone, Instant, Invalid, JsonObject, Object,
    ValidEntry, When, Zone, quoted, refuse, refuse_field, short_digest, shortened,
    timeline::{
        entry_input::{MAX_EXCEPTIONS, OverrideInput},
        size::MAX_ENTRIES,
    },
};

/// A file has no way to write `now`, so any reading will do.
const NO_CLOCK: Instant = Instant::MIN;

/// Our fields, and what a file calls them.
const FILE_WORDS: [(&str, &str); 7] = [
    ("at", "DTSTART"),
    ("until", "DTEND"),
    ("rrule", "RRULE"),
    ("exdates", "EXDATE"),
    ("rdates", "RDATE"),
    ("overrides", "RECURRENCE-ID"),
    ("recurrenceId", "RECURRENCE-ID"),
];

pub struct Imported {
    pub entries: Vec<ValidEntry>,
    /// The ids of the events that give no entry, because they are cancelled.
    pub cancelled: HashSet<EntryId>,
    pub left_out: LeftOut,
}

/// Dates, and events whose start is floating, are read in `zone`. With `skips_invalid`, an event that
/// cannot be read is listed and does not refuse the file. The exported occurrences of the timeline's
/// `schedule_items` are passed over, or they would become entries too.
pub fn import(
    file: File,
    zone: &Zone,
    skips_invalid: bool,
    schedule_items: &HashSet<EntryId>,
) -> Result<Imported, Invalid> {
    let File { events, zones, left_out } = file;
    let reader = EventReader { zones: FileZones::new(zone, &zones), left_out };
    let mut importer = Importer { reader, budget: Budget::default() };

    let mut entries: IndexMap<EntryId, ValidEntry> = IndexMap::new();
    let mut cancelled = HashSet::new();
    for (uid, texts) in by_uid(&events, schedule_items) {
        match importer.entries(&uid, &texts) {
            Ok(new) if new.is_empty() => _ = cancelled.insert(uid),
            // A made id can be another event's UID when a file holds its own export too.
            Ok(new) => entries.extend(new.into_iter().map(|valid| (valid.entry.id.clone(), valid))),
            Err(invalid) => {
                let title = Component(&texts[0].parse().components[0])
                    .text("SUMMARY")
                    .map(|it| shortened(it, 80));
                let reason = in_file_words(&invalid);
                if !skips_invalid || importer.budget.is_spent() {
                    let title = title.map(|title| format!(" (`{title}`)")).unwrap_or_default();
                    refuse!("the event {}{title}: {reason}", quoted(uid.as_str()));
                }
                importer.reader.left_out.skipped.push(SkippedEvent { uid, title, reason });
            }
        }
        if entries.len() > MAX_ENTRIES {
            refuse_field!("entries", "the limit is 20,000 entries a timeline");
        }
    }
    Ok(Imported {
        entries: entries.into_values().collect(),
        cancelled,
        left_out: importer.reader.left_out,
    })
}

/// The events of each UID, with their entry's id. That depends only on the file, so importing it again
/// changes none.
fn by_uid<'a>(
    events: &'a [ComponentText],
    schedule_items: &HashSet<EntryId>,
) -> Vec<(EntryId, Vec<&'a ComponentText>)> {
    let mut groups: IndexMap<(EntryId, Option<String>), Vec<_>> = IndexMap::new();
    for text in events {
        let parsed = text.parse();
        let event = Component(&parsed.components[0]);
        let (name, origin) = event.text("UID").map(|it| uid::split(it.trim())).unzip();
        let exact: Option<String> =
            event.text(ID_PROPERTY).and_then(|json| serde_json::from_str(json).ok());
        let (name, origin) = (exact.as_deref().or(name), origin.flatten());
        let item = name.and_then(|name| uid::schedule_item(name, origin));
        if item.is_none_or(|item| !schedule_items.contains(&item)) {
            let key = (id_from(name, &text.text), origin.map(str::to_owned));
            groups.entry(key).or_default().push(text);
        }
    }
    let mut uses: HashMap<EntryId, usize> = HashMap::new();
    for (id, _) in groups.keys() {
        *uses.entry(id.clone()).or_default() += 1;
    }
    // A file can hold the exports of two timelines that have the same id.
    let unique = |((id, origin), texts): ((EntryId, Option<String>), _)| match origin {
        Some(origin) if uses[&id] > 1 => (id_from(Some(&format!("{id}@{origin}")), ""), texts),
        _ => (id, texts),
    };
    groups.into_iter().map(unique).collect()
}

/// The events of one UID are all held as trees, in which the shortest value or parameter takes over 100 bytes.
fn parse_together(texts: &[&ComponentText]) -> Result<Vec<ICalendar>, Invalid> {
    /// Fifty for each of the most events that a UID may have.
    const MAX_PARTS: usize = 250_000;
    let (mut parsed, mut parts) = (Vec::new(), 0);
    for event in texts.iter().map(|text| text.parse()) {
        let properties = event.components.iter().flat_map(|it| &it.entries);
        parts += properties.map(|it| it.params.len() + it.values.len().max(1)).sum::<usize>();
        if parts > MAX_PARTS {
            refuse!("the limit is 250,000 values and parameters in the events with one UID");
        }
        parsed.push(event);
    }
    Ok(parsed)
}

fn in_file_words(invalid: &Invalid) -> String {
    let ours =
        invalid.field.rsplit('.').next().unwrap_or_default().split('[').next().unwrap_or_default();
    let field = FILE_WORDS.into_iter().find(|it| it.0 == ours).map_or(ours, |it| it.1);
    let message = FILE_WORDS.iter().fold(invalid.message.clone(), |text, (ours, theirs)| {
        text.replace(&format!("`{ours}`"), theirs)
    });
    Invalid { field: field.to_owned(), message }.to_string()
}

/// The UID if it will do as an id, and otherwise a digest of it, or of the event if it has none.
fn id_from(uid: Option<&str>, content: &str) -> EntryId {
    uid.and_then(|uid| uid.parse().ok()).unwrap_or_else(|| {
        short_digest(uid.unwrap_or(content)).parse().expect("base64 is a valid id")
    })
}

/// The id of a further entry that comes of the UID `id`.
fn part_id(id: &EntryId, part: impl std::fmt::Display) -> EntryId {
    id_from(Some(&format!("{id}/{part}")), "")
}

#[derive(Clone, Copy)]
struct Event<'a> {
    component: Component<'a>,
    text: &'a ComponentText,
}

struct Importer<'a> {
    reader: EventReader<'a>,
    budget: Budget,
}

impl Importer<'_> {
    /// The entries for one UID, whose events may come in any order.
    fn entries(
        &mut self,
        id: &EntryId,
        texts: &[&ComponentText],
    ) -> Result<Vec<ValidEntry>, Invalid> {
        if texts.len() > MAX_EXCEPTIONS + 1 {
            refuse!("the limit is {MAX_EXCEPTIONS} events with one UID");
        }
        texts.iter().try_for_each(|text| text.check_lines())?;
        let parsed = parse_together(texts)?;
        let events = parsed
            .iter()
            .zip(texts)
            .map(|(parsed, text)| Event { component: Component(&parsed.components[0]), text });
        let (overrides, masters): (Vec<_>, Vec<_>) =
            events.partition(|event| event.component.has("RECURRENCE-ID"));
        let masters = self.latest(masters);
        let master = masters.first().map(|event| event.component);
        let start =
            master.filter(|event| !event.is_cancelled()).map(Component::start).transpose()?;

        let mut by_occurrence: BTreeMap<Instant, (When, Vec<Event<'_>>)> = BTreeMap::new();
        for event in overrides {
            let Some(time) = event.component.time("RECURRENCE-ID")? else { continue };
            let when = match &start {
                Some(start) => self.reader.occurrence(&time, start)?,
                None => self.reader.zones.when(&time)?,
            };
            by_occurrence
                .entry(when.resolve(self.reader.zones.timeline)?)
                .or_insert((when, Vec::new()))
                .1
                .push(event);
        }
        // Events that nothing decides between are all kept.
        let other_id = |event: &Event<'_>| part_id(id, id_from(None, &event.text.text));
        let (mut entries, mut changes) = (Vec::new(), Vec::new());
        for event in masters.iter().skip(1) {
            entries.extend(self.series(event.component, &other_id(event), &[])?);
        }
        for (instant, (when, events)) in by_occurrence {
            for (index, event) in self.latest(events).into_iter().enumerate() {
                match (index, master) {
                    (0, Some(_)) => changes.push((when, event.component)),
                    // Someone who is invited to single occurrences gets them without their series.
                    (0, None) => {
                        entries.extend(self.single(event.component, None, part_id(id, instant))?);
                    }
                    _ => entries.extend(self.single(
                        event.component,
                        start.as_ref(),
                        other_id(&event),
                    )?),
                }
            }
        }
        if let Some(master) = master {
            entries.extend(self.series(master, id, &changes)?);
        }
        Ok(entries)
    }

    /// The versions with the highest SEQUENCE and then DTSTAMP, without copies, in an order that does
    /// not depend on the file's.
    fn latest<'e>(&mut self, mut events: Vec<Event<'e>>) -> Vec<Event<'e>> {
        let rank = |event: &Event<'e>| (event.component.sequence(), event.text.written_at.as_str());
        let (count, best) = (events.len(), events.iter().map(rank).max());
        events.retain(|event| Some(rank(event)) == best);
        events.sort_by_key(|event| &event.text.text);
        events.dedup_by(|a, b| a.component.0 == b.component.0);
        self.reader.left_out.superseded += count - events.len();
        events
    }

    fn is_cancelled(&mut self, event: Component<'_>) -> bool {
        self.reader.left_out.cancelled += usize::from(event.is_cancelled());
        event.is_cancelled()
    }

    fn single(
        &mut self,
        event: Component<'_>,
        series: Option<&WrittenTime<'_>>,
        id: EntryId,
    ) -> Result<Option<ValidEntry>, Invalid> {
        if self.is_cancelled(event) {
            return Ok(None);
        }
        self.reader
            .single(event, series, id)?
            .resolve(self.reader.zones.timeline, NO_CLOCK, &mut self.budget)
            .map(Some)
    }

    /// `changes` are its overrides in order, each with the occurrence that it names.
    fn series(
        &mut self,
        event: Component<'_>,
        id: &EntryId,
        changes: &[(When, Component<'_>)],
    ) -> Result<Vec<ValidEntry>, Invalid> {
        if self.is_cancelled(event) {
            return Ok(Vec::new());
        }
        let (start, (mut input, other_rules)) =
            (event.start()?, self.reader.series(event, id.clone())?);
        let (timeline_zone, mut lasting) = (self.reader.zones.timeline, Vec::new());
        for (recurrence_id, change) in changes.iter().copied() {
            if change.time("RECURRENCE-ID")?.is_some_and(|time| time.has_parameter("RANGE")) {
                lasting.push((recurrence_id, change));
            } else if self.is_cancelled(change) {
                input.exdates.0.push(recurrence_id);
            } else {
                let EntryInput { at, until, all_day, time_zone, title, data, .. } =
                    self.reader.single(change, Some(&start), id.clone())?;
                input.overrides.0.push(Object(OverrideInput {
                    recurrence_id,
                    at: Some(at),
                    // One with no end has no length, where a missing `until` would take the series'.
                    until: until.or(input.until.and(Some(at))),
                    all_day,
                    time_zone: time_zone
                        .or_else(|| (!start.is_date).then(|| EntryZone(timeline_zone.clone()))),
                    title,
                    data: data.or(input.data.as_ref().map(|_| JsonObject::default())),
                }));
            }
        }
        if !self.mend_rule(&mut input, &start)? {
            return Ok(Vec::new());
        }
        if input.rdates.0.len().max(input.overrides.0.len()) > MAX_EXCEPTIONS {
            refuse!("the limit is {MAX_EXCEPTIONS} RDATEs and as many overrides");
        }
        let mut valid = input.resolve(timeline_zone, NO_CLOCK, &mut self.budget)?;
        // An RDATE that repeats the start adds nothing to a series.
        let Entry { at, rrule, rdates, .. } = &mut valid.entry;
        if rrule.is_some() || rdates.len() > 1 {
            rdates.retain(|rdate| rdate != at);
        }
        if other_rules.is_empty() && lasting.is_empty() {
            return Ok(vec![valid]);
        }
        let mut entries = vec![valid.entry];
        for (number, rule) in (2..).zip(other_rules) {
            let id = part_id(id, format_args!("rule-{number}"));
            entries.extend(split::with_other_rule(&entries, rule, id, &mut self.budget)?);
        }
        if !lasting.is_empty() {
            let Ok([series]) = <[Entry; 1]>::try_from(entries) else {
                refuse!("RANGE=THISANDFUTURE on a series with two RRULEs has no one meaning");
            };
            entries = self.change_from_there_on(series, &start, &lasting)?;
        }
        entries.into_iter().map(|entry| ValidEntry::new(entry, &mut self.budget)).collect()
    }

    /// Drops a rule that ends before it starts or never matches. Returns whether any occurrence is left.
    fn mend_rule(
        &mut self,
        input: &mut EntryInput,
        start: &WrittenTime<'_>,
    ) -> Result<bool, Invalid> {
        let Some(rule) = &input.rrule else { return Ok(true) };
        let zone = input.time_zone.as_ref().map_or(self.reader.zones.timeline, |zone| &zone.0);
        // Calendars leave such a series behind when it is edited "from this event on" at its first.
        let at = input.at.fixed(zone, NO_CLOCK)?;
        if rule.until_ms(zone, start.is_date).unwrap_or(i64::MAX) < at.resolve(zone)?.ms() {
            input.rrule = None;
            input.exdates.0.push(at);
            let is_empty = input.rdates.0.is_empty() && input.overrides.0.is_empty();
            self.reader.left_out.cancelled += usize::from(is_empty);
            return Ok(!is_empty);
        }
        if rule.first(start.wall, 1, &mut self.budget)?.is_empty() {
            input.rrule = None;
            self.reader.left_out.rule_parts += 1;
        }
        Ok(true)
    }

    /// Each of `changes` has `RANGE=THISANDFUTURE`, and holds until the next.
    fn change_from_there_on(
        &mut self,
        series: Entry,
        start: &WrittenTime<'_>,
        changes: &[(When, Component<'_>)],
    ) -> Result<Vec<Entry>, Invalid> {
        let (id, zone, wall) = (series.id.clone(), series.zone(), series.wall(&series.zone()));
        let (mut entries, mut rest) = (Vec::new(), Some(series));
        for (recurrence_id, change) in changes.iter().rev() {
            let Some(series) = rest else { break };
            let at = recurrence_id.date().map_or_else(
                || recurrence_id.resolve(&zone),
                |date| zone.resolve(date.to_datetime(wall.time())),
            )?;
            let later;
            (rest, later) = split::cut(series, at, &mut self.budget)?;
            let id = if rest.is_some() { part_id(&id, at) } else { id.clone() };
            if let Some(first) = self.single(*change, Some(start), id.clone())? {
                entries
                    .push(Entry { id, ..split::moved_like(later, first.entry, &mut self.budget)? });
            }
        }
        Ok(entries.into_iter().chain(rest).collect())
    }
}
