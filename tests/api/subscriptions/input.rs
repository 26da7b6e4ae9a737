//! The fields of a subscription as people type them, and their refusals.

use serde_json::json;

use super::{TEMPLATE, TIMELINE};
use crate::{
    clock::{freeze, pick},
    harness::App,
};

#[test]
fn a_bad_item_is_refused_by_its_field_and_nothing_is_stored() {
    let app = App::start();
    for (days, mut item, field, words) in [
        (None, json!({"fromEnd": 0}), "fromEnd", "needs `days`"),
        (Some(9), json!({"fromEnd": 0, "day": 3}), "fromEnd", "`day`"),
        (Some(9), json!({"fromEnd": -1.5}), "fromEnd", "whole number"),
        (Some(9), json!({"fromEnd": -40_000}), "fromEnd", "-36525"),
        (Some(9), json!({"day": 10, "everyMonths": 1}), "day", "use `fromEnd`"),
        (None, json!({"everyMonths": 0}), "everyMonths", "1 to 1200"),
        (None, json!({"everyMonths": 1, "everyDays": 1}), "everyMonths", "`everyDays`"),
        (None, json!({"everyMonths": 1, "weekdays": ["monday"]}), "weekdays", "`everyDays`"),
    ] {
        item["id"] = "i".into();
        let (mut body, field) =
            (json!({"days": days, "schedule": [item]}), format!("schedule[0].{field}"));
        app.put(TEMPLATE, &body).invalid(&field, words);
        body["startDate"] = "today".into();
        app.put(TIMELINE, &body).invalid(&field, words);
    }
    app.get(TEMPLATE).problem(404, "not_found", "");
    app.get("u").problem(404, "not_found", "");

    let schedule = json!([{"id": "i", "fromEnd": 0}]);
    let stored =
        app.put(TIMELINE, json!({"startDate": "today", "days": 9, "schedule": schedule})).ok();
    app.patch(TIMELINE, json!({"days": null})).invalid("schedule[0].fromEnd", "needs `days`");
    assert_eq!(app.get(TIMELINE).ok(), stored);
    assert_eq!(app.put(TIMELINE, &stored).ok()["schedule"], schedule);
}

#[test]
fn a_start_date_may_be_an_instant_which_means_the_users_date() {
    let app = App::start();
    app.put("u/context", json!({"timeZone": "Asia/Seoul", "dayStart": "04:00"})).ok();
    freeze(&app, "u", "2027-03-01 12:00");
    let start = |text: &str| app.put(TIMELINE, json!({"startDate": text, "timeZone": "UTC"}));
    for (text, date) in [
        ("2027-03-01T19:00:00Z", "2027-03-02"),
        ("2027-03-01 18:59:59.999999+00", "2027-03-01"),
        (" 2027/3/2 3:00 ", "2027-03-01"),
        ("2027-03-02", "2027-03-02"),
        ("Now + P3D", "2027-03-04"),
    ] {
        assert_eq!(start(text).ok()["startDate"], date, "{text}");
    }
    for bad in ["1803859200", "03/01/2027 09:00", "2027-02-30T00:00Z", "9999-12-31 23:00", "soon"] {
        start(bad).invalid("startDate", "");
    }
}

#[test]
fn an_entry_may_be_placed_from_now_on_the_users_clock() {
    let app = App::start();
    app.put("u/context", json!({"timeZone": "Europe/Berlin"})).ok();
    freeze(&app, "u", "2027-03-26 12:00");
    let put = |entry| app.put(&format!("{TIMELINE}/entries/e"), entry);
    let entry = json!({"at": "now+P3D", "until": "NOW + 96h"});
    let expected = json!(["2027-03-29T10:00:00.000Z", "2027-03-30T11:00:00.000Z"]);
    assert_eq!(pick(&put(entry.clone()).ok(), ["at", "until"]), expected);
    let whole = app.put(TIMELINE, json!({"entries": [entry]})).ok();
    assert_eq!(pick(&whole["entries"][0], ["at", "until"]), expected);
    assert_eq!(put(json!({"at": "now+1d", "allDay": true})).ok()["at"], "2027-03-26T23:00:00.000Z");
    put(json!({"at": "now+3"})).invalid("at", "");
    put(json!({"at": "now", "until": "now-1s"})).invalid("until", "before `at`");
}

#[test]
fn a_rule_takes_skip_only_with_the_gregorian_scale() {
    let app = App::start();
    let put = |rule: &str| {
        app.put(&format!("{TIMELINE}/entries/e"), json!({"at": "2027-01-31", "rrule": rule}))
    };
    for rule in [
        "RSCALE=GREGORIAN;FREQ=MONTHLY;SKIP=BACKWARD",
        "FREQ=MONTHLY;SKIP=FORWARD;RSCALE=GREGORIAN",
    ] {
        assert_eq!(put(&rule.to_lowercase()).ok()["rrule"], rule);
    }
    put("RSCALE=ISLAMIC-CIVIL;FREQ=MONTHLY").invalid("rrule", "ISLAMIC-CIVIL");
    put("FREQ=MONTHLY;SKIP=BACKWARD").invalid("rrule", "needs RSCALE=GREGORIAN");
    put("RSCALE=GREGORIAN;FREQ=MONTHLY;SKIP=YES").invalid("rrule", "BACKWARD, FORWARD or OMIT");
    put("RSCALE=GREGORIAN;FREQ=MONTHLY;SKIP=FORWARD;BYHOUR=1,2;BYSETPOS=1")
        .invalid("rrule", "one time of day");
}
