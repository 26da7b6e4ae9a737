//! `timemachine copy-user`, and the copies of a template's versions that it asks for.

use serde_json::{Value, json};

use crate::{
    clock::freeze,
    harness::{App, Client, command},
    templates::{TEMPLATE, await_rollout, enrol, store},
};

const READ_KEY: &str = "the-key-that-reads-production";

/// Gives the log of a copy that failed.
fn copy(from: &str, to: &str, flags: &[&str]) -> Result<(), String> {
    let arguments = [&["copy-user", from, to], flags].concat();
    let output =
        command(&arguments, &[("TIMEMACHINE_FROM_CREDENTIAL", READ_KEY)]).output().unwrap();
    output.status.success().then_some(()).ok_or(String::from_utf8(output.stderr).unwrap())
}

fn url(client: &Client, user: &str) -> String {
    format!("http://{}/v1/users/{user}", client.address)
}

fn editions(client: &Client) -> usize {
    client.all(&format!("{TEMPLATE}/versions?limit=100")).len()
}

#[test]
fn a_copy_reads_the_same_and_new_users_get_what_they_got_before() {
    const ADMIN_KEY: &str = "the-key-that-fills-production";
    let keys = format!("reader:read:{READ_KEY},filler:admin:{ADMIN_KEY}");
    let (closed, staging) = (App::with(&[("TIMEMACHINE_API_KEYS", &keys)]), App::start());
    let production = closed.bearer(ADMIN_KEY);
    freeze(&production, "a%2Fb", "2027-03-10T12:00:00Z");
    production.put("a%2Fb/context", r#"{"timeZone": "UTC", "metadata": {"z": 1e400, "a": 0}}"#);
    store(&production, "07:30", 42);
    enrol(&production, "a%2Fb", "2027-03-01");
    store(&production, "06:00", 42);
    production.post(&format!("{TEMPLATE}/rollout"), "").ok();
    await_rollout(&production);
    production.put("a%2Fb/timelines/plain/entries/e", json!({"at": "2027-03-12"})).ok();
    // Staging has the second, but the first must come before it.
    store(&staging, "06:00", 42);
    let current = store(&staging, "09:00", 14);

    let (from, to) = (url(&production, "a%2Fb"), url(&staging, "qa-1"));
    let whole = production.get("a%2Fb").text;
    staging.put("qa-1", &whole).invalid("timelines[0].templateVersions", "copy-user");
    copy(&format!(" {from}/"), &to, &[]).unwrap();
    let due = |client: &Client, user| {
        client.get(&format!("{user}/due?from=2027-03-01&to=2027-05-01")).ok()["items"].clone()
    };
    assert_eq!(due(&staging, "qa-1"), due(&production, "a%2Fb"));
    assert_eq!(due(&staging, "qa-1").as_array().unwrap().len(), 43);
    let metadata = |text: String| text.split_once("\"metadata\"").unwrap().1[..18].to_owned();
    assert_eq!(metadata(staging.get("qa-1/context").text), metadata(whole));
    let now = staging.get(TEMPLATE).ok();
    assert_eq!([&now["days"], &now["schedule"]], [&current["days"], &current["schedule"]]);
    assert_eq!(now["edition"], 5);

    assert!(copy(&from, &to, &[]).unwrap_err().contains("--replace"));
    copy(&from, &to, &["--replace"]).unwrap();
    assert_eq!(editions(&staging), 5, "a second copy adds none");
    let would_move = staging.post(&format!("{TEMPLATE}/rollout"), json!({"dryRun": true})).ok();
    assert_eq!(would_move["remaining"], 1);

    for (from, to, cause) in [
        (&url(&production, "nobody"), &to, "FROM answered 404"),
        (&to, &url(&production, "qa-1"), "TIMEMACHINE_TO_CREDENTIAL"),
        (&url(&production, "a/b"), &to, "percent-encode"),
        (&from, &staging.address, "TO must be a user's URL"),
    ] {
        let log = copy(from, to, &[]).unwrap_err();
        assert!(log.contains(cause) && !log.contains(READ_KEY), "{log}");
    }
    assert_eq!(editions(&production), 2);
}

#[test]
fn copies_take_the_versions_that_are_there_if_they_are_in_order() {
    let app = App::start();
    let put = |days: &[i64]| {
        let versions: Vec<_> = days.iter().map(|days| json!({"days": days})).collect();
        app.put(&format!("{TEMPLATE}/copies"), json!({"versions": versions}))
    };
    let copied = |days: &[i64]| {
        let copies = put(days).ok()["versions"].as_array().unwrap().clone();
        let current = app.get(TEMPLATE).ok();
        let editions: Vec<Value> = copies.iter().map(|it| it["edition"].clone()).collect();
        json!([editions, current["edition"], current["days"]])
    };
    assert_eq!(copied(&[1, 2]), json!([[1, 2], 2, 2]), "a new template");
    assert_eq!(copied(&[1]), json!([[1], 2, 2]));
    assert_eq!(copied(&[3, 2]), json!([[3, 4], 4, 2]), "the last is the current content");
    assert_eq!(copied(&[2, 1]), json!([[2, 5], 6, 2]));
    put(&[7, 0]).invalid("versions[1].days", "");
    put(&[]).invalid("versions", "at least one");
    assert_eq!(editions(&app), 6);
}
