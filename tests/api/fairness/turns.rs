//! Collecting takes turns, for the collector and for a write.

use std::time::Duration;

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use super::run_up_to;
use crate::{
    clock::freeze,
    deliveries::{let_collect, put_entry, sent, soon, stop_collecting},
    harness::{App, Receiver, Servers, eventually, eventually_within},
};

const NOON: &str = "2027-05-05T12:00:00Z";

fn subscribed() -> (App, Receiver) {
    let app = App::start();
    let receiver = Receiver::accepting().subscribe(&app, "w", json!({}));
    stop_collecting(&app.servers);
    (app, receiver)
}

/// From now on, the table `saved` has each new delivery's transaction.
fn note_transactions(servers: &Servers) {
    servers.sql(
        "CREATE TABLE saved (tx bigint, user_id text, bytes int);
         CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS
             'BEGIN INSERT INTO saved VALUES (txid_current(), NEW.user_id, length(NEW.body)); RETURN NEW; END';
         CREATE TRIGGER note AFTER INSERT ON deliveries FOR EACH ROW EXECUTE FUNCTION note()",
    );
}

/// Each of these takes about 94,000 steps to follow to noon on 5 May.
fn costly(count: usize) -> Vec<Value> {
    let series = |n| json!({"id": format!("s{n}"), "at": "2027-03-01", "rrule": "FREQ=MINUTELY;COUNT=100000"});
    (0..count).map(series).collect()
}

/// Gives the user as many more timelines like their `t`.
fn copy_timeline(servers: &Servers, user: &str, copies: usize) {
    servers.sql(&format!(
        "WITH t AS (SELECT * FROM timelines WHERE user_id = '{user}' AND ref_type = 't'), copies AS (
             INSERT INTO timelines (user_id, ref_type, version, updated_ms, document, entry_count, entry_bytes, tzdb)
             SELECT user_id, 't' || n, version, updated_ms, document, entry_count, entry_bytes, tzdb
             FROM t, generate_series(1, {copies}) n RETURNING id)
         INSERT INTO entries (timeline_id, id, at_ms, score, document)
         SELECT copies.id, e.id, at_ms, score, e.document FROM copies, t JOIN entries e ON e.timeline_id = t.id"
    ));
}

#[test]
fn a_user_with_more_than_a_turn_keeps_their_place_and_goes_to_the_back() {
    let (app, receiver) = subscribed();
    for (user, count, data) in [("many", 600, String::new()), ("large", 150, "x".repeat(8000))] {
        freeze(&app, user, "2027-05-01");
        let entry = |n| json!({"id": format!("e{n:03}"), "at": NOON, "data": {"d": data}});
        let entries: Vec<_> = (0..count).map(entry).collect();
        for timeline in ["a", "b"] {
            app.put(&format!("{user}/timelines/{timeline}"), json!({"entries": entries})).ok();
        }
        run_up_to(&app, user, NOON, 1);
    }
    put_entry(&app, "ordinary", "e", soon(300));
    std::thread::sleep(Duration::from_millis(300));
    note_transactions(&app.servers);
    let_collect(&app.servers);

    let calls = receiver.await_calls(1501);
    for (user, count) in [("many", 1200), ("large", 300)] {
        let own = calls.iter().filter(|call| call.field("userId") == user);
        let own: Vec<_> = own.map(|call| (call.field("refType"), call.field("id"))).collect();
        assert!(own.len() == count && own.is_sorted_by(|a, b| a < b), "each once, and in order");
    }
    let most = |what| {
        app.servers.sql(&format!("SELECT {what} FROM saved GROUP BY tx, user_id ORDER BY 1 DESC"))
    };
    assert_eq!(most("count(*)"), Some(500));
    assert!(most("sum(bytes)").unwrap() < 1_100_000);
    let ahead = "saved WHERE user_id = 'many' AND tx <= (SELECT min(tx) FROM saved WHERE user_id = 'ordinary')";
    assert!(app.servers.count(ahead) <= 500, "one turn at most comes before the ordinary user");
    assert_eq!(app.servers.count("deliveries WHERE status = 'skipped'"), 0);
    let heavy = || app.servers.count("watermarks WHERE turn_ms IS NOT NULL AND NOT is_fast");
    assert_eq!(heavy(), 2);
    app.delete("many/timelines/a").no_content();
    assert_eq!(heavy(), 1, "a user is ordinary again once they need little");
}

/// After one user has stored large timelines, Postgres would compile each write's statements, which takes a second.
#[test]
fn no_write_waits_for_its_statements_to_be_compiled() {
    let (app, _receiver) = subscribed();
    app.servers.sql("ALTER TABLE watermarks ADD jit text DEFAULT current_setting('jit')");
    put_entry(&app, "u", "e", NOON);
    assert_eq!(app.servers.count("watermarks WHERE jit = 'off'"), 1);
}

#[test]
fn real_time_comes_before_fast_clocks_that_were_due_earlier() {
    let (app, receiver) = subscribed();
    freeze(&app, "fast", "2027-05-01");
    put_entry(&app, "fast", "e", NOON);
    run_up_to(&app, "fast", NOON, 2);
    put_entry(&app, "real", "e", soon(300));
    std::thread::sleep(Duration::from_millis(300));
    let_collect(&app.servers);
    receiver.await_calls(2);
    let seq =
        |user| app.servers.sql(&format!("SELECT seq FROM deliveries WHERE user_id = '{user}'"));
    assert!(seq("real") < seq("fast"));
}

#[test]
fn costly_timelines_are_worked_out_whole_and_in_order() {
    let (app, receiver) = subscribed();
    freeze(&app, "u", "2027-02-01");
    app.put("u/timelines/t", json!({"entries": costly(2)})).ok();
    copy_timeline(&app.servers, "u", 2);
    run_up_to(&app, "u", NOON, 1);
    let_collect(&app.servers);
    let calls = receiver.await_calls(6);
    let names = calls.iter().map(|call| format!("{} {}", call.field("refType"), call.field("id")));
    assert_eq!(names.collect::<Vec<_>>(), ["t s0", "t s1", "t1 s0", "t1 s1", "t2 s0", "t2 s1"]);
    assert_eq!(app.servers.count("deliveries WHERE status = 'skipped'"), 0);
    let asleep = "watermarks WHERE wake_ms BETWEEN collected_ms + 1 AND collected_ms + 60000";
    assert_eq!(app.servers.count(asleep), 1, "it knows what comes next");
}

#[test]
fn a_long_look_holds_no_lock_and_a_write_gets_through_with_rows_for_the_rest() {
    let (mut app, receiver) = subscribed();
    freeze(&app, "u", "2027-02-01");
    app.put("u/timelines/t", json!({"entries": costly(4)})).ok();
    app.put("u/timelines/z/entries/dose", json!({"at": NOON})).ok();
    copy_timeline(&app.servers, "u", 250);
    run_up_to(&app, "u", NOON, 1);
    let_collect(&app.servers);
    let servers = &app.servers;
    let is_claimed = || servers.count("watermarks WHERE turn_ms > collected_ms + 10000") == 1;
    eventually("the long look has begun", is_claimed);

    put_entry(&app, "ordinary", "e", soon(1000));
    assert_eq!(receiver.await_calls(1)[0].field("userId"), "ordinary");
    eventually("no user is locked", || {
        app.servers.count("pg_locks WHERE locktype = 'advisory'") == 0
    });
    assert!(is_claimed() && app.servers.count("deliveries WHERE user_id = 'u'") == 0);

    app.instance.stop(Signal::SIGTERM);
    let handed_back = "watermarks WHERE turn_ms <= date_part('epoch', now()) * 1000";
    assert_eq!(app.servers.count(handed_back), 1);
    app.instance = app.servers.instance(&[]);
    app.delete("u/offset").no_content();
    assert!(
        sent(&app, "u").contains(&"dose".to_owned()),
        "the cheap timeline is not what is left out"
    );
    let rest = app.get("u/deliveries?status=skipped");
    assert_eq!(rest.each("reason"), ["unlistable"]);
    assert!(rest.each("lastError")[0].contains("too few steps"));
    app.delete("u").no_content();
    assert_eq!(app.servers.count("deliveries WHERE user_id = 'u'"), 0);
}

#[test]
fn more_costly_users_than_can_go_on_at_once_keep_nobody_from_a_first_stretch() {
    let (app, receiver) = subscribed();
    let heavy = (0..17).map(|n| (format!("heavy-{n}"), 60));
    for (user, copies) in heavy.chain([("modest".to_owned(), 0)]) {
        freeze(&app, &user, "2027-02-01");
        app.put(&format!("{user}/timelines/t"), json!({"entries": costly(3)})).ok();
        run_up_to(&app, &user, NOON, 1);
        copy_timeline(&app.servers, &user, copies);
    }
    app.servers.sql("UPDATE watermarks SET turn_ms = collected_ms");
    let_collect(&app.servers);
    eventually_within(Duration::from_mins(2), "one is sent", || !receiver.calls().is_empty());
    assert_eq!(receiver.calls()[0].field("userId"), "modest");
    let claimed = "watermarks WHERE turn_ms > date_part('epoch', now()) * 1000 + 5000";
    eventually("each keeps their place", || app.servers.count(claimed) == 17);
}

#[test]
fn a_step_halts_at_an_occurrence_that_collecting_had_too_few_steps_to_find() {
    let (app, receiver) = subscribed();
    freeze(&app, "u", NOON);
    let series = |count, second| {
        let mut entries = costly(count);
        for entry in &mut entries {
            entry["at"] = json!(format!("2027-03-01T00:00:{second}Z"));
            entry["openFor"] = json!("PT5S");
        }
        json!({"entries": entries})
    };
    app.put("u/timelines/t", series(4, 30)).ok();
    // The largest is worked out last.
    app.put("u/timelines/z", series(5, 10)).ok();
    copy_timeline(&app.servers, "u", 15);
    let body = json!({"by": "PT20S", "deliver": "step", "timeoutSeconds": 300});
    app.post("u/offset/advance", body).ok();
    assert_eq!(receiver.entries(), ["s0", "s1", "s2", "s3", "s4"]);
}

#[test]
fn a_write_to_a_shared_fast_clock_collects_a_share_for_each_and_a_row_for_the_rest() {
    let (app, _receiver) = subscribed();
    let users: Vec<_> = (0..20).map(|n| format!("m{n}")).collect();
    let entry = json!({"at": NOON, "rrule": "FREQ=MINUTELY", "data": {"d": "x".repeat(8000)}});
    app.put("/v1/clocks/c", json!({"userIds": users})).ok();
    freeze(&app, "m0", "2027-05-01");
    for user in &users {
        app.put(&format!("{user}/timelines/t/entries/e"), &entry).ok();
    }
    run_up_to(&app, "m0", NOON, 86_400);
    std::thread::sleep(Duration::from_millis(100));
    app.delete("m0/offset").no_content();
    let rows = app.servers.count("deliveries WHERE reason IS NULL");
    assert_eq!(rows, 20 * 25, "as many of 8 KB as fit in each one's part of 4 MiB");
    assert_eq!(app.servers.count("deliveries WHERE reason = 'backlog_full'"), 20);
    assert!(app.get("m0/deliveries?status=skipped").each("lastError")[0].contains("a write"));
}

#[test]
fn an_edit_that_opens_thousands_of_large_occurrences_is_accepted_within_its_allowance() {
    let app = App::start();
    for name in ["a", "b", "c", "d"] {
        Receiver::start(|_| 410).subscribe(&app, name, json!({}));
    }
    freeze(&app, "u", NOON);
    let data = json!({"d": "x".repeat(8000)});
    let entry =
        json!({"at": "2027-04-01", "rrule": "FREQ=MINUTELY", "openFor": "P7D", "data": data});
    app.put("u/timelines/t/entries/e", entry).ok();
    assert!(app.servers.count("deliveries") < 32 * 1024 / 7);
    assert_eq!(app.servers.count("deliveries WHERE reason = 'backlog_full'"), 4);
}
