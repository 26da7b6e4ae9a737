//! What history and idempotency keep grows with what has changed, and their replies are whole.

use serde_json::{Value, json};

use super::{large_entries, noise};
use crate::harness::{App, eventually};

const T: &str = "u/timelines/t";

/// Of all that is kept beside the resources themselves.
fn kept_bytes(app: &App) -> i64 {
    let sql = "SELECT sum(octet_length(row))::bigint FROM (
                   SELECT t::text FROM history t UNION ALL SELECT t::text FROM idempotency t UNION ALL
                   SELECT t::text FROM earlier_entries t UNION ALL SELECT encode(content, 'escape') FROM chunks) AS rows (row)";
    app.servers.sql(sql).unwrap()
}

fn growth(app: &App, writes: impl FnOnce()) -> i64 {
    let before = kept_bytes(app);
    writes();
    kept_bytes(app) - before
}

fn schedule(changed_item: u64) -> Value {
    let item = |n| json!({"id": format!("i{n}"), "day": 1, "data": noise(n + 1000 * u64::from(n == changed_item), 8000)});
    (0..60).map(item).collect()
}

#[test]
fn a_write_that_changes_little_keeps_little() {
    let app = App::start();
    let mut whole = large_entries(60);
    whole["schedule"] = schedule(0);
    app.put(T, &whole).ok();
    let keyed = |key: u8, action: &str| {
        app.header("idempotency-key", key).post(&format!("{T}/{action}"), "")
    };

    // The entries and the schedule have 480 KB each.
    assert!(growth(&app, || (0..5).for_each(|key| _ = keyed(key, "pause").ok())) < 20_000);
    assert!(growth(&app, || _ = (app.patch(T, "{}").ok(), keyed(9, "resume").ok())) < 20_000);
    let written = || app.servers.sql("SELECT sum(xmin::text::bigint)::bigint FROM entries");
    let before = written();
    assert!(growth(&app, || _ = app.put(T, &whole).ok()) < 10_000);
    assert_eq!(written(), before, "no entry was written again");

    whole["entries"][7]["data"] = noise(99, 8000);
    whole["schedule"] = schedule(30);
    assert!(growth(&app, || _ = app.put(T, &whole).ok()) < 150_000);

    let newest = &app.get("u/history?limit=1").ok()["items"][0];
    assert_eq!(
        [&newest["before"]["schedule"], &newest["after"]["schedule"]],
        [&schedule(0), &schedule(30)]
    );
    assert_eq!(app.get("u/history").each("action").len(), 5, "a page counts its items whole");

    app.delete("u").no_content();
    assert_eq!(["chunks", "earlier_entries"].map(|table| app.servers.count(table)), [0, 0]);
}

#[test]
fn a_repeat_gets_the_same_reply_whatever_has_become_of_the_timeline() {
    let (app, mut random) = (App::start(), fastrand::Rng::with_seed(24));
    let mut given: Vec<(String, String)> = Vec::new();
    let post = |key: usize, path: &str| {
        let body = if path.ends_with("shift") { r#"{"by": "P1D"}"# } else { "" };
        app.header("idempotency-key", key).post(path, body)
    };
    for _ in 0..120 {
        let choice = random.u8(..12);
        let mut entry = || {
            let (id, at) =
                (format!("e{}", random.u8(..6)), format!("2027-03-0{}", random.u8(1..4)));
            (id.clone(), json!({"id": id, "at": at, "data": noise(random.u64(..2), 3000)}))
        };
        let (id, one) = entry();
        let entries: serde_json::Map<_, _> = (0..5).map(|_| entry()).collect();
        let whole = json!({"refType": "t", "startDate": "2020-01-01", "entries": entries.values().collect::<Vec<_>>()});
        match choice {
            0 | 1 => _ = app.put(T, whole).ok(),
            2 => _ = app.put("u", json!({"timelines": [whole]})).ok(),
            3 => app.delete(T).no_content(),
            4 | 5 => _ = app.put(&format!("{T}/entries/{id}"), one).ok(),
            6 => app.delete(&format!("{T}/entries/{id}")).no_content(),
            _ => {
                let action = ["pause", "resume", &format!("entries/{id}/shift")]
                    [usize::from(choice % 3)]
                .to_owned();
                let path = format!("{T}/{action}");
                let reply = post(given.len(), &path);
                given.extend((reply.status == 200).then_some((path, reply.text)));
            }
        }
    }
    assert!(given.len() > 20 && app.servers.count("earlier_entries") > 20);
    for (key, (path, reply)) in given.iter().enumerate() {
        assert_eq!(&post(key, path).text, reply, "{path}, key {key}");
    }
}

#[test]
fn chunks_last_as_long_as_anything_needs_them() {
    let app = App::start();
    let write =
        |seed| app.put("u/context", json!({"timeZone": "UTC", "metadata": noise(seed, 3000)})).ok();
    let [_, old] = [1, 2].map(write);
    app.put(T, large_entries(1)).ok();
    app.header("idempotency-key", "k").post(&format!("{T}/pause"), "").ok();
    app.delete(T).no_content();
    let ago = "- 91 * 86400000::bigint";
    app.servers.sql(&format!(
        "UPDATE history SET created_ms = created_ms {ago}; UPDATE chunks SET used_ms = used_ms {ago};
         UPDATE earlier_entries SET created_ms = created_ms {ago}"
    ));
    let new = write(3);

    let _clearing = app.servers.instance(&[]);
    eventually("they are cleared", || app.servers.count("earlier_entries") == 0);
    assert_eq!(app.servers.count("chunks"), 2);
    let items = app.all("u/history?limit=9");
    assert_eq!((items.len(), &items[0]["before"], &items[0]["after"]), (1, &old, &new));
}

#[test]
fn a_whole_user_is_refused_before_any_of_it_is_written() {
    let app = App::start();
    app.put(T, large_entries(1)).ok();
    app.servers.sql(
        "CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''written''; END';
         CREATE TRIGGER fail BEFORE INSERT OR UPDATE OR DELETE ON timelines EXECUTE FUNCTION fail()",
    );
    let ending_with = |last: Value| json!({"timelines": [{"refType": "new"}, last]});
    app.put("u", ending_with(json!({"refType": "new"}))).invalid("timelines[1].refType", "twice");
    app.put("u", ending_with(json!({"refType": "b", "entries": [{"at": "soon"}]})))
        .invalid("timelines[1].entries[0].at", "soon");
    let only_if_new = app.header("if-none-match", "*");
    assert_eq!([only_if_new.put("u", "{}").status, only_if_new.delete("u").status], [412; 2]);

    // The body is within its limit, but GET gives each entry more fields.
    let entries = vec![json!({"at": "2027-03-01", "data": {"text": "x".repeat(8000)}}); 1380];
    let timelines = ["a", "b", "c"].map(|name| json!({"refType": name, "entries": entries}));
    app.put("u", json!({"timelines": timelines})).invalid("timelines", "32 MiB");
}
