//! Trying a rollout first, and what one does to a programme's end.

use serde_json::{Value, json};

use super::{Scene, TEMPLATE, TIMELINE, roll_out, trial};
use crate::{
    clock::{freeze, pick},
    harness::App,
};

const ROLLOUT: &str = "/v1/templates/trial/rollout";

/// Enrols each on a first version, and stores a second. The user `qa-ended` has ended by their own clock.
fn behind(users: &[&str]) -> (App, Value) {
    let app = App::start();
    app.put(TEMPLATE, json!({"days": 14})).ok();
    for user in users {
        app.put(&format!("{user}/timelines/t"), json!({"template": "trial", "startDate": "today"}))
            .ok();
    }
    freeze(&app, "qa-ended", "2090-01-01");
    let version = app.put(TEMPLATE, json!({"days": 21})).ok()["version"].clone();
    (app, version)
}

fn on_version(app: &App, version: &Value) -> Vec<Value> {
    let users = app.all(&format!("{TEMPLATE}/users?limit=100"));
    users.iter().filter(|it| it["version"] == *version).map(|it| it["userId"].clone()).collect()
}

#[test]
fn a_dry_run_counts_those_who_would_move_and_changes_nothing() {
    let (app, version) = behind(&["ada", "qa-1", "qa-2", "qa-ended"]);
    let dry_run = |users: Value| app.post(ROLLOUT, json!({"dryRun": true, "users": users})).ok();
    assert_eq!(
        dry_run(Value::Null),
        json!({"version": version, "edition": 2, "done": 0, "remaining": 3, "dryRun": true})
    );
    assert_eq!(dry_run("qa-*".into())["remaining"], 2);
    app.get(ROLLOUT).problem(404, "not_found", "");
    assert!(on_version(&app, &version).is_empty());

    let ended = roll_out(&app, json!({"users": "qa-*", "dryRun": false}));
    assert_eq!(
        ended,
        json!({"version": version, "edition": 2, "done": 2, "remaining": 0, "users": "qa-*"})
    );
    assert_eq!(pick(&dry_run(Value::Null), ["done", "remaining"]), json!([2, 1]));
    assert_eq!(app.get(ROLLOUT).ok(), ended);
    assert_eq!(roll_out(&app, json!({}))["done"], 3);

    app.post(ROLLOUT, json!({"users": " , "})).invalid("users", "at least one");
    app.post(ROLLOUT, json!({"dryRun": "yes"})).invalid("dryRun", "");
    app.post(&format!("{ROLLOUT}?dryRun=true"), "").problem(400, "invalid_query", "body");
    app.post("/v1/templates/other/rollout", json!({"dryRun": true})).problem(
        404,
        "not_found",
        "other",
    );
}

#[test]
fn a_pattern_means_the_same_to_a_rollout_as_to_its_dry_run() {
    let (app, version) =
        behind(&["a_b", "axb", "50%25", "50x", "c%5Cd", "cd", "%C3%A9", "ee", "A_B"]);
    let users = "a_b, 50%\nc\\d,?";
    assert_eq!(app.post(ROLLOUT, json!({"users": users, "dryRun": true})).ok()["remaining"], 4);
    roll_out(&app, json!({"users": users}));
    assert_eq!(on_version(&app, &version), ["50%", "a_b", "c\\d", "é"]);
}

#[test]
fn a_confined_rollout_does_not_cut_a_wider_one_short() {
    let (app, version) = behind(&["ada", "qa-1"]);
    // As while another instance has its first batch.
    app.servers.sql(&format!(
        "INSERT INTO rollouts (template, id, version, caller, after_timeline, leased_until_ms)
         VALUES ('trial', 1, {version}, '\"other\"', 0, 9000000000000)"
    ));
    app.post(ROLLOUT, json!({"users": "qa-*"})).problem(409, "conflict", "2 to go");
    assert_eq!(roll_out(&app, json!({}))["done"], 2);
    app.post(ROLLOUT, json!({"users": "qa-*"})).ok();
}

#[test]
fn a_rollout_reaches_renewals_after_a_trial_and_does_not_open_the_trial_again() {
    let scene = Scene::new(trial(), "03-01");
    scene.step("03-20");
    let mut longer = trial();
    (longer["days"], longer["schedule"][1]["title"]) = (30.into(), "New price".into());
    scene.roll_out(longer);
    scene.step("04-20");
    assert_eq!(scene.rows("renew"), ["03-15 sent", "04-15 sent"]);
    assert_eq!(scene.app.all("u/deliveries?limit=100")[0]["title"], "New price");
}

#[test]
fn a_rollout_keeps_the_end_that_an_own_item_counts_from() {
    let scene = Scene::new(json!({"days": 14}), "03-01");
    scene.patch(json!({"schedule": [{"id": "own", "fromEnd": 0}]}));
    scene.roll_out(json!({"title": "Endless"}));
    assert_eq!(pick(&scene.app.get(TIMELINE).ok(), ["title", "days"]), json!(["Endless", 14]));
}

#[test]
fn a_rollout_leaves_alone_a_running_monthly_series_that_it_would_put_on_other_dates() {
    let scene = Scene::new(trial(), "03-01");
    let later = json!({"template": "trial", "startDate": "2090-01-01"});
    scene.app.put("upcoming/timelines/t", later).ok();
    scene.step("03-15 12:00");
    scene.app.post(&format!("{TIMELINE}/pause"), json!({"from": "today"})).ok();
    for (days, mut item) in [
        (Some(14), json!({"fromEnd": 3, "everyMonths": 1})),
        (Some(14), json!({"fromEnd": 1, "everyMonths": 12})),
        (Some(14), json!({"fromEnd": 1, "everyDays": 30})),
        (Some(14), json!({"id": "renamed", "fromEnd": 3, "everyMonths": 1})),
        (None, json!({"everyMonths": 1})),
        (None, json!({"day": 15, "everyMonths": 1})),
    ] {
        item.as_object_mut().unwrap().entry("id").or_insert("renew".into());
        scene.app.put(TEMPLATE, json!({"days": days, "schedule": [item]})).ok();
        assert_eq!(scene.app.post(ROLLOUT, json!({"dryRun": true})).ok()["remaining"], 1, "{item}");
        assert_eq!(roll_out(&scene.app, json!({}))["done"], 1, "{item}");
    }
    scene.app.post(&format!("{TIMELINE}/resume"), "").ok();
    scene.step("05-20");
    assert_eq!(scene.rows("renew"), ["03-15 sent", "04-15 sent", "05-15 sent"]);
}

#[test]
fn a_rollout_neither_turns_running_days_into_months_nor_ends_renewals_with_a_trial() {
    let every_30_days =
        json!({"days": 14, "schedule": [{"id": "renew", "fromEnd": 1, "everyDays": 30}]});
    let scene = Scene::new(every_30_days, "03-01");
    scene.step("04-14 12:00");
    scene.roll_out(trial());
    scene.step("05-20");
    assert_eq!(scene.rows("renew"), ["03-15 sent", "04-14 sent", "05-14 sent"]);

    let scene = Scene::new(trial(), "03-01");
    scene.patch(json!({"days": 21}));
    scene.roll_out(json!({"schedule": [{"id": "renew", "day": 15, "everyMonths": 1}]}));
    scene.step("04-30");
    assert_eq!(scene.rows("renew"), ["03-22 sent", "04-22 sent"]);
}
