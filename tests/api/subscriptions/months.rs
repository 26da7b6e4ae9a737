//! Items that repeat by months, and their periods.

use serde_json::{Value, json};

use super::{Scene, TEMPLATE, TIMELINE, trial};
use crate::clock::pick;

fn monthly() -> Value {
    json!({"schedule": [{"id": "renew", "everyMonths": 1}]})
}

/// Each as its `at` and `until`.
fn periods(scene: &Scene, query: &str) -> Vec<String> {
    let reply = scene.app.get(&format!("u/due?{query}"));
    let both = reply.each("at").into_iter().zip(reply.each("until"));
    both.map(|(at, until)| format!("{} {}", &at[5..16], &until[5..16])).collect()
}

const CURRENT: &str = "from=now&through=now&overlapping=true";

#[test]
fn a_year_from_the_31st_has_twelve_renewals_however_late_they_go_out() {
    let scene = Scene::new(monthly(), "01-31");
    scene.advance("12-31", "after");
    let days = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let expected = (1..).zip(days).map(|(month, day)| format!("{month:02}-{day} sent"));
    assert_eq!(scene.rows("renew"), expected.collect::<Vec<_>>());
    let last = &scene.app.all("u/deliveries?limit=100")[0];
    assert_eq!(
        pick(last, ["at", "until"]),
        json!(["2027-12-31T00:00:00.000Z", "2028-01-31T00:00:00.000Z"])
    );
    let export = scene.app.get(&format!("{TIMELINE}/calendar.ics")).text;
    assert!(export.contains("DTSTART:20280229T000000Z\r\nDTEND:20280331T000000Z"), "{export}");
}

#[test]
fn periods_follow_the_users_calendar_and_meet_across_a_flight_and_a_rollout() {
    let scene = Scene::new(monthly(), "01-31");
    scene.step("02-10");
    scene.app.patch("u/context", json!({"timeZone": "Europe/Berlin"})).ok();
    assert_eq!(periods(&scene, CURRENT), ["01-31T00:00 02-27T23:00"]);
    scene.step("03-10");
    scene.roll_out(json!({"schedule": [{"id": "renew", "everyMonths": 1, "time": "09:00"}]}));
    assert_eq!(
        periods(&scene, "from=now&to=2027-05-01&overlapping=true"),
        ["02-27T23:00 03-31T07:00", "03-31T07:00 04-30T07:00", "04-30T07:00 05-31T07:00"]
    );
    scene.patch(json!({"schedule": [{"id": "renew", "everyMonths": 2, "openFor": "1h"}]}));
    assert_eq!(periods(&scene, "from=now&to=2027-05-01"), ["03-30T22:00 03-30T23:00"]);
}

#[test]
fn a_pause_skips_renewals_moves_none_and_lengthens_no_period() {
    let scene = Scene::new(monthly(), "01-31");
    scene.step("02-10");
    scene.app.post(&format!("{TIMELINE}/pause"), "").ok();
    assert_eq!(periods(&scene, CURRENT), ["01-31T00:00 02-28T00:00"]);
    scene.step("04-10");
    assert!(periods(&scene, CURRENT).is_empty());
    scene.app.post(&format!("{TIMELINE}/resume"), "").ok();
    scene.step("06-01");
    assert_eq!(scene.rows("renew"), ["01-31 sent", "04-30 sent", "05-31 sent"]);
}

#[test]
fn an_enrolment_that_is_dated_back_bills_nothing_and_an_earlier_billing_day_leaves_a_row() {
    let scene = Scene::new(json!({}), "03-10");
    scene.app.delete(TIMELINE).no_content();
    scene.app.put(TEMPLATE, monthly()).ok();
    scene.app.put(TIMELINE, json!({"template": "trial", "startDate": "2024-05-15"})).ok();
    assert_eq!(periods(&scene, CURRENT), ["02-15T00:00 03-15T00:00"]);
    assert!(scene.rows("renew").is_empty());
    scene.patch(json!({"startDate": "2024-05-01"}));
    assert_eq!(scene.rows("renew"), ["03-01 passed"]);
}

#[test]
fn a_pause_on_the_day_of_the_first_bill_neither_sends_it_again_nor_moves_the_rest() {
    for (template, start) in [(monthly(), "03-15"), (trial(), "03-01")] {
        let scene = Scene::new(template, start);
        scene.step("03-15 10:00");
        scene.app.post(&format!("{TIMELINE}/pause"), json!({"from": "today"})).ok();
        scene.step("03-17");
        scene.app.post(&format!("{TIMELINE}/resume"), json!({"on": "tomorrow"})).ok();
        scene.step("04-30");
        assert_eq!(scene.rows("renew"), ["03-15 sent", "04-15 sent"]);
    }
}

#[test]
fn the_length_of_a_trial_does_not_silently_end_the_plan_that_replaces_it() {
    let scene = Scene::new(trial(), "03-01");
    for days in [Some(365), None] {
        let plan = json!({"days": days, "schedule": monthly()["schedule"]});
        scene.app.put("/v1/templates/monthly", plan).ok();
        scene.app.patch(TIMELINE, json!({"template": "monthly"})).invalid("days", "monthly items");
    }
    scene.patch(json!({"template": "monthly", "days": null}));
    scene.step("04-01");
    assert_eq!(scene.rows("renew"), ["03-01 sent", "04-01 sent"]);
}
