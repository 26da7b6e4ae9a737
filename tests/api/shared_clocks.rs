//! Several users on one clock.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::{
    clock::freeze,
    deliveries::{put_entry, sent},
    harness::{App, Client, Receiver, concurrently, eventually},
    jwt::{SECRET, hs256},
    schedule::set_zone,
};

fn share(client: &Client, users: &[&str]) -> Value {
    client.put("/v1/clocks/c", json!({"userIds": users})).ok()
}

/// Each user's reading, as `MM-DDTHH:MM`.
fn readings<const N: usize>(client: &Client, users: [&str; N]) -> [String; N] {
    users.map(|user| {
        client.get(&format!("{user}/now")).ok()["now"].as_str().unwrap()[5..16].to_owned()
    })
}

#[test]
fn a_write_to_one_members_offset_is_a_write_to_all() {
    let app = App::start();
    freeze(&app, "patient", "2027-03-13 12:00");
    set_zone(&app, "carer", "America/New_York");
    app.hit("carer/now");
    let clock = share(&app, &["patient", "carer"]);
    assert_eq!(
        (app.get("/v1/clocks/c").ok(), app.all("/v1/clocks?limit=1")),
        (clock.clone(), vec![clock])
    );
    assert_eq!(app.get("carer/offset").ok()["clock"], "c");

    app.post("carer/offset/advance?reason=night", json!({"by": "P1D"})).ok();
    assert_eq!(
        readings(&app, ["patient", "carer"]),
        ["03-14T11:00"; 2],
        "a day in the carer's zone"
    );
    for path in ["patient/history", "patient/offset/history"] {
        assert_eq!(app.get(path).ok()["items"][0]["reason"], "night");
    }
    app.put("patient/offset", app.get("patient/offset").text).ok();
    app.put("patient", app.get("patient").text).ok();
    share(&app, &["o'brien", "carer"]);
    app.post("o'brien/offset/advance", json!({"by": "PT1H"})).ok();
    assert_eq!(
        readings(&app, ["patient", "carer", "o'brien"]),
        ["03-14T11:00", "03-14T12:00", "03-14T12:00"]
    );
    assert_eq!(app.get("patient/offset").ok()["clock"], Value::Null);

    app.put("carer", json!({"offset": {"at": "2027-05-01", "rate": 0}})).ok();
    assert_eq!(readings(&app, ["o'brien"]), ["05-01T00:00"]);
    app.delete("/v1/clocks/c").no_content();
    app.delete("carer/offset").no_content();
    assert_eq!(
        (readings(&app, ["o'brien"]), app.get("/v1/clocks/c").status),
        (["05-01T00:00".into()], 404)
    );
}

#[test]
fn members_stay_through_a_reset_and_an_expiry_and_go_with_an_erase() {
    let app = App::start();
    share(&app, &["a", "b"]);
    let state = |user: &str| {
        ["offsetMs", "clock"].map(|it| app.get(&format!("{user}/offset")).ok()[it].clone())
    };
    app.put("a/offset", json!({"offsetMs": 5})).ok();
    app.delete("a/offset").no_content();
    assert_eq!(state("b"), [json!(0), json!("c")]);
    app.put("a/offset", json!({"offsetMs": 5, "expiry": {"maxSeconds": 1}})).ok();
    eventually("it expires", || state("b") == [json!(0), json!("c")]);
    app.post("b/offset/advance", json!({"by": "PT1S"})).ok();
    assert_eq!(state("a"), [json!(1000), json!("c")]);

    app.delete("a").no_content();
    assert_eq!(
        (&app.get("/v1/clocks/c").ok()["userIds"], state("b")),
        (&json!(["b"]), [json!(1000), json!("c")])
    );
    app.delete("b").no_content();
    assert_eq!(app.servers.count("clocks"), 0);
}

#[test]
fn bad_members_and_callers_with_one_users_rights_are_refused() {
    let settings = [("TIMEMACHINE_JWT_SECRET", SECRET), ("TIMEMACHINE_TRAVEL_USERS", "qa-*")];
    let app = App::with(&settings);
    let bearer = |scope: &str| app.bearer(&hs256(json!({"sub": "qa-1", "scope": scope}), SECRET));
    let (own, all) = (bearer("time:travel time:write"), bearer("time:travel time:all-users"));
    let put = |users: Value| all.put("/v1/clocks/other", json!({"userIds": users}));
    share(&all, &["qa-1", "qa-2"]);
    put(json!(["qa-3", "qa-1"])).problem(409, "conflict", "`qa-1` is on the clock `c`");
    put(json!(["qa-3", "real"])).problem(403, "travel_not_allowed", "real");
    put(json!(["qa-3"])).invalid("userIds", "2 to 100");
    put(json!(["qa-3", "qa-3"])).invalid("userIds[1]", "twice");
    assert_eq!(all.get("qa-3").status, 404);

    all.put("qa-1/offset", json!({"offsetMs": 1000})).ok();
    for refused in [
        own.post("qa-1/offset/advance", json!({"by": "P1D"})),
        own.delete("qa-1/offset"),
        own.put("qa-1", "{}"),
    ] {
        refused.problem(403, "forbidden", "shared clock");
    }
    assert_eq!(all.get("qa-2/offset").ok()["offsetMs"], 1000);
}

#[test]
fn concurrent_moves_through_different_members_and_instances_all_count() {
    let app = App::start();
    let instances = [&app.instance, &app.servers.instance(&[])];
    let users = ["a", "b", "c", "d"];
    freeze(&app, "a", "2027-03-01");
    share(&app, &users);
    concurrently(10, |thread| {
        let (instance, user) = (instances[thread % 2], users[thread / 2 % 4]);
        for round in 0..10 {
            match thread {
                8 => set_zone(instance, users[round % 4], "UTC"),
                9 => drop(share(instance, &["d", "c", "b", "a", "guest"][..4 + round % 2])),
                _ => drop(
                    instance.post(&format!("{user}/offset/advance"), json!({"by": "PT1M"})).ok(),
                ),
            }
        }
    });
    assert_eq!(readings(&app, ["a", "b", "c", "d", "guest"]), ["03-01T01:20"; 5]);
}

#[test]
fn deliveries_follow_and_a_step_passes_all_members_in_time_order() {
    let app = App::start();
    let (client, seen) = (Client::clone(&app), Arc::new(Mutex::new(Vec::new())));
    let at_calls = seen.clone();
    let receiver = Receiver::start(move |_| {
        at_calls.lock().unwrap().push(readings(&client, ["a", "b"]));
        200
    });
    let receiver = receiver.subscribe(&app, "w", json!({"users": "a,b"}));
    freeze(&app, "tester", "2027-03-01");
    for user in ["a", "b"] {
        freeze(&app, user, "2027-02-01");
    }
    for (user, id, at) in [
        ("b", "jumped", "02-15"),
        ("b", "1", "03-02"),
        ("a", "2", "03-03"),
        ("b", "3", "03-04"),
        ("a", "4", "03-09"),
    ] {
        put_entry(&app, user, id, format!("2027-{at}"));
    }
    share(&app, &["tester", "a", "b"]);
    let stepped = app.post("tester/offset/advance", json!({"by": "P5D", "deliver": "step"})).ok();
    assert_eq!(
        (receiver.entries(), &stepped["deliveries"]),
        (["1", "2", "3"].map(String::from).to_vec(), &json!(3))
    );
    assert_eq!(*seen.lock().unwrap(), [["03-02T00:00"; 2], ["03-03T00:00"; 2], ["03-04T00:00"; 2]]);
    assert_eq!(app.get("b/offset/history").each("action"), ["advance", "set", "set"]);
    assert_eq!(app.post("b/offset/advance", json!({"by": "P5D"})).ok()["deliveries"], 1);
    assert_eq!(sent(&app, "a"), ["2", "4"]);
}
