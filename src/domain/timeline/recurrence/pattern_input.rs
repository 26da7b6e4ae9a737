//! Reads a pattern from the parts of an RRULE, and checks it against the limits.

use jiff::civil::Weekday;

use super::pattern::{Frequency, Pattern, Skip};
use crate::domain::quoted;

const MAX_TIMES_A_DAY: usize = 96;

pub const WEEKDAYS: [&str; 7] = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"];

const FREQUENCIES: [(&str, Frequency); 7] = [
    ("YEARLY", Frequency::Yearly),
    ("MONTHLY", Frequency::Monthly),
    ("WEEKLY", Frequency::Weekly),
    ("DAILY", Frequency::Daily),
    ("HOURLY", Frequency::Hourly),
    ("MINUTELY", Frequency::Minutely),
    ("SECONDLY", Frequency::Secondly),
];

/// Writes a rule that counts whole minutes in seconds as the `FREQ=MINUTELY` that it is.
pub fn count_in_minutes(parts: &mut [String]) {
    let find = |start: &str| parts.iter().position(|part| part.starts_with(start));
    let frequency = parts.iter().position(|part| part == "FREQ=SECONDLY");
    if let (Some(frequency), Some(interval), None) =
        (frequency, find("INTERVAL="), find("BYSECOND="))
        && let Ok(seconds) = parts[interval]["INTERVAL=".len()..].parse::<u32>()
        && seconds % 60 == 0
    {
        parts[frequency] = "FREQ=MINUTELY".into();
        parts[interval] = format!("INTERVAL={}", seconds / 60);
    }
}

pub fn read_pattern(parts: &[String]) -> Result<Pattern, String> {
    let value =
        |name: &str| parts.iter().find_map(|part| part.strip_prefix(name)?.strip_prefix('='));
    let items =
        |name: &str| value(name).unwrap_or_default().split(',').filter(|item| !item.is_empty());
    let numbers = |name: &str, least: i16, most: i16| {
        let list = items(name).map(|item| match item.parse() {
            Ok(0) if least < 0 => Err(format!("{name} counts from 1 or back from -1")),
            Ok(number) if (least..=most).contains(&number) => Ok(number),
            _ => Err(format!("{name} is from {least} to {most}, and not {}", quoted(item))),
        });
        list.collect::<Result<std::collections::BTreeSet<i16>, _>>().map(Vec::from_iter)
    };
    // First, since a rule of another calendar may have months that this one lacks.
    let skip = read_skip(value("RSCALE"), value("SKIP"))?;
    let frequency = FREQUENCIES.into_iter().find(|(name, _)| Some(*name) == value("FREQ"));
    let interval =
        value("INTERVAL").map_or(Some(1), |text| text.parse::<u16>().ok().filter(|it| *it > 0));
    let pattern = Pattern {
        frequency: frequency.ok_or("FREQ is YEARLY, MONTHLY, WEEKLY, DAILY, HOURLY or MINUTELY")?.1,
        interval: interval.ok_or("INTERVAL is from 1 to 65535")?.into(),
        week_start: read_weekday(value("WKST").unwrap_or("MO"))?.1,
        months: numbers("BYMONTH", 1, 12)?,
        week_numbers: numbers("BYWEEKNO", -53, 53)?,
        year_days: numbers("BYYEARDAY", -366, 366)?,
        month_days: numbers("BYMONTHDAY", -31, 31)?,
        weekdays: items("BYDAY").map(read_weekday).collect::<Result<_, _>>()?,
        hours: numbers("BYHOUR", 0, 23)?,
        minutes: numbers("BYMINUTE", 0, 59)?,
        seconds: numbers("BYSECOND", 0, 59)?,
        positions: numbers("BYSETPOS", -366, 366)?,
        skip,
    };
    let may_number = pattern.frequency <= Frequency::Monthly && pattern.week_numbers.is_empty();
    if !may_number && pattern.weekdays.iter().any(|(number, _)| *number != 0) {
        let cause = "a weekday is numbered, as in 2TU, only within a month or a year, and not with BYWEEKNO; \
                     for every second week use INTERVAL=2";
        return Err(cause.into());
    }
    Ok(pattern)
}

fn read_skip(scale: Option<&str>, skip: Option<&str>) -> Result<Skip, String> {
    match (scale, skip) {
        (Some("GREGORIAN"), Some("BACKWARD")) => Ok(Skip::Backward),
        (Some("GREGORIAN"), Some("FORWARD")) => Ok(Skip::Forward),
        (Some("GREGORIAN"), Some("OMIT") | None) | (None, None) => Ok(Skip::Omit),
        (Some("GREGORIAN"), Some(skip)) => {
            Err(format!("SKIP is BACKWARD, FORWARD or OMIT, and not {}", quoted(skip)))
        }
        (Some(scale), _) => Err(format!("RSCALE can only be GREGORIAN, and not {}", quoted(scale))),
        (None, Some(_)) => Err("SKIP needs RSCALE=GREGORIAN beside it".into()),
    }
}

/// Reads `TU` or `-1TU`.
fn read_weekday(text: &str) -> Result<(i16, Weekday), String> {
    let (number, name) = text.split_at(text.len().saturating_sub(2));
    let mut names = WEEKDAYS.into_iter().zip(Weekday::Monday.cycle_forward());
    let (_, weekday) = names
        .find(|it| it.0 == name)
        .ok_or_else(|| format!("{} is not a weekday such as MO", quoted(text)))?;
    let nth = number.parse::<i16>().ok().filter(|nth| (1..=53).contains(&nth.unsigned_abs()));
    Ok((
        if number.is_empty() { 0 } else { nth.ok_or("weekdays count from 1 or back from -1")? },
        weekday,
    ))
}

pub fn check_limits(pattern: &Pattern) -> Result<(), &'static str> {
    let times_a_day = pattern.hours.len().max(1) * pattern.minutes.len().max(1);
    let is_within_a_day = pattern.frequency > Frequency::Daily;
    let is_secondly = pattern.frequency == Frequency::Secondly;
    if is_secondly && (pattern.interval >= 60 || !pattern.seconds.is_empty()) {
        Err("can have FREQ=SECONDLY only with an INTERVAL of whole minutes, and no BYSECOND")
    } else if is_secondly {
        Err("repeats too often: the limit is once a minute")
    } else if pattern.seconds.len() > 1 {
        Err("repeats too often: the limit is once a minute, so BYSECOND has one value")
    } else if !is_within_a_day && times_a_day > MAX_TIMES_A_DAY {
        Err(
            "repeats too often: the limit is 96 times a day by BYHOUR and BYMINUTE; FREQ=HOURLY allows more",
        )
    } else if is_within_a_day && !pattern.positions.is_empty() {
        Err("can have BYSETPOS only with FREQ=DAILY or longer")
    } else if pattern.skip != Skip::Omit && times_a_day > 1 && !pattern.positions.is_empty() {
        // Two months could then pick different times of one date, out of order.
        Err("can have SKIP with BYSETPOS only at one time of day")
    } else if pattern.positions.len() > 32 {
        Err("has too many BYSETPOS values: the limit is 32")
    } else {
        Ok(())
    }
}
