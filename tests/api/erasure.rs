//! What an erased user leaves behind: nothing in Postgres, Redis or the log.

use serde_json::{Value, json};

use crate::{
    deliveries::{frozen, sent},
    harness::{App, Client, HIT, concurrently, eventually},
    own_tokens::{start, token},
};

const STAFF: &str = "time:all-users time:travel time:write";

fn rows_with(app: &App, text: &str) -> i64 {
    app.servers.count(&format!(
        "pg_tables WHERE schemaname = 'public'
         AND query_to_xml('TABLE ' || tablename, true, false, '')::text LIKE '%{text}%'"
    ))
}

fn callers_and_reasons(client: &Client, user: &str) -> Value {
    let items = client.all(&format!("{user}/history?limit=1000"));
    items.iter().rev().map(|it| json!([it["caller"], it["reason"]])).collect()
}

#[test]
fn others_histories_lose_their_id_and_their_reasons_and_nothing_else() {
    let (app, backend) = start();
    let alice = token(&app, "alice", STAFF);
    let advance = |client: &Client, user: &str, reason: &str| {
        client.post(&format!("{user}/offset/advance"), json!({"by": "P1D", "reason": reason})).ok()
    };
    backend.put("/v1/clocks/ward?reason=alice+joins", json!({"userIds": ["bob", "alice"]})).ok();
    advance(&backend, "alice", "alice's \"surgery\" \\ \0");
    advance(&alice, "alice", "alice asked");
    advance(&alice, "bob", "alice asked again");
    advance(&backend, "bob", "his own visit");
    alice.put("carol/context?reason=alice+helps", json!({"timeZone": "UTC"})).ok();
    backend.put("/v1/templates/p", "{}").ok();
    alice.post("/v1/templates/p/rollout?reason=alice+amends", "").ok();
    // What she left stays hers after she has left the clock.
    backend.put("/v1/clocks/ward", json!({"userIds": ["bob", "dave"]})).ok();
    let moves = backend.get("bob/offset/history").each("to");

    backend.delete("alice").no_content();
    eventually("no table has her", || rows_with(&app, "alice") == 0);
    assert_eq!(
        callers_and_reasons(&backend, "bob"),
        json!([
            ["backend", null],
            ["backend", null],
            [null, null],
            [null, null],
            ["backend", "his own visit"]
        ])
    );
    assert_eq!(callers_and_reasons(&backend, "carol"), json!([[null, null]]));
    assert_eq!(backend.get("bob/offset/history").each("to"), moves);
}

#[test]
fn a_history_of_many_batches_goes_whole() {
    let (app, backend) = start();
    backend.put("/v1/clocks/ward", json!({"userIds": ["bob", "alice"]})).ok();
    backend.put("alice/offset?reason=alice", json!({"offsetMs": 1})).ok();
    token(&app, "alice", STAFF).put("carol/context", json!({"timeZone": "UTC"})).ok();
    app.servers.sql(
        "INSERT INTO history (user_id, version, document, created_ms, is_copy, token_user)
         SELECT user_id, version + 100 * copy, document, created_ms, is_copy, token_user
         FROM history, generate_series(1, 1200) AS copy",
    );
    let others = app.servers.count("history WHERE user_id <> 'alice'");
    backend.delete("alice").no_content();
    assert_eq!(app.servers.count("history"), others);
    eventually("no table has her", || rows_with(&app, "alice") == 0);
}

#[test]
fn those_who_once_shared_a_clock_can_be_erased_at_the_same_moment() {
    let (app, backend) = start();
    let users = ["a", "b", "c", "d"];
    backend.put("/v1/clocks/ward", json!({"userIds": users})).ok();
    for user in users {
        backend.post(&format!("{user}/offset/advance"), json!({"by": "P1D"})).ok();
    }
    backend.delete("/v1/clocks/ward").no_content();
    // So that each has deleted its own rows before any comes to the others'.
    app.servers.sql(
        "CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.02); RETURN OLD; END';
         CREATE TRIGGER slow BEFORE DELETE ON history FOR EACH ROW EXECUTE FUNCTION slow()",
    );
    concurrently(users.len(), |index| backend.delete(users[index]).no_content());
    assert_eq!(app.servers.count("history"), 0);
}

#[test]
fn no_key_in_redis_names_them() {
    let (app, backend) = start();
    backend.put("alice/timelines/kept/entries/e", json!({"at": "2027-03-01"})).ok();
    for timeline in ["kept", "never-stored"] {
        for part in ["", "/entries", "/entries/e", "/calendar.ics"] {
            let path = format!("alice/timelines/{timeline}{part}");
            eventually("a hit", || backend.get(&path).source() == HIT);
        }
    }
    backend.delete("alice").no_content();
    assert_eq!(app.servers.keys("*alice*"), [""; 0]);
}

#[test]
fn the_log_says_who_erased_and_not_whom() {
    let (app, backend) = start();
    backend.header("if-match", "*").delete("alice").problem(412, "precondition_failed", "nothing");
    backend.delete("alice").no_content();
    token(&app, "alice", "time:write").delete("alice").no_content();
    let log = app.log();
    let lines: Vec<_> = log.lines().filter(|line| line.contains("erased a user")).collect();
    assert!(lines.len() == 2 && !log.contains("alice"), "{log}");
    assert!(lines[0].contains("backend") && lines[1].contains("their own token"), "{log}");
}

#[test]
fn rows_that_another_transaction_is_updating_are_erased_too() {
    let (app, _receiver) = frozen();
    let series = json!({"at": "2027-03-01 13:00", "rrule": "FREQ=HOURLY;COUNT=20"});
    app.put("u/timelines/t/entries/e", series).ok();
    app.header("idempotency-key", "k").post("u/offset/advance", json!({"by": "P1D"})).ok();
    assert_eq!(sent(&app, "u").len(), 20);
    let update = "BEGIN; UPDATE deliveries SET attempts = 2; UPDATE idempotency SET version = 1;
        UPDATE watermarks SET epoch = 1; UPDATE offsets SET version = version;
        DO $$ BEGIN WHILE NOT EXISTS (SELECT FROM pg_locks WHERE NOT granted) LOOP PERFORM pg_sleep(0.01); END LOOP; END $$;
        COMMIT";
    std::thread::scope(|scope| {
        scope.spawn(|| app.servers.sql(update));
        eventually("the rows are held", || {
            app.servers.count("pg_stat_activity WHERE wait_event = 'PgSleep'") > 0
        });
        app.delete("u").no_content();
    });
    let tables = ["deliveries", "idempotency", "watermarks", "offsets"];
    assert_eq!(tables.map(|table| app.servers.count(table)), [0; 4]);
}
