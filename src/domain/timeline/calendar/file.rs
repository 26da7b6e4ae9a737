//! Cuts a file into its events and zones, keeping only the lines that an import uses.
//!
//! calcard then parses one small piece at a time. Given a whole file, it would hold all of it as a
//! tree many times the size, and would take one that is cut short for a complete one.

use calcard::{Entry, Parser, icalendar::ICalendar};

use super::{
    date_type,
    event::Component,
    left_out::LeftOut,
    lines::{is_quoted_printable, unfold},
    names::{DATA_PROPERTY, ID_PROPERTY, WINDOW_PROPERTY},
};
use crate::domain::{Invalid, quoted, refuse};

const USED: [&str; 20] = [
    "UID",
    "SEQUENCE",
    "STATUS",
    "SUMMARY",
    "DESCRIPTION",
    "LOCATION",
    "DTSTART",
    "DTEND",
    "DURATION",
    "RRULE",
    "RDATE",
    "EXRULE",
    "EXDATE",
    "RECURRENCE-ID",
    "TZID",
    "TZOFFSETFROM",
    "TZOFFSETTO",
    DATA_PROPERTY,
    ID_PROPERTY,
    WINDOW_PROPERTY,
];
/// Overrides are events too, so this is well above the limit on entries.
const MAX_PIECES: usize = 50_000;
const MAX_PIECE_BYTES: usize = 512 * 1024;
const MAX_DEPTH: usize = 8;

#[derive(Debug, Default)]
pub struct File {
    pub events: Vec<ComponentText>,
    pub zones: Vec<ComponentText>,
    pub left_out: LeftOut,
}

/// One VEVENT or VTIMEZONE.
#[derive(Debug, Default)]
pub struct ComponentText {
    pub text: String,
    /// Its DTSTAMP, kept apart because it differs between two exports of one event.
    pub written_at: String,
    /// Its first line that is no property, quoted.
    stray_line: Option<String>,
}

impl ComponentText {
    /// A line that is no property is most likely the end of the one before, which would mean something else without it.
    pub fn check_lines(&self) -> Result<(), Invalid> {
        let Some(line) = &self.stray_line else { return Ok(()) };
        refuse!(
            "the line {line} is not NAME:VALUE; to go on from the line before, start it with a space"
        );
    }

    /// Every RRULE comes back as the text property `X-RRULE`, since calcard would drop the parts
    /// of a rule that it cannot read.
    pub fn parse(&self) -> ICalendar {
        match Parser::new(&self.text).entry() {
            Entry::ICalendar(parsed) => parsed,
            _ => unreachable!("a piece starts with BEGIN:VEVENT or BEGIN:VTIMEZONE"),
        }
    }

    fn with_midnights_kept(mut self) -> Self {
        if date_type::has_midnight_called_date(&self.text)
            && Component(&self.parse().components[0]).has_time_of_day()
        {
            self.text = date_type::keep_midnights(&self.text);
        }
        self
    }
}

/// Finds the lines that are no property, and may have been meant as a part of one that matters.
#[derive(Default)]
struct StrayLines {
    /// Other programs' extensions are not kept, and iCloud writes bare line breaks inside its own.
    is_in_extension: bool,
}

impl StrayLines {
    /// To be asked of each line in turn. It has `rest` after its `name`.
    fn is_stray(&mut self, name: &str, rest: &str) -> bool {
        let is_property = !name.is_empty() && !name.contains(' ') && rest.contains(':');
        if is_property || name.starts_with("X-") || USED.contains(&name) {
            self.is_in_extension = name.starts_with("X-") && !USED.contains(&name);
        }
        !is_property && !self.is_in_extension
    }
}

impl File {
    pub fn read(bytes: &[u8]) -> Result<Self, Invalid> {
        let text = String::from_utf8(unfold(bytes)).map_err(|_| Invalid::new("it is not UTF-8"))?;
        let (mut file, mut piece, mut open) =
            (Self::default(), ComponentText::default(), Vec::<String>::new());
        let mut lines = text
            .split('\n')
            .map(|line| line.trim_start_matches('\u{feff}'))
            .filter(|line| !line.trim().is_empty())
            .peekable();
        if lines.peek().ok_or_else(|| Invalid::new("it is empty"))?.contains("END:VCALENDAR") {
            refuse!("it has no line breaks; with curl, use --data-binary rather than -d");
        }
        let mut stray_lines = StrayLines::default();
        for line in lines {
            let (name, rest) = line.split_at(line.find([':', ';']).unwrap_or(line.len()));
            let (name, value) =
                (name.to_ascii_uppercase(), rest.rsplit(':').next().unwrap_or_default().trim());
            let is_stray = stray_lines.is_stray(&name, rest);
            if name == "BEGIN" {
                open.push(value.to_ascii_uppercase());
            }
            let path: Vec<_> = open.iter().map(String::as_str).collect();
            let is_kept = matches!(
                path[..],
                [_, "VEVENT" | "VTIMEZONE"] | [_, "VTIMEZONE", "STANDARD" | "DAYLIGHT"]
            );
            match (name.as_str(), &path[..]) {
                (_, path) if path.first() != Some(&"VCALENDAR") => {
                    refuse!("expected BEGIN:VCALENDAR, and found {}", quoted(line));
                }
                (_, path) if path.len() > MAX_DEPTH => {
                    refuse!("its components nest too deep");
                }
                ("END", [.., last]) if !last.eq_ignore_ascii_case(value) => {
                    refuse!("{} is closed by {}", quoted(last), quoted(line));
                }
                ("BEGIN" | "END", [.., last]) if is_kept => {
                    piece.text.extend([&name, ":", last, "\n"]);
                }
                ("BEGIN", [_, .., "VEVENT" | "VCALENDAR"]) => {
                    refuse!("{} lacks its END", quoted(path[path.len() - 2]));
                }
                ("BEGIN", [.., "VALARM"]) => file.left_out.alarms += 1,
                ("BEGIN", [_, "VTODO"]) => file.left_out.todos += 1,
                ("BEGIN", [_, _]) => file.left_out.other += 1,
                _ if is_kept && is_stray => {
                    piece.stray_line.get_or_insert_with(|| quoted(line));
                }
                ("DESCRIPTION", _) if is_kept && line.len() > MAX_PIECE_BYTES / 8 => {
                    file.left_out.long_descriptions += 1;
                }
                ("DTSTAMP", _) if is_kept => value.clone_into(&mut piece.written_at),
                ("DTSTART" | "DTEND" | "EXDATE" | "RDATE" | "RECURRENCE-ID", _) if is_kept => {
                    piece.text.extend([&date_type::keep_time(&with_quoted_zone(line)), "\n"]);
                }
                ("RRULE", _) if is_kept => {
                    piece.text.extend(["X-RRULE:", &value.replace(';', "\\;"), "\n"]);
                }
                // calcard would take it for Latin-1, and would join the next line to a last `=`. A CHARSET
                // of the line's own comes later, and so wins.
                (name, _)
                    if is_kept && USED.contains(&name) && is_quoted_printable(line.as_bytes()) =>
                {
                    let rest = rest.trim_end_matches(['=', ' ', '\t']);
                    piece.text.extend([
                        name,
                        ";ENCODING=QUOTED-PRINTABLE;CHARSET=UTF-8",
                        rest,
                        "\n",
                    ]);
                }
                (name, _) if is_kept && USED.contains(&name) => piece.text.extend([line, "\n"]),
                _ => {}
            }
            if piece.text.len() > MAX_PIECE_BYTES {
                refuse!("the limit is 512 KiB for an event or a zone, without attachments");
            }
            if name == "END" {
                match path[..] {
                    [_, "VEVENT"] => {
                        file.events.push(std::mem::take(&mut piece).with_midnights_kept());
                    }
                    [_, "VTIMEZONE"] => file.zones.push(std::mem::take(&mut piece)),
                    _ => {}
                }
                if file.events.len() + file.zones.len() > MAX_PIECES {
                    refuse!("the limit is 50,000 events and zones, and 20,000 entries");
                }
                open.pop();
            }
        }
        match open.last() {
            Some(last) => Err(Invalid::new(format!("it is cut short inside {}", quoted(last)))),
            None => Ok(file),
        }
    }
}

/// Some programs leave the quotes off a TZID such as `(UTC-05:00) Eastern Time`, whose colon would start the value.
fn with_quoted_zone(line: &str) -> String {
    let quote = || {
        let (before, rest) = line.split_once(";TZID=(")?;
        let (zone, after) = rest.split_at(rest.find(';').or_else(|| rest.rfind(':'))?);
        Some(format!("{before};TZID=\"({zone}\"{after}"))
    };
    quote().unwrap_or_else(|| line.to_owned())
}
