//! Templates, their versions and rollouts.

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::{
    clock::freeze,
    harness::{App, Client, Servers, Towards, eventually},
    schedule::times,
};

pub const TEMPLATE: &str = "/v1/templates/cbti";

pub fn store(client: &Client, time: &str, days: i64) -> Value {
    let schedule = json!([{"id": "diary", "time": time, "everyDays": 1}]);
    client.put(TEMPLATE, json!({"title": "Sleep", "days": days, "schedule": schedule})).ok()
}

pub fn enrol(client: &Client, user: &str, start: &str) -> Value {
    client.put(&format!("{user}/timelines/p"), json!({"template": "cbti", "startDate": start})).ok()
}

pub fn await_rollout(client: &Client) -> Value {
    let progress = || client.get(&format!("{TEMPLATE}/rollout")).ok();
    eventually("the rollout ends", || progress()["remaining"] == 0);
    progress()
}

#[test]
fn versions_never_change_and_a_template_in_use_stays() {
    let app = App::start();
    let first = store(&app, "07:30", 42);
    assert_eq!(store(&app, "7:30", 42), first, "the same content is no new version");
    let timeline = enrol(&app, "u", "2027-03-01");
    assert_eq!(
        [&timeline["title"], &timeline["days"], &timeline["schedule"]],
        [&json!("Sleep"), &json!(42), &Value::Null]
    );
    assert_eq!(
        timeline["templateVersions"],
        json!([{"fromDay": 1, "version": first["version"], "edition": 1}])
    );

    let second = store(&app, "07:00", 42);
    assert_eq!(app.get(TEMPLATE).ok(), second);
    assert_eq!(app.put(TEMPLATE, &second).ok(), second);
    assert_eq!(app.get(&format!("{TEMPLATE}?version={}", first["version"])).ok(), first);
    app.get(&format!("{TEMPLATE}?version=999")).problem(404, "not_found", "999");
    app.header("if-match", &first["version"]).put(TEMPLATE, "{}").problem(
        412,
        "precondition_failed",
        "",
    );
    assert_eq!(app.get("/v1/templates").each("name"), ["cbti"]);
    assert_eq!(enrol(&app, "u", "2027-03-01")["templateVersions"], timeline["templateVersions"]);
    app.put("u/timelines/p/entries/diary", json!({"at": "2027-03-01"})).invalid("id", "twice");
    app.patch(
        "u/timelines/p",
        json!({"schedule": [{"id": "diary", "time": "06:00", "everyDays": 1}]}),
    )
    .ok();
    assert_eq!(times(&app, "u", "diary", [1, 42, 43]), ["03-01T06:00", "04-11T06:00", ""]);

    app.delete(TEMPLATE).problem(409, "conflict", "enrolled");
    assert_eq!(
        app.patch("u/timelines/p", json!({"template": null})).ok()["templateVersions"],
        Value::Null
    );
    app.delete(TEMPLATE).no_content();
    app.get(TEMPLATE).problem(404, "not_found", "cbti");
    app.post(&format!("{TEMPLATE}/rollout"), "").problem(404, "not_found", "cbti");
}

#[test]
fn a_rollout_starts_on_each_users_next_day() {
    let app = App::start();
    store(&app, "07:30", 42);
    for (user, at) in
        [("active", "2027-03-05 07:15"), ("upcoming", "2027-02-01"), ("ended", "2027-06-01")]
    {
        freeze(&app, user, at);
        enrol(&app, user, "2027-03-01");
    }
    assert_eq!(times(&app, "active", "diary", [6]), ["03-06T07:30"]);
    let (ended, version) = (app.get("ended").text, store(&app, "07:00", 50)["version"].clone());
    assert_eq!(
        app.post(&format!("{TEMPLATE}/rollout?reason=earlier"), "").ok()["version"],
        version
    );
    assert_eq!(
        await_rollout(&app),
        json!({"version": version, "edition": 2, "done": 2, "remaining": 0})
    );

    assert_eq!(
        times(&app, "active", "diary", [5, 6, 50]),
        ["03-05T07:30", "03-06T07:00", "04-19T07:00"]
    );
    assert_eq!(
        app.get("upcoming/timelines/p").ok()["templateVersions"],
        json!([{"fromDay": 1, "version": version, "edition": 2}])
    );
    assert_eq!(app.get("ended").text, ended);
    let last = &app.get("active/history").ok()["items"][0];
    assert_eq!(
        [&last["action"], &last["caller"], &last["reason"]],
        ["rollout", "anonymous", "earlier"]
    );
}

#[test]
fn a_rollout_survives_a_kill_and_two_instances() {
    let servers = Servers::start();
    let mut first = servers.node(&[]);
    store(&first, "07:30", 42);
    for user in 0..450 {
        enrol(&first, &format!("user-{user}"), "today");
    }
    store(&first, "07:00", 42);
    first.postgres.hold(Towards::Server, "user-250");
    first.post(&format!("{TEMPLATE}/rollout"), "").ok();
    first.postgres.await_held();
    first.instance.stop(Signal::SIGKILL);
    drop(first);

    let others = [servers.instance(&[]), servers.instance(&[])];
    assert_eq!(await_rollout(&others[0])["done"], 450);
    assert_eq!(
        servers.count(r#"history WHERE document LIKE '%"action":"rollout"%'"#),
        450,
        "each moved once"
    );
}

#[test]
fn a_repeat_of_a_rollout_under_one_idempotency_key_starts_no_other() {
    let app = App::start();
    let roll_out = |name: &str, days: u8| {
        app.put(&format!("/v1/templates/{name}"), json!({"days": days})).ok();
        app.header("idempotency-key", "k").post(&format!("/v1/templates/{name}/rollout"), "").ok()
    };
    let first = roll_out("a", 1);
    assert_eq!(roll_out("a", 2), first);
    // As if the first had died between its commit and its reply.
    app.servers.sql("UPDATE idempotency SET document = NULL");
    assert_eq!(roll_out("a", 3), first);
    assert_eq!(app.get("/v1/templates/a/rollout").ok()["version"], first["version"]);
    app.delete("/v1/templates/a").no_content();
    assert_ne!(roll_out("a", 1)["version"], first["version"], "its keys go with a template");
    assert_ne!(roll_out("b", 1)["version"], first["version"], "each template has its own keys");
}

#[test]
fn versions_are_listed_with_their_editions_and_users() {
    let app = App::start();
    let mut stored = Vec::new();
    for (time, users) in [("07:00", &["a", "b"][..]), ("08:00", &[]), ("09:00", &["c"])] {
        app.put("/v1/templates/other", json!({"title": time})).ok();
        stored.push(store(&app, time, 42));
        for user in users {
            enrol(&app, user, "today");
        }
    }
    app.put("c/timelines/second", json!({"template": "cbti", "startDate": "today"})).ok();
    let listed = || {
        let items = app.all(&format!("{TEMPLATE}/versions?limit=2"));
        for (item, template) in items.iter().zip(stored.iter().rev()) {
            for field in ["version", "edition", "updatedAt"] {
                assert_eq!(item[field], template[field]);
            }
        }
        items.iter().map(|it| json!([it["edition"], it["users"]])).collect::<Value>()
    };
    assert_eq!(listed(), json!([[3, 1], [2, 0], [1, 2]]));
    assert_eq!(app.get("/v1/templates").ok()["items"][0]["edition"], 3);
    assert_eq!(app.get(&format!("{TEMPLATE}/users")).ok()["items"][0]["edition"], 1);
    assert_eq!(app.post(&format!("{TEMPLATE}/rollout"), json!({"users": "a"})).ok()["edition"], 3);
    await_rollout(&app);
    assert_eq!(listed(), json!([[3, 2], [2, 0], [1, 1]]));
    let followed = app.get("a/timelines/p").ok()["templateVersions"].clone();
    assert_eq!([&followed[0]["edition"], &followed[1]["edition"]], [1, 3]);
    app.get("/v1/templates/none/versions").problem(404, "not_found", "none");

    // More than a batch, with each user's three timelines side by side.
    app.servers.sql(
        "INSERT INTO timelines OVERRIDING SYSTEM VALUE
         SELECT (jsonb_populate_record(t, jsonb_build_object('id', -n, 'user_id', 'x' || n / 3, 'ref_type', 't' || n % 3))).*
         FROM timelines t, generate_series(3, 12002) AS n WHERE user_id = 'b'",
    );
    assert_eq!(listed(), json!([[3, 2], [2, 0], [1, 4001]]));
}
