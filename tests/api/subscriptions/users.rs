//! The list of a template's users.

use jiff::{Timestamp, ToSpan};
use serde_json::{Value, json};

use super::{TEMPLATE, trial};
use crate::{
    clock::freeze,
    harness::{App, eventually},
};

const USERS: &str = "/v1/templates/trial/users";

fn enrol(app: &App, user: &str, mut fields: Value) {
    (fields["template"], fields["startDate"]) = ("trial".into(), "2027-03-01".into());
    app.put(&format!("{user}/timelines/t"), fields).ok();
}

/// Copies the timeline of `u` to the users `copy-00001` and so on.
fn copy_users(app: &App, count: usize) {
    app.servers.sql(&format!(
        "INSERT INTO timelines OVERRIDING SYSTEM VALUE SELECT copy.* FROM timelines t, generate_series(1, {count}) n,
             json_populate_record(t, json_build_object('id', -n, 'user_id', 'copy-' || to_char(n, 'FM00000'))) AS copy"
    ));
}

#[test]
fn each_user_is_where_their_own_clock_and_zone_put_them() {
    let app = App::start();
    app.get(USERS).problem(404, "not_found", "trial");
    let version = app.put(TEMPLATE, trial()).ok()["version"].clone();
    assert_eq!(app.get(USERS).ok(), json!({"items": [], "nextCursor": null}));
    let paused = json!({"pauses": [{"from": "2027-03-12", "through": null}]});
    for (user, zone, at, fields) in [
        ("seoul", "Asia/Seoul", "03-11T20:00Z", json!({})),
        ("paused", "UTC", "03-20", paused),
        ("longer", "UTC", "03-11", json!({"days": 21})),
        ("ended", "UTC", "04-01", json!({})),
        ("early", "UTC", "02-01", json!({})),
        ("berlin", "Europe/Berlin", "03-11T20:00Z", json!({})),
    ] {
        app.put(&format!("{user}/context"), json!({"timeZone": zone})).ok();
        freeze(&app, user, &format!("2027-{at}"));
        enrol(&app, user, fields);
    }
    app.put("other/timelines/t", json!({"startDate": "2027-03-01"})).ok();
    app.put("longer/timelines/again", json!({"template": "trial", "startDate": "today"})).ok();

    for item in app.all(&format!("{USERS}?limit=2")) {
        let [user, ref_type] = ["userId", "refType"].map(|field| item[field].as_str().unwrap());
        let mut day = app.get(&format!("{user}/timelines/{ref_type}/day")).ok();
        (day["userId"], day["refType"], day["version"]) =
            (user.into(), ref_type.into(), version.clone());
        day["edition"] = 1.into();
        assert_eq!(item, day);
    }
    for (query, expected) in [
        ("", "berlin early ended longer longer paused seoul"),
        ("day=11", "berlin longer paused"),
        ("day=11&status=Active", "berlin longer"),
        ("day=0", "early"),
        ("status=ended", "ended"),
        ("endsBefore=now+P3D", "ended seoul"),
        ("endsBefore=now%2BP4D&status=active", "berlin seoul"),
        ("endsBefore=2027-03-15", ""),
        ("endsBefore=2027-03-15T00:00Z", "berlin seoul"),
    ] {
        let found = app.all(&format!("{USERS}?limit=1&{query}"));
        let found: Vec<_> = found.iter().map(|it| it["userId"].as_str().unwrap()).collect();
        assert_eq!(found.join(" "), expected, "{query}");
    }
    for (query, field) in [
        ("day=-1", "day"),
        ("day=eleven", "day"),
        ("status=over", "status"),
        ("endsBefore=soon", "endsBefore"),
        ("endsBefore=now+P9000Y", "endsBefore"),
        ("cursor=x", "cursor"),
    ] {
        app.get(&format!("{USERS}?{query}")).problem(400, "invalid_query", field);
    }
}

#[test]
fn a_long_search_comes_in_short_pages_and_leaves_the_cache_alone() {
    let app = App::start();
    app.put(TEMPLATE, trial()).ok();
    enrol(&app, "u", json!({}));
    copy_users(&app, 12_000);
    freeze(&app, "u", "2027-02-01");
    app.patch("u/timelines/t", json!({"days": 1})).ok();

    let search = format!("{USERS}?endsBefore=2027-03-03");
    let first = app.get(&search).ok();
    assert!(first["items"] == json!([]) && first["nextCursor"].is_string(), "{first}");
    assert_eq!(app.all(&search).len(), 1);
    assert_eq!(app.all(&format!("{USERS}?limit=1000")).len(), 12_001);
    assert_eq!(app.servers.keys("*copy-*"), [""; 0]);
}

#[test]
fn large_timelines_are_read_a_few_at_a_time_and_none_is_left_out() {
    let app = App::start();
    app.put(TEMPLATE, trial()).ok();
    enrol(&app, "u", json!({"metadata": {"note": "x".repeat(8000)}}));
    copy_users(&app, 900);
    assert_eq!(app.get(&format!("{USERS}?limit=1000")).each("userId").len(), 901);
}

#[test]
fn a_search_by_day_finds_all_that_the_whole_list_has_on_that_day() {
    let app = App::start();
    app.put(TEMPLATE, trial()).ok();
    app.put("u/timelines/t", json!({"template": "trial", "startDate": "2020-03-01"})).ok();
    copy_users(&app, 9000);
    // More offsets than a batch reads ahead, before the one that matters.
    freeze(&app, "u", "2020-03-11");
    app.servers.sql(
        "INSERT INTO offsets SELECT copy.* FROM offsets t, generate_series(1, 600) n,
             json_populate_record(t, json_build_object('user_id', 'other-' || n)) AS copy",
    );
    let date = |days: i64| (Timestamp::now() - (24 * days).hours()).strftime("%F").to_string();
    let zones = [("Etc/GMT+12", "23:59"), ("UTC", "00:00"), ("Pacific/Kiritimati", "00:00")];
    for (days, (zone, day_start)) in (7..17).flat_map(|days| zones.map(|zone| (days, zone))) {
        let user = format!("copy-04000-{days}-{}", &zone[..3]);
        app.put(&format!("{user}/context"), json!({"timeZone": zone, "dayStart": day_start})).ok();
        let decoy = r#""startDate":"2000-01-01","pauses":[]"#;
        let mut timeline = json!({"template": "trial", "startDate": date(days), "title": decoy, "metadata": {"pauses": []}});
        app.put(&format!("{user}/timelines/plain"), &timeline).ok();
        timeline["pauses"] = json!([{"from": date(5), "through": date(3)}]);
        app.put(&format!("{user}/timelines/paused"), &timeline).ok();
    }
    let on_day_11 = |query: &str| {
        let mut items = app.all(&format!("{USERS}?limit=1000&{query}"));
        items.retain(|it| it["dayIndex"] == 11);
        items
    };
    // Some user's day may roll over between the two lists.
    eventually("both lists agree", || on_day_11("day=11") == on_day_11(""));
    assert_eq!(on_day_11("day=11").len(), 2 * zones.len() + 1);
}
