//! Nothing goes out after its window has closed, or after it has been cancelled.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    thread::sleep,
    time::Duration,
};

use serde_json::{Value, json};

use super::Scene;
use crate::{
    clock::freeze,
    deliveries::{put_entry, sent},
    harness::{App, Client, Receiver, Servers, eventually},
};

/// The entry `e` at 09:00 on 2 March has been refused, and it is now 09:10.
fn refused(at: &str, fields: Value) -> Scene {
    let scene = Scene::new(json!({}), "02 08:00");
    scene.put_entry(at, fields);
    scene.refuse("e", "02 09:10");
    scene
}

#[test]
fn a_refused_dose_is_not_tried_again_once_its_window_has_closed() {
    let scene = Scene::enrolled(json!({}));
    scene.refuse("dose", "01 08:00");
    scene.step("01 09:30");
    for _ in 0..2 {
        assert_eq!(
            scene.app.post("/v1/webhooks/w/retry", json!({"since": "now-1h"})).ok()["deliveries"],
            0
        );
        assert_eq!(scene.rows("dose"), ["01 08:00 failed closed"]);
    }
    assert_eq!((scene.calls("dose").len(), scene.count("failed")), (1, 1));
}

#[test]
fn a_waiting_row_closes_as_a_clock_runs_and_stays_open_while_it_stands() {
    let scene = refused("02 09:10", json!({"openFor": "1s"}));
    sleep(Duration::from_millis(1100));
    scene.to_refuse.lock().unwrap().insert("e".into());
    scene.retry();
    assert_eq!(scene.calls("e").len(), 2);
    scene.app.patch("u/offset", json!({"rate": 1000})).ok();
    sleep(Duration::from_millis(10));
    scene.retry();
    assert_eq!(scene.rows("e"), ["02 09:10 failed closed"]);
}

#[test]
fn a_waiting_item_follows_its_edits() {
    let scene = Scene::new(json!({}), "01 07:00");
    scene.set_items(json!([{"id": "own", "time": "08:00", "openFor": "1h", "title": "10 mg"}]));
    scene.refuse("own", "01 08:30");
    scene.set_items(json!([{"id": "own", "time": "07:00", "openFor": "1h"}]));
    scene.retry();
    assert_eq!(scene.rows("own"), ["01 07:00 failed closed"]);
    scene.to_refuse.lock().unwrap().insert("own".into());
    scene.set_items(json!([{"id": "own", "time": "07:00", "openFor": "3h", "title": "10 mg"}]));
    scene.log();
    scene.set_items(json!([{"id": "own", "time": "07:00", "openFor": "3h", "title": "5 mg"}]));
    scene.retry();
    assert_eq!(scene.rows("own"), ["01 07:00 delivered"]);
    assert_eq!(scene.receiver.calls().pop().unwrap().field("title"), "5 mg");
}

/// A method, a path and a body.
type Request = (&'static str, &'static str, Value);

const ENTRY: &str = "u/timelines/t/entries/e";
const CANCELLED: &str = "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:e\nDTSTART:20270302T000000Z\nSTATUS:CANCELLED\nEND:VEVENT\nEND:VCALENDAR\n";

/// Has `e` refused at 09:00 on 2 March, makes `requests` at 09:10 and asks for a retry. Gives its rows,
/// and how many more calls came.
fn after_a_refusal(scene: &Scene, is_daily: bool, requests: &[Request]) -> (Vec<String>, usize) {
    scene.app.put("u", json!({"context": {"timeZone": "Asia/Seoul"}})).ok();
    freeze(&scene.app, "u", "2027-03-02 08:00");
    scene.put_entry("02 09:00", json!({"rrule": is_daily.then_some("FREQ=DAILY")}));
    scene.refuse("e", "02 09:10");
    let before = scene.calls("e").len();
    for (method, path, body) in requests {
        let reply = scene.app.send(
            method,
            path,
            body.as_str().map_or_else(|| body.to_string(), str::to_owned),
        );
        assert!(reply.status < 300, "{reply:?}");
    }
    scene.retry();
    let outcome = (scene.rows("e"), scene.calls("e").len() - before);
    scene.app.delete("u").no_content();
    outcome
}

#[test]
fn each_way_of_cancelling_an_entry_withdraws_it_for_good() {
    let scene = Scene::new(json!({}), "02 08:00");
    let delete = |path| ("DELETE", path, Value::Null);
    let daily =
        |at, exdates| ("PUT", ENTRY, json!({"at": at, "rrule": "FREQ=DAILY", "exdates": exdates}));
    for (is_daily, requests) in [
        (false, vec![delete(ENTRY)]),
        (false, vec![delete("u/timelines/t")]),
        (false, vec![("POST", "u/timelines/t/entries/e/shift", json!({"by": "1h"}))]),
        (
            false,
            vec![("PUT", "u/timelines/t", json!({"entries": [{"id": "e", "at": "2027-03-03"}]}))],
        ),
        (false, vec![("PUT", "u/timelines/t", json!({})), delete(ENTRY)]),
        (false, vec![("PUT", "u", json!({"context": {"timeZone": "UTC"}}))]),
        (true, vec![daily("2027-03-02 09:00", json!(["2027-03-02"]))]),
        (true, vec![daily("2027-03-01 22:00", json!([]))]),
        (true, vec![("PUT", ENTRY, json!({"at": "2027-03-01 09:00"}))]),
        (false, vec![("PUT", ENTRY, json!({"at": "2027-03-02 06:00", "openFor": "1h"}))]),
        (false, vec![("PUT", "u/timelines/t/calendar.ics", json!(CANCELLED))]),
    ] {
        let withdrawn = (vec!["02 09:00 skipped withdrawn".into()], 0);
        assert_eq!(after_a_refusal(&scene, is_daily, &requests), withdrawn, "{requests:?}");
    }
    assert_eq!([scene.count("withdrawn"), scene.count("skipped")], [11, 0]);
}

#[test]
fn an_entry_that_is_corrected_or_pruned_is_sent_as_it_was() {
    let scene = Scene::new(json!({}), "02 08:00");
    let daily = |title| {
        ("PUT", ENTRY, json!({"at": "2027-03-01 09:05", "rrule": "FREQ=DAILY", "title": title}))
    };
    for (is_daily, requests) in [
        (false, vec![("PUT", ENTRY, json!({"at": "2027-03-02 09:05"}))]),
        (true, vec![daily("First"), daily("Second")]),
        (false, vec![("PUT", "u/timelines/t", json!({"entries": []}))]),
        (
            false,
            vec![("PUT", "u/timelines/t/calendar.ics", json!("BEGIN:VCALENDAR\nEND:VCALENDAR\n"))],
        ),
    ] {
        let delivered = (vec!["02 09:00 delivered".into()], 1);
        assert_eq!(after_a_refusal(&scene, is_daily, &requests), delivered, "{requests:?}");
    }
}

#[test]
fn a_corrected_entry_that_is_open_goes_out_in_place_of_the_one_that_waits() {
    let scene = refused("02 09:00", json!({"openFor": "1h"}));
    scene.put_entry("02 09:05", json!({"openFor": "1h"}));
    scene.retry();
    assert_eq!(scene.rows("e"), ["02 09:00 skipped withdrawn", "02 09:05 delivered"]);
}

#[test]
fn pausing_today_withdraws_an_item_and_resuming_in_its_window_sends_it() {
    let scene = Scene::enrolled(json!({}));
    scene.refuse("dose", "01 08:10");
    scene.app.post("u/timelines/t/pause", json!({"from": "today"})).ok();
    scene.retry();
    assert_eq!(scene.rows("dose"), ["01 08:00 skipped withdrawn"]);
    scene.app.post("u/timelines/t/resume", "").ok();
    assert_eq!(scene.rows("dose"), ["01 08:00 delivered"]);
    assert_eq!(scene.calls("diary").len(), 1);
}

#[test]
fn a_failed_row_is_withdrawn_too() {
    let scene = Scene::new(json!({}), "02 08:00");
    scene.app.put("/v1/webhooks/w", json!({"url": scene.receiver.url, "maxLateSeconds": 600})).ok();
    scene.put_entry("02 09:00", json!({}));
    scene.refuse("e", "02 09:00");
    assert_eq!(scene.rows("e"), ["02 09:00 failed too_late"]);
    scene.app.delete("u/timelines/t/entries/e").no_content();
    assert_eq!(scene.app.post("/v1/webhooks/w/retry", "").ok()["deliveries"], 0);
    assert_eq!(scene.rows("e"), ["02 09:00 skipped withdrawn"]);
}

#[test]
fn a_handler_may_delete_or_snooze_its_own_entry_in_a_stepping_advance() {
    let app = App::start();
    let (client, has_clock_waited) = (Client::clone(&app), Arc::new(AtomicBool::new(true)));
    let waited = has_clock_waited.clone();
    let receiver = Receiver::start(move |call| {
        let path = format!("u/timelines/t/entries/{}", call.field("id"));
        match call.field("id") {
            "snoozed" if call.field("at").contains("T10:00") => {
                client.post(&format!("{path}/shift"), json!({"by": "10m"})).ok();
            }
            _ => client.delete(&path).no_content(),
        }
        sleep(Duration::from_millis(200));
        waited.fetch_and(client.get("u/now").ok()["now"] == call.field("at"), SeqCst);
        if call.field("id") == "refused" { 500 } else { 204 }
    });
    receiver.subscribe(&app, "w", json!({}));
    freeze(&app, "u", "2027-03-01");
    for (id, at) in [("deleted", "09:00"), ("snoozed", "10:00"), ("refused", "11:00")] {
        put_entry(&app, "u", id, format!("2027-03-01 {at}"));
    }
    assert_eq!(
        app.post("u/offset/advance", json!({"by": "P1D", "deliver": "step"})).ok()["deliveries"],
        3
    );
    let log = app.get("u/deliveries");
    assert_eq!(log.each("status"), ["skipped", "delivered", "delivered", "delivered"]);
    let refused = &log.ok()["items"][0];
    assert_eq!(
        [&refused["reason"], &refused["attempts"], &refused["retryAt"]],
        [&json!("withdrawn"), &json!(1), &Value::Null]
    );
    assert!(has_clock_waited.load(SeqCst));
}

#[test]
fn a_job_that_waits_for_a_connection_is_not_sent_once_it_is_withdrawn_or_erased() {
    let servers = Servers::start();
    let (app, is_stuck) = (servers.instance(&[]), Arc::new(AtomicBool::new(true)));
    let stuck = is_stuck.clone();
    let receiver = Receiver::start(move |_| {
        eventually("the test lets go", || !stuck.load(SeqCst));
        204
    });
    let receiver = receiver.subscribe(&app, "w", json!({}));
    let remind = |user: &str| put_entry(&app, user, "e", jiff::Timestamp::now());
    (0..64).for_each(|number| remind(&number.to_string()));
    receiver.await_calls(64);
    ["withdrawn", "erased", "kept"].into_iter().for_each(remind);
    eventually("all are claimed", || servers.count("queues WHERE holder IS NOT NULL") == 67);
    app.delete("withdrawn/timelines/t").no_content();
    app.delete("erased").no_content();
    sleep(Duration::from_secs(1));
    is_stuck.store(false, SeqCst);
    assert_eq!(sent(&app, "kept"), ["e"]);
    eventually("the queues are empty", || servers.count("queues") == 0);
    assert_eq!(receiver.calls().len(), 65);
}

#[test]
fn an_attempt_that_succeeds_while_its_row_is_queued_anew_is_the_only_one() {
    let app = App::start();
    let client = Client::clone(&app);
    let receiver = Receiver::start(move |_| {
        client.post("u/timelines/t/pause", json!({"from": "today"})).ok();
        client.post("u/timelines/t/resume", "").ok();
        204
    });
    let receiver = receiver.subscribe(&app, "w", json!({}));
    freeze(&app, "u", "2027-03-01 08:30");
    let schedule = json!([{"id": "dose", "time": "08:00", "openFor": "1h"}]);
    app.put("u/timelines/t", json!({"startDate": "today", "schedule": schedule})).ok();
    eventually("the queue is empty", || app.servers.count("queues") == 0);
    assert_eq!((sent(&app, "u").len(), receiver.calls().len()), (1, 1));
}
