//! One webhook's rows are no burden to another, to a page of a log or to a write.

use nix::sys::signal::Signal;
use serde_json::json;

use crate::{
    clock::freeze,
    deliveries::{put_entry, sent},
    harness::{App, Receiver, Servers, eventually},
};

/// Adds copies of the one row of the webhook `name`, a millisecond apart and before it, with these changes.
fn copy_row(servers: &Servers, name: &str, copies: usize, changes: &str) {
    servers.sql(&format!(
        "INSERT INTO deliveries SELECT copy.* FROM deliveries d, generate_series(1, {copies}) n,
             LATERAL (SELECT nextval('versions') AS seq, n AS number) new,
             jsonb_populate_record(d, jsonb_build_object('seq', new.seq, 'id', new.seq, 'reached_ms', d.reached_ms - n, {changes})) copy
         WHERE d.seq = (SELECT min(seq) FROM deliveries JOIN webhooks w ON w.id = webhook_id WHERE name = '{name}')"
    ));
}

const WAITS_FOR_A_RETRY: &str = "'status', 'pending', 'attempts', 1, 'retry_ms', 4000000000000";

/// With one delivered row for each of `webhooks`, and their receivers.
fn with_a_row<const N: usize>(webhooks: [&str; N]) -> (App, [Receiver; N]) {
    let app = App::start();
    let receivers = webhooks.map(|name| Receiver::accepting().subscribe(&app, name, json!({})));
    freeze(&app, "u", "2027-03-01");
    put_entry(&app, "u", "first", "2027-03-01");
    assert_eq!(sent(&app, "u").len(), N);
    (app, receivers)
}

/// How many rows of `deliveries` have been read so far. A backend reports that when it ends, so this restarts the instance.
fn rows_read(app: &mut App) -> i64 {
    app.instance.stop(Signal::SIGTERM);
    let others =
        "pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()";
    eventually("its backends have ended", || app.servers.count(others) == 0);
    let read = app.servers.sql(
        "SELECT (seq_tup_read + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes i WHERE i.relid = t.relid))::bigint
         FROM pg_stat_user_tables t WHERE relname = 'deliveries'",
    );
    app.instance = app.servers.instance(&[]);
    read.unwrap()
}

#[test]
fn collecting_and_sending_do_not_scan_a_log_that_was_analysed_when_it_was_short() {
    let (mut app, [receiver]) = with_a_row(["w"]);
    app.servers
        .sql("ALTER TABLE deliveries SET (autovacuum_enabled = off); ANALYZE deliveries, queues");
    let mut expected = 1;
    for (id, at) in [("a", "00:01"), ("b", "01:00")] {
        let series = json!({"at": format!("2027-03-01 {at}"), "rrule": "FREQ=MINUTELY;COUNT=40"});
        app.put(&format!("u/timelines/t/entries/{id}"), series).ok();
        app.put("u/offset", json!({"at": "2027-03-01", "rate": 8640})).ok();
        expected += 40;
        receiver.await_calls(expected);
        app.delete(&format!("u/timelines/t/entries/{id}")).no_content();
        if id == "a" {
            copy_row(&app.servers, "w", 20_000, "'status', 'delivered'");
        }
    }
    let read = rows_read(&mut app);
    assert!((80..20_000).contains(&read), "{read} rows were read");
}

#[test]
fn a_disabled_webhook_gets_no_more_of_a_fast_clock_than_a_failing_one() {
    let (app, _receivers) = with_a_row(["w"]);
    copy_row(&app.servers, "w", 10_000, "'status', 'failed', 'reason', 'disabled'");
    let _gone = Receiver::start(|_| 410).subscribe(&app, "w", json!({}));
    put_entry(&app, "u", "last", "2027-03-01");
    eventually("it is disabled", || app.get("/v1/webhooks/w").ok()["disabled"] == true);
    app.put("u/timelines/t/entries/e", json!({"at": "2027-03-01 00:01", "rrule": "FREQ=MINUTELY"}))
        .ok();
    app.patch("u/offset", json!({"rate": 86_400})).ok();
    eventually("the rest is skipped", || {
        app.servers.count("deliveries WHERE reason = 'backlog_full'") > 1
    });
    assert_eq!(app.servers.count("deliveries WHERE entry_id = 'e' AND status <> 'skipped'"), 0);
}

#[test]
fn a_failing_or_deleted_webhook_fills_no_other_webhooks_backlog() {
    let (app, [_, _, healthy]) = with_a_row(["failing", "deleted", "healthy"]);
    for name in ["failing", "deleted"] {
        copy_row(&app.servers, name, 10_000, WAITS_FOR_A_RETRY);
    }
    app.delete("/v1/webhooks/deleted").no_content();
    let series = json!({"at": "2027-03-01 00:01", "rrule": "FREQ=MINUTELY;COUNT=700"});
    app.put("u/timelines/t/entries/e", series).ok();
    app.patch("u/offset", json!({"rate": 86_400})).ok();
    healthy.await_calls(701);
    let skipped =
        |name| app.get(&format!("/v1/webhooks/{name}/deliveries?status=skipped")).each("reason");
    assert_eq!((skipped("healthy").len(), &*skipped("failing")[0]), (0, "backlog_full"));
    assert_eq!(app.metric(r#"deliveries_total{result="skipped"}"#), 700);
    eventually("only a stored webhook's are counted", || {
        app.metric("deliveries_pending") == 10_000
    });
}

#[test]
fn a_write_goes_through_any_number_of_waiting_rows() {
    let (app, _receivers) = with_a_row(["w"]);
    copy_row(&app.servers, "w", 4000, WAITS_FOR_A_RETRY);
    copy_row(&app.servers, "w", 4000, "'status', 'failed', 'reason', 'too_late'");
    copy_row(
        &app.servers,
        "w",
        6000,
        "'status', 'failed', 'reason', 'too_late', 'ref_type', 'other'",
    );
    app.delete("u/timelines/t").no_content();
    assert_eq!(app.servers.count("deliveries WHERE reason = 'withdrawn'"), 8000);
    assert_eq!(app.servers.count("deliveries WHERE status = 'failed'"), 6000);
    app.delete("u").no_content();
    assert_eq!(app.servers.count("deliveries"), 0);
}

#[test]
fn a_page_of_a_log_reads_few_rows_whatever_its_filter() {
    let (mut app, _receivers) = with_a_row(["w", "deleted"]);
    copy_row(&app.servers, "w", 10_000, "'status', 'delivered'");
    copy_row(&app.servers, "deleted", 10_000, "'status', 'failed'");
    copy_row(&app.servers, "w", 3, "'status', 'failed', 'reached_ms', d.reached_ms - 20000");
    app.delete("/v1/webhooks/deleted").no_content();
    let newest = app.get("u/deliveries?limit=1").each("reachedAt").remove(0);
    let before =
        |ms| newest.parse::<jiff::Timestamp>().unwrap() - std::time::Duration::from_millis(ms);
    let queries = [
        ("status=failed".to_owned(), 3),
        ("status=pending".to_owned(), 0),
        (format!("to={}", before(9000)), 10),
        (format!("from={}", before(4)), 5),
        (format!("from={}&to={}&status=delivered", before(5003), before(5000)), 3),
    ];
    for statistics in
        ["ALTER TABLE deliveries SET (autovacuum_enabled = off)", "ANALYZE deliveries"]
    {
        app.servers.sql(statistics);
        let read_before = rows_read(&mut app);
        for (query, count) in &queries {
            for log in ["u/deliveries", "/v1/webhooks/w/deliveries"] {
                assert_eq!(
                    app.get(&format!("{log}?limit=10&{query}")).each("id").len(),
                    *count,
                    "{query}"
                );
            }
        }
        let read = rows_read(&mut app) - read_before;
        assert!((42..500).contains(&read), "{read} rows were read after {statistics}");
    }
    let ids = |log| app.all(&format!("{log}?limit=2&to={}", before(9995))).len();
    assert_eq!(["u/deliveries", "/v1/webhooks/w/deliveries"].map(ids), [8, 8]);
}
