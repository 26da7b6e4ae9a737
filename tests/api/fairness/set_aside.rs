//! A user on whom background work fails is set aside and named, and loses nothing.

use nix::sys::signal::Signal;
use serde_json::json;

use crate::{
    clock::freeze,
    deliveries::{let_collect, put_entry, sent, soon, stop_collecting},
    harness::{App, Instance, Receiver, Servers, eventually},
    schedule::set_zone,
};

fn damage_context(servers: &Servers, user: &str) {
    servers
        .sql(&format!("UPDATE contexts SET document = '!' || document WHERE user_id = '{user}'"));
}

fn mend_contexts(servers: &Servers) {
    servers.sql("UPDATE contexts SET document = ltrim(document, '!')");
}

#[track_caller]
fn await_set_aside(instance: &Instance, work: &str, user: &str) {
    eventually("it is counted", || {
        instance.metric(&format!(r#"set_aside_total{{work="{work}"}}"#)) > 0
    });
    eventually("it is logged", || {
        let log = instance.log();
        let mut lines = log.lines().filter(|line| line.contains("set aside"));
        lines.any(|line| line.contains(work) && line.contains(user))
    });
    assert!(!instance.log().contains("good-"), "nobody else is named");
}

#[test]
fn the_collector_goes_on_past_a_user_whom_it_cannot_read_and_comes_back_to_them() {
    let app = App::start();
    let receiver = Receiver::accepting().subscribe(&app, "w", json!({}));
    stop_collecting(&app.servers);
    for user in ["bad-context", "good-1", "bad-erased", "bad-entry", "good-2"] {
        set_zone(&app, user, "UTC");
        put_entry(&app, user, "e", soon(300));
    }
    put_entry(&app, "bad-entry", "e", "2090-01-01");
    app.put("bad-entry/timelines/other/entries/fine", json!({"at": soon(5000)})).ok();
    app.servers.sql(
        "UPDATE entries SET document = '!' WHERE id = 'e' AND timeline_id IN (SELECT id FROM timelines WHERE user_id = 'bad-entry')",
    );
    damage_context(&app.servers, "bad-context");
    damage_context(&app.servers, "bad-erased");
    let_collect(&app.servers);

    receiver.await_calls(3);
    assert_eq!(
        ["good-1", "good-2", "bad-entry"].map(|it| sent(&app, it)),
        [["e"], ["e"], ["fine"]]
    );
    assert_eq!(app.get("bad-entry/deliveries?status=skipped").each("reason")[0], "unlistable");
    await_set_aside(&app, "collecting", "bad-context");
    await_set_aside(&app, "collecting", "bad-entry");
    eventually("the wait shows", || app.metric(r#"collector_wait_seconds{line="heavy"}"#) > 0);
    let wakes = "watermarks WHERE user_id = 'bad-entry' AND wake_ms <= collected_ms + 30000";
    assert_eq!(app.servers.count(wakes), 1, "a damaged timeline is looked at again soon");
    app.delete("bad-erased").no_content();

    mend_contexts(&app.servers);
    app.servers.sql("UPDATE watermarks SET turn_ms = 0 WHERE turn_ms IS NOT NULL");
    eventually("nothing was lost", || sent(&app, "bad-context") == ["e"]);
}

#[test]
fn a_rollout_goes_on_past_a_user_and_ends_once_they_are_mended() {
    let app = App::start();
    let template = |title| json!({"days": 9, "schedule": [{"id": "i", "everyDays": 1, "time": "09:00", "title": title}]});
    app.put("/v1/templates/p", template("old")).ok();
    // More than one batch.
    for user in ["bad".to_owned()].into_iter().chain((0..210).map(|n| format!("good-{n}"))) {
        app.put(&format!("{user}/timelines/t"), json!({"template": "p", "startDate": "today"}))
            .ok();
    }
    set_zone(&app, "bad", "UTC");
    damage_context(&app.servers, "bad");
    app.put("/v1/templates/p", template("new")).ok();
    app.post("/v1/templates/p/rollout", "");
    let progress = || {
        let progress = app.get("/v1/templates/p/rollout").ok();
        ["done", "remaining"].map(|name| progress[name].as_i64().unwrap())
    };
    eventually("the rest are done", || progress() == [210, 1]);
    await_set_aside(&app, "rollout", "bad");
    let resting = "rollouts WHERE leased_until_ms > date_part('epoch', now()) * 1000 + 10000";
    eventually("it rests", || app.servers.count(resting) == 1);

    mend_contexts(&app.servers);
    app.servers.sql("UPDATE rollouts SET leased_until_ms = 0");
    eventually("all are done", || progress() == [211, 0]);
}

#[test]
fn new_zone_rules_reach_every_timeline_but_the_damaged_one() {
    let mut app = App::start();
    let series = json!({"at": "2030-01-01", "rrule": "FREQ=DAILY"});
    for user in ["bad".to_owned()].into_iter().chain((0..40).map(|n| format!("good-{n}"))) {
        freeze(&app, &user, "2029-01-01");
        app.put(&format!("{user}/timelines/t/entries/e"), &series).ok();
    }
    app.instance.stop(Signal::SIGTERM);
    app.servers.sql(
        "UPDATE timelines SET tzdb = '2025b';
         UPDATE entries SET document = '!' WHERE timeline_id IN (SELECT id FROM timelines WHERE user_id = 'bad')",
    );
    let instance = app.servers.instance(&[]);
    await_set_aside(&instance, "zone_rules", "bad");
    assert_eq!(app.servers.count("timelines WHERE tzdb = '2025b'"), 1);
    assert_eq!(instance.metric("set_aside_total"), 1, "it is not tried in a loop");
}
