//! Lines that have `VALUE=DATE` on a value with a time, which calcard would drop. A midnight there is a
//! date, unless it starts or ends an event that has a time of day.

const DATE_TYPE: &str = ";VALUE=DATE";
const MIDNIGHT: &str = "T000000";

/// The line, as calcard will read any time in it but a midnight.
pub fn keep_time(line: &str) -> String {
    let has_time = value(line).contains('T') && !value(line).contains(MIDNIGHT);
    if has_time { without_date_type(line) } else { line.to_owned() }
}

pub fn has_midnight_called_date(event: &str) -> bool {
    event.lines().any(|line| is_bound_at_midnight(line) && find_date_type(line).is_some())
}

/// The event, as calcard will read a midnight at its start or its end too.
pub fn keep_midnights(event: &str) -> String {
    let keep =
        |line| if is_bound_at_midnight(line) { without_date_type(line) } else { line.into() };
    event.split_inclusive('\n').map(keep).collect()
}

fn is_bound_at_midnight(line: &str) -> bool {
    let name = line.split([';', ':']).next().unwrap_or_default();
    ["DTSTART", "DTEND"].iter().any(|it| it.eq_ignore_ascii_case(name))
        && value(line).contains(MIDNIGHT)
}

fn value(line: &str) -> &str {
    line.rsplit(':').next().unwrap_or_default()
}

fn find_date_type(line: &str) -> Option<usize> {
    let upper = line.to_ascii_uppercase();
    [':', ';'].into_iter().find_map(|end| upper.find(&format!("{DATE_TYPE}{end}")))
}

fn without_date_type(line: &str) -> String {
    let cut = |at| [&line[..at], &line[at + DATE_TYPE.len()..]].concat();
    find_date_type(line).map_or_else(|| line.to_owned(), cut)
}
