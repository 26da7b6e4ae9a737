//! What a token that reaches only its own user can and cannot get out of the service.

use serde_json::{Value, json};

use crate::{
    clock::freeze,
    harness::{Answer, App, Client, Receiver},
    jwt::{SECRET, hs256},
};

const KEY: &str = "backend-secret-0123456789";

/// With a client for the backend.
pub fn start() -> (App, Client) {
    let keys = format!("backend:admin:{KEY}");
    let app = App::with(&[("TIMEMACHINE_API_KEYS", &keys), ("TIMEMACHINE_JWT_SECRET", SECRET)]);
    let backend = app.bearer(KEY);
    (app, backend)
}

pub fn token(app: &App, user: &str, scope: &str) -> Client {
    app.bearer(&hs256(json!({"sub": user, "scope": scope}), SECRET))
}

/// Half an hour into 15 March, which is day 15 of 14.
fn end_trial(backend: &Client, user: &str) {
    freeze(backend, user, "2027-03-15 00:30");
    backend
        .put(&format!("{user}/timelines/trial"), json!({"startDate": "2027-03-01", "days": 14}))
        .ok();
}

fn status(client: &Client, user: &str) -> Value {
    client.get(&format!("{user}/timelines/trial/day")).ok()["status"].clone()
}

fn far_west() -> Value {
    json!({"timeZone": "Pacific/Pago_Pago", "dayStart": "23:00"})
}

#[test]
fn no_write_to_its_context_brings_an_ended_trial_back() {
    let (app, backend) = start();
    let own = token(&app, "u", "openid");
    backend.put("u/context", json!({"timeZone": "Pacific/Auckland"})).ok();
    end_trial(&backend, "u");
    for method in ["PUT", "PATCH"] {
        own.send(method, "u/context?correction=true", far_west()).problem(
            403,
            "forbidden",
            "`time:write`",
        );
    }
    let mut random = fastrand::Rng::with_seed(1);
    // More than the changes of zone that are remembered.
    for round in 0..60 {
        let zone =
            ["UTC", "Pacific/Pago_Pago", "Europe/Berlin", "Pacific/Auckland"][random.usize(..4)];
        let context = json!({"timeZone": zone, "dayStart": format!("{:02}:00", random.u8(..24))});
        if round % 3 == 0 {
            own.delete("u/context").no_content();
        } else {
            if random.bool() { &own } else { &backend }.put("u/context", context).ok();
        }
        assert_eq!(
            [status(&own, "u"), status(&own.uncached(), "u")],
            ["ended"; 2],
            "round {round}"
        );
    }
    token(&app, "u", "time:write").put("u/context?correction=true", far_west()).ok();
    assert_eq!(status(&own, "u"), "active");
}

#[test]
fn its_delete_holds_the_date_and_is_otherwise_a_delete() {
    let (app, backend) = start();
    let own = token(&app, "u", "");
    backend.put("u/context", json!({"timeZone": "Pacific/Auckland"})).ok();
    end_trial(&backend, "u");
    own.delete("u/context").no_content();
    own.delete("u/context").no_content();
    assert_eq!(own.get("u/context").status, 404);
    backend.put("twin", backend.get("u").text).ok();
    for user in ["u", "twin"] {
        let now = backend.get(&format!("{user}/now")).ok();
        assert_eq!(
            json!([now["timeZone"], now["date"], now["dateHeld"]]),
            json!(["UTC", "2027-03-15", true])
        );
    }
    backend.delete("twin/context").no_content();
    assert_eq!(status(&backend, "twin"), "ended", "there was nothing to delete");
    backend.put("twin/context", json!({"timeZone": "Pacific/Auckland"})).ok();
    backend.delete("twin/context").no_content();
    assert_eq!(status(&backend, "twin"), "active", "a backend's delete holds nothing");

    own.header("if-match", 0).put("u/context", far_west()).ok();
    own.delete("u/context").no_content();
    backend.delete("u/timelines/trial").no_content();
    backend.delete("u/offset").no_content();
    assert_eq!(backend.get("/v1/users").each("userId"), ["twin"]);
}

#[test]
fn its_first_context_holds_the_date_only_if_a_timeline_has_counted_it() {
    let (app, backend) = start();
    end_trial(&backend, "enrolled");
    freeze(&backend, "new", "2027-03-15 00:30");
    let date_after = |user: &str| {
        token(&app, user, "")
            .put(&format!("{user}/context"), json!({"timeZone": "America/Denver"}))
            .ok();
        backend.get(&format!("{user}/now")).ok()["date"].clone()
    };
    assert_eq!(["enrolled", "new"].map(date_after), ["2027-03-15", "2027-03-14"]);

    end_trial(&backend, "by-backend");
    backend.put("by-backend/context", json!({"timeZone": "America/Denver"})).ok();
    assert_eq!(backend.get("by-backend/now").ok()["date"], "2027-03-14");
}

#[test]
fn it_sees_who_wrote_and_why_only_for_its_own_writes() {
    let (app, backend) = start();
    let own = token(&app, "u", "time:travel");
    backend.put("u/offset?reason=suspected+abuse", json!({"offsetMs": 1})).ok();
    own.put("u/offset?reason=mine", json!({"offsetMs": 2})).ok();
    for path in ["u/history", "u/offset/history"] {
        let seen_by = |client: &Client| {
            let items = client.get(path).ok()["items"].as_array().unwrap().clone();
            items.iter().map(|it| json!([it["caller"], it["reason"]])).collect::<Value>()
        };
        assert_eq!(seen_by(&own), json!([["jwt:u", "mine"], [null, null]]));
        for staff in [&backend, &token(&app, "support", "time:all-users")] {
            assert_eq!(seen_by(staff), json!([["jwt:u", "mine"], ["backend", "suspected abuse"]]));
        }
    }
}

#[test]
fn it_names_only_the_current_version_of_a_template_or_one_that_it_has() {
    let (app, backend) = start();
    let store = |title: &str| {
        let template = json!({"schedule": [{"id": "a", "title": title}]});
        backend.put("/v1/templates/p", template).ok()["version"].clone()
    };
    let [withdrawn, had] = ["Withdrawn", "Had"].map(store);
    backend.put("u/timelines/t", json!({"template": "p", "startDate": "2027-03-01"})).ok();
    let current = store("Current");
    let name = |client: &Client, version: &Value| {
        let timeline = json!({"refType": "other", "template": "p", "startDate": "2027-03-01",
                              "templateVersions": [{"fromDay": 1, "version": version}]});
        client.put("u", json!({"timelines": [timeline]}))
    };
    let own = token(&app, "u", "time:write");
    name(&own, &withdrawn).problem(403, "forbidden", "`templateVersions`");
    assert_eq!(name(&own, &withdrawn).text, name(&own, &json!(999)).text, "nor learns which exist");
    name(&own, &had).ok();
    name(&own, &current).ok();
    name(&backend, &withdrawn).ok();
}

#[test]
fn it_is_told_that_a_step_failed_and_not_what_the_receiver_said() {
    let (app, backend) = start();
    let receiver = Receiver::start(|_| Answer { body: "a stack trace".into(), ..500.into() });
    receiver.subscribe(&backend, "w", json!({}));
    freeze(&backend, "u", "2027-03-01");
    backend.put("u/timelines/t/entries/e", json!({"at": "2027-03-02", "rrule": "FREQ=DAILY"})).ok();
    let is_quoted = |client: Client| {
        let refused = client.post("u/offset/advance", json!({"by": "P1D", "deliver": "step"}));
        refused.problem(424, "delivery_failed", "answered 500");
        assert!(refused.text.contains(r#""userId":"u","refType":"t","entryId":"e""#));
        refused.text.contains("a stack trace")
    };
    assert_eq!([token(&app, "u", "time:travel"), backend].map(is_quoted), [false, true]);
}
