//! The properties and parameters of our own, which carry what iCalendar has no place for.

/// An entry's `data`, when DESCRIPTION and LOCATION cannot carry all of it.
pub const DATA_PROPERTY: &str = "X-TIMEMACHINE-DATA";
/// An id with spaces at its ends, as JSON: a UID is read without them.
pub const ID_PROPERTY: &str = "X-TIMEMACHINE-ID";
/// An entry's `openFor`. Other programs see only its end.
pub const WINDOW_PROPERTY: &str = "X-TIMEMACHINE-OPEN-FOR";
/// On a date: the zone in which the all-day entry lies.
pub const ZONE_PARAMETER: &str = "X-TIMEMACHINE-ZONE";
/// On a time: its milliseconds, which the format has no room for.
pub const MS_PARAMETER: &str = "X-TIMEMACHINE-MS";
