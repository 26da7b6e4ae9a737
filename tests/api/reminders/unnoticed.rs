//! Where a clock or a timeline is out of the ordinary, nothing is lost without a trace.

use std::time::Duration;

use jiff::Timestamp;
use nix::sys::signal::Signal;
use serde_json::json;

use super::Scene;
use crate::{
    clock::freeze,
    deliveries::{put_entry, sent},
    harness::{Receiver, Servers, eventually},
};

#[test]
fn what_can_be_listed_is_sent_and_one_row_stands_for_the_rest() {
    let scene = Scene::new(json!({}), "01 00:00");
    freeze(&scene.app, "u", "2027-02-01");
    // Each takes about 94,000 steps to follow to 5 May, so the budget covers only some of them.
    let costly = |n| json!({"id": format!("a{n}"), "at": "2027-03-01", "rrule": "FREQ=MINUTELY;COUNT=100000"});
    let mut entries: Vec<_> = (0..25).map(costly).collect();
    entries.push(json!({"id": "plain", "at": "2027-05-05 00:00:30"}));
    entries.push(json!({"id": "daily", "at": "2027-03-01 00:00:40", "rrule": "FREQ=DAILY"}));
    scene.app.put("u/timelines/t", json!({"entries": entries})).ok();
    freeze(&scene.app, "u", "2027-05-05");
    scene.app.post("u/offset/advance", json!({"by": "50s"})).ok();
    let log = scene.log();
    assert_eq!(scene.receiver.entries(), ["plain", "daily"]);
    let rest: Vec<_> = log.iter().filter(|row| row["status"] != "delivered").collect();
    assert_eq!(rest.iter().map(|row| &row["reason"]).collect::<Vec<_>>(), ["unlistable"]);
    assert!(rest[0]["lastError"].as_str().unwrap().contains("UNTIL"));
    assert_eq!(scene.count("skipped"), 1);
    scene.app.post("u/offset/advance", json!({"by": "1s"})).ok();
    let skipped = scene.app.get("u/deliveries?status=skipped").each("at");
    assert_eq!(skipped, [rest[0]["at"].as_str().unwrap()], "the row still says from when");
}

#[test]
fn deliveries_follow_the_clock_that_reads_give_when_the_travel_users_change() {
    let servers = Servers::start();
    let mut app = servers.instance(&[]);
    Receiver::accepting().subscribe(&app, "w", json!({}));
    freeze(&app, "u", "2020-01-01");
    put_entry(&app, "u", "jumped", "2021-01-01");
    put_entry(&app, "u", "real", Timestamp::now() + Duration::from_secs(2));
    app.put("ahead/offset", json!({"at": "2040-01-01"})).ok();
    put_entry(&app, "ahead", "virtual", "2040-01-01 00:00:05");
    app.stop(Signal::SIGTERM);

    let mut app = servers.instance(&[("TIMEMACHINE_TRAVEL_USERS", "qa-*")]);
    assert_eq!(app.get("u/now").ok()["offsetMs"], 0);
    eventually("real time gets there", || sent(&app, "u") == ["real"]);
    eventually("both are known", || servers.count("watermarks WHERE may_travel") == 0);
    app.stop(Signal::SIGTERM);

    let app = servers.instance(&[]);
    eventually("the stored clock gets there", || sent(&app, "ahead") == ["virtual"]);
    assert_eq!(app.get("u/deliveries").each("entryId"), ["real"]);
}
