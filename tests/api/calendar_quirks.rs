//! Calendar files as programs really write them. The timeline is in New York.

use serde_json::{Value, json};

use crate::{
    calendar::{agenda, calendar, import, start},
    harness::App,
};

const BERLIN: &str = "DTSTART;TZID=Europe/Berlin:20270705T090000";

/// Imports events, checks what comes of them, also through an export, and returns `leftOut`.
#[track_caller]
fn check(app: &App, file: &str, expected: &[&str]) -> Value {
    let imported = import(app, file).ok();
    assert_eq!(agenda(app), expected, "{file}");
    assert_eq!(import(app, file).ok()["entries"], imported["entries"], "ids last");
    assert_eq!(app.put("u/timelines/t", &imported).ok()["entries"], imported["entries"]);
    import(app, app.get("u/timelines/t/calendar.ics").text).ok();
    assert_eq!(agenda(app), expected, "exported: {file}");
    imported["leftOut"].clone()
}

#[test]
fn each_value_is_read_in_the_zone_that_its_author_meant() {
    let app = start();
    let weekly = format!("UID:a\n{BERLIN}\nRRULE:FREQ=WEEKLY;COUNT=2");
    let cases: [(&[&str], &[&str]); 10] = [
        (
            &[&format!(
                "{weekly}\nDTEND:20270705T103000\nEXDATE:20270705T090000\nRDATE:20270706T120000"
            )],
            &["07-06T10:00 07-06T11:30 -", "07-12T07:00 07-12T08:30 -"],
        ),
        (
            &[&weekly, "UID:a\nRECURRENCE-ID:20270712T090000\nDTSTART:20270713T100000"],
            &["07-05T07:00 - -", "07-13T08:00 - -"],
        ),
        (
            &[&weekly, "UID:a\nRECURRENCE-ID:20270712T070000Z\nDTSTART;VALUE=DATE:20270712"],
            &["07-05T07:00 - -", "07-12T04:00 07-13T04:00 -"],
        ),
        (
            &[
                "DTSTART;VALUE=DATE:20270705\nRRULE:FREQ=DAILY;COUNT=3\nEXDATE:20270705T150000Z\nEXDATE:20270707T070000Z",
            ],
            &["07-05T04:00 07-06T04:00 -"],
        ),
        (
            &[
                "DTSTART;TZID=\"(GMT+01:00) Amsterdam, Berlin, Bern, Rome, Stockholm, Vienna\":20270705T090000",
            ],
            &["07-05T07:00 - -"],
        ),
        (
            &["DTSTART;TZID=UTC+0545:20270705T090000\nRRULE:FREQ=DAILY;COUNT=1"],
            &["07-05T03:15 - -"],
        ),
        (&["DTSTART;TZID=GMT-3:20270705T090000"], &["07-05T12:00 - -"]),
        (
            &["DTSTART;VALUE=DATE:20270705T140000\nDTEND;VALUE=DATE:20270705T153000"],
            &["07-05T18:00 07-05T19:30 -"],
        ),
        (&["DTSTART;VALUE=DATE:20270705T000000"], &["07-05T04:00 07-06T04:00 -"]),
        (
            &["DTSTART:20270306T090000\nDURATION:P1DT1H\nRRULE:FREQ=WEEKLY;COUNT=2"],
            &["03-06T14:00 03-07T15:00 -", "03-13T14:00 03-14T14:00 -"],
        ),
    ];
    for (events, expected) in cases {
        check(&app, &calendar(events), expected);
    }
    let part = |kind, month, from, to| {
        format!(
            "BEGIN:{kind}\nDTSTART:19700101T020000\nTZOFFSETFROM:{from}\nTZOFFSETTO:{to}\nRRULE:FREQ=YEARLY;BYMONTH={month};BYDAY=-1SU\nEND:{kind}\n"
        )
    };
    let parts = part("DAYLIGHT", 3, "+0000", "+0100") + &part("STANDARD", 10, "+0100", "+0000");
    for (name, expected) in [("GMT", "07-05T08:00 - -"), ("Africa/Accra", "07-05T09:00 - -")] {
        let zone = format!("BEGIN:VTIMEZONE\nTZID:{name}\n{parts}END:VTIMEZONE\nBEGIN:VEVENT");
        check(
            &app,
            &calendar(&[&format!("DTSTART;TZID={name}:20270705T090000")])
                .replace("BEGIN:VEVENT", &zone),
            &[expected],
        );
    }
}

#[test]
fn several_events_with_one_uid_or_several_rules_become_what_they_mean() {
    let app = start();
    let daily =
        format!("UID:a\n{BERLIN}\nSUMMARY:Old\nRRULE:FREQ=DAILY;COUNT=4\nEXDATE:20270707T070000Z");
    let from_6th = "UID:a\nRECURRENCE-ID;RANGE=THISANDFUTURE:20270706T070000Z";
    let mondays = format!("UID:a\n{BERLIN}\nRRULE:FREQ=WEEKLY;BYDAY=MO;COUNT=3");
    let cases: [(&[&str], &[&str]); 8] = [
        (
            &[
                &format!("UID:a\n{BERLIN}\nDTSTAMP:20270202T000000Z\nSUMMARY:New"),
                &format!("UID:a\n{BERLIN}\nDTSTAMP:20270201T000000Z"),
            ],
            &["07-05T07:00 - New"],
        ),
        (
            &[&format!("UID:a\n{BERLIN}"), "UID:a\nDTSTART:20270706T090000Z"],
            &["07-05T07:00 - -", "07-06T09:00 - -"],
        ),
        (
            &[&format!("{mondays}\nRRULE:FREQ=WEEKLY;COUNT=2")],
            &["07-05T07:00 - -", "07-12T07:00 - -", "07-19T07:00 - -"],
        ),
        (
            &[&format!(
                "{mondays}\nRRULE:FREQ=DAILY;COUNT=3\nEXDATE:20270706T070000Z,20270719T070000Z"
            )],
            &["07-05T07:00 - -", "07-07T07:00 - -", "07-12T07:00 - -"],
        ),
        (
            &[&daily, &format!("{from_6th}\nDTSTART:20270706T100000Z\nDURATION:PT1H\nSUMMARY:New")],
            &["07-05T07:00 - Old", "07-06T10:00 07-06T11:00 New", "07-08T10:00 07-08T11:00 New"],
        ),
        (
            &[&daily, &format!("{from_6th}\nDTSTART:20270706T070000Z\nSTATUS:CANCELLED")],
            &["07-05T07:00 - Old"],
        ),
        (
            &[
                &mondays,
                "UID:a\nRECURRENCE-ID;RANGE=THISANDFUTURE:20270712T070000Z\nDTSTART:20270713T070000Z",
            ],
            &["07-05T07:00 - -", "07-13T07:00 - -", "07-20T07:00 - -"],
        ),
        (
            &[
                &mondays,
                "UID:a\nRECURRENCE-ID;RANGE=THISANDFUTURE:20270705T070000Z\nDTSTART:20270705T080000Z",
            ],
            &["07-05T08:00 - -", "07-12T08:00 - -", "07-19T08:00 - -"],
        ),
    ];
    for (events, expected) in cases {
        check(&app, &calendar(events), expected);
    }
}

#[test]
fn a_part_that_means_nothing_is_dropped_and_counted() {
    let app = start();
    let long = format!("07-05T07:00 - {}", "é".repeat(1024));
    for (lines, expected, counter) in [
        (format!("{BERLIN}\nDTEND:20270705T060000Z"), "07-05T07:00 - -", "ends"),
        (format!("{BERLIN}\nDURATION:-PT1H"), "07-05T07:00 - -", "ends"),
        (
            format!("{BERLIN}\nRRULE:FREQ=DAILY;COUNT=-1;UNTIL=20270705T230000Z"),
            "07-05T07:00 - -",
            "ruleParts",
        ),
        (
            format!("{BERLIN}\nRRULE:FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30"),
            "07-05T07:00 - -",
            "ruleParts",
        ),
        (
            "DTSTART;VALUE=DATE:20270705\nRRULE:FREQ=DAILY;BYHOUR=9;COUNT=1".into(),
            "07-05T04:00 07-06T04:00 -",
            "ruleParts",
        ),
        (format!("{BERLIN}\nSUMMARY:{}", "é".repeat(1100)), &long, "longTitles"),
    ] {
        assert_eq!(check(&app, &calendar(&[&lines]), &[expected])[counter], 1, "{lines}");
    }
}

#[test]
fn skip_invalid_takes_the_rest_and_lists_each_event_with_its_reason() {
    let app = start();
    let file = calendar(&[
        "UID:a\nSUMMARY:No start",
        &format!("UID:b\n{BERLIN}"),
        "UID:c\nDTSTART;TZID=Nowhere:20270705T090000",
    ]);
    import(&app, &file).problem(422, "invalid_value", "the event `a`");
    let skipped =
        app.put("u/timelines/t/calendar.ics?skipInvalid=true", &file).ok()["leftOut"]["skipped"]
            .clone();
    assert_eq!(skipped[0], json!({"uid": "a", "title": "No start", "reason": "it has no DTSTART"}));
    assert!(skipped[1]["uid"] == "c" && skipped[1]["reason"].as_str().unwrap().contains("Nowhere"));
    assert_eq!(agenda(&app), ["07-05T07:00 - -"]);
}

#[test]
fn an_exported_zone_has_its_yearly_rules() {
    let app = start();
    app.put("u/timelines/t/entries/e", json!({"at": "2005-01-05 09:00", "rrule": "FREQ=MONTHLY"}))
        .ok();
    let file = app.get("u/timelines/t/calendar.ics").text;
    for line in [
        "RRULE:FREQ=YEARLY;BYMONTH=3;BYDAY=2SU",
        "RRULE:FREQ=YEARLY;BYMONTH=11;BYDAY=1SU",
        "RDATE:20060402T020000",
    ] {
        assert!(file.contains(&format!("\r\n{line}\r\n")), "{line} in {file}");
    }
}

#[test]
fn quoted_printable_text_ends_where_its_value_does_and_is_utf_8() {
    let app = App::start();
    let import = |summary: &str| {
        let lines = format!(
            "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:a\nDTSTART:20270301T090000Z\nSUMMARY;{summary}\n\
             RRULE:FREQ=WEEKLY;COUNT=4\nEND:VEVENT\nEND:VCALENDAR\n"
        );
        app.put("u/timelines/t/calendar.ics", lines.replace('\n', "\r\n"))
    };
    for (summary, title) in [
        ("ENCODING=QUOTED-PRINTABLE:Caf=C3=A9", "Café"),
        ("ENCODING=QUOTED-PRINTABLE:Caf=C3=\n=A9 au =\nlait", "Café au lait"),
        ("ENCODING=QUOTED-PRINTABLE:Caf=C3=A9=", "Café"),
        ("ENCODING=QUOTED-PRINTABLE:Caf=C3=A9= \n", "Café"),
        ("ENCODING=QUOTED-PRINTABLE:Caf=C3=A9=\nCLASS:PUBLIC", "Café"),
        ("ENCODING=QUOTED-PRINTABLE:Caf=\n C3=A9", "Café"),
        (
            "ENCODING=QUOTED-PRINTABLE:At=\n 10, in =\nLOCATION: 4; =3D=\nEND",
            "At 10, in LOCATION: 4; =END",
        ),
        ("encoding=quoted-printable;CHARSET=ISO-8859-1:Caf=E9", "Café"),
        ("QUOTED-PRINTABLE:Caf=C3=\n=A9", "Café"),
        ("ALTREP=\"http://x/y\";ENCODING=Q:Caf=C3=A9=", "Café"),
        ("ENCODING=\n QUOTED-PRINTABLE:Room=\n 80, Caf=C3=\n A9", "Room 80, Café"),
        (
            "ENCODING=QUOTED-PRINTABLE:See =\nURL:http://x=\n/y=\nexdate: 20270101",
            "See URL:http://x/y",
        ),
        ("ENCODING=QUOTED-PRINTABLE:Caf= \t\n=C3=A9", "Café"),
        ("CHARSET=Shift_JIS;ENCODING=QUOTED-PRINTABLE:=89=EF=8Bc", "会議"),
        ("LANGUAGE=en:a=C3=", "a=C3="),
    ] {
        import(summary).ok();
        assert_eq!(app.get("u/timelines/t/entries").each("title"), [title; 4], "{summary}");
    }
    import("ENCODING=QUOTED-PRINTABLE:Caf=E9").invalid("", "SUMMARY: it is not UTF-8");
}

#[test]
fn a_rule_with_skip_keeps_its_day_of_the_month_also_when_it_is_changed_in_a_short_one() {
    let app = start();
    let rule = |parts: &str| {
        format!(
            "UID:a\nDTSTART:20270131T090000Z\nRRULE:RSCALE=GREGORIAN;FREQ=MONTHLY;COUNT=4;{parts}"
        )
    };
    let later_from = |date: &str| {
        format!(
            "UID:a\nRECURRENCE-ID;RANGE=THISANDFUTURE:2027{date}T090000Z\nDTSTART:2027{date}T100000Z"
        )
    };
    let cases: [(&[&str], _); 3] = [
        (
            &[&rule("SKIP=BACKWARD")],
            ["01-31T09:00 - -", "02-28T09:00 - -", "03-31T09:00 - -", "04-30T09:00 - -"],
        ),
        (
            &[&rule("SKIP=BACKWARD"), &later_from("0228")],
            ["01-31T09:00 - -", "02-28T10:00 - -", "03-31T10:00 - -", "04-30T10:00 - -"],
        ),
        (
            &[&rule("SKIP=FORWARD"), &later_from("0301")],
            ["01-31T09:00 - -", "03-01T10:00 - -", "03-31T10:00 - -", "05-01T10:00 - -"],
        ),
    ];
    for (events, expected) in cases {
        check(&app, &calendar(events), &expected);
    }
    let off_step = calendar(&[&rule("SKIP=FORWARD;INTERVAL=3"), &later_from("0501")]);
    import(&app, off_step).problem(422, "invalid_value", "SKIP has moved");
    let hebrew = "UID:a\nDTSTART:20270131\nRRULE:RSCALE=HEBREW;FREQ=YEARLY;BYMONTH=5L";
    import(&app, calendar(&[hebrew])).problem(422, "invalid_value", "HEBREW");
}

#[test]
fn a_midnight_that_is_called_a_date_is_a_time_beside_another_time() {
    let app = start();
    let (midnight, berlin) = ("DTSTART;VALUE=DATE:20270305T000000", "TZID=Europe/Berlin");
    for (lines, expected) in [
        (format!("{midnight}\nDTEND;VALUE=DATE:20270305T013000"), "03-05T05:00 03-05T06:30 -"),
        (format!("DTEND:20270305T013000\n{midnight}"), "03-05T05:00 03-05T06:30 -"),
        (format!("{midnight}\nDURATION:PT90M"), "03-05T05:00 03-05T06:30 -"),
        (
            format!("DTSTART;{berlin}:20270304T223000\nDTEND;VALUE=DATE;{berlin}:20270305T000000"),
            "03-04T21:30 03-04T23:00 -",
        ),
        (format!("{midnight}Z\nDTEND;VALUE=DATE:20270307T000000Z"), "03-05T05:00 03-07T05:00 -"),
        (format!("{midnight}Z\nDTEND;VALUE=DATE:20270305T235959Z"), "03-05T05:00 03-06T05:00 -"),
        (format!("{midnight}Z\nDURATION:PT24H"), "03-05T05:00 03-06T05:00 -"),
    ] {
        check(&app, &calendar(&[&lines]), &[expected]);
    }
}

#[test]
fn a_display_name_may_spell_out_its_ampersand_and_lack_its_quotes() {
    let app = start();
    for (name, expected) in [
        ("\"(UTC-05:00) Eastern Time (US and Canada)\"", "07-05T13:00 - -"),
        ("(GMT-08:00)  Pacific Time (US And Canada)", "07-05T16:00 - -"),
    ] {
        check(&app, &calendar(&[&format!("DTSTART;TZID={name}:20270705T090000")]), &[expected]);
    }
}

#[test]
fn a_line_that_is_no_property_refuses_its_event() {
    let app = start();
    for line in [";COUNT=3", "COUNT=3", "EXDATE;TZID=UTC", ";X-A=1:2", "see you at 10:30"] {
        let broken = format!("UID:broken\n{BERLIN}\nRRULE:FREQ=DAILY\n{line}");
        let file = calendar(&[&broken, &format!("UID:whole\n{BERLIN}")]);
        import(&app, &file).problem(422, "invalid_value", &format!("the line `{line}`"));
        let rest = app.put("u/timelines/t/calendar.ics?skipInvalid=true", &file).ok();
        assert_eq!(rest["leftOut"]["skipped"][0]["uid"], "broken");
        assert_eq!(agenda(&app), ["07-05T07:00 - -"]);
    }
    let icloud = "X-APPLE-STRUCTURED-LOCATION;VALUE=URI;X-ADDRESS=1 Mill Lane\nYork;X-TITLE=Clinic\nYO1 7HH\nNorth Yorkshire:geo:53.9,-1.1";
    check(&app, &calendar(&[&format!("{icloud}\n{BERLIN}")]), &["07-05T07:00 - -"]);
    let zone = "BEGIN:VTIMEZONE\nTZID:Own\nBEGIN:STANDARD\nDTSTART:19700101T000000\nTZOFFSETFROM:+0100\n\
                TZOFFSETTO:+0100\nRRULE:FREQ=YEARLY\n;BYMONTH=10\nEND:STANDARD\nEND:VTIMEZONE\nEND:VCALENDAR";
    let with_zone = |event| calendar(&[event]).replace("END:VCALENDAR", zone);
    import(&app, with_zone("DTSTART;TZID=Own:20270705T090000")).problem(
        422,
        "invalid_value",
        "`;BYMONTH=10`",
    );
    import(&app, with_zone(BERLIN)).ok();
}
