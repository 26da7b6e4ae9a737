//! Memory for bodies, for building replies and for sending them.

use std::{io::Read, thread, time::Duration};

use serde_json::{Value, json};

use super::{ACCESS, KEY, assert_past_share, large_entries, noise, status, token, unfinished};
use crate::{
    clock::freeze,
    harness::{App, Receiver, concurrently, eventually},
};

const MIB: usize = 1024 * 1024;

fn largest_timeline() -> Value {
    let entry = json!({"at": "2021-03-01", "data": {"text": "x".repeat(8000)}});
    json!({"startDate": "2020-01-01", "entries": vec![entry; 2000]})
}

#[test]
fn with_no_memory_left_a_caller_is_refused_all_large_work_and_nobody_else_is() {
    let app = App::with(&ACCESS);
    let (user, backend) = (token(&app, "u"), app.bearer(KEY));
    freeze(&backend, "u", "2027-03-02");
    let _receiver = Receiver::accepting().subscribe(&backend, "app", json!({}));
    backend.put("u/timelines/t", large_entries(8)).ok();
    backend.patch("u/timelines/t", json!({"metadata": noise(0, 5000)})).ok();
    backend.put("u/timelines/largest", largest_timeline()).ok();
    let series = json!({"at": "2027-03-03", "rrule": "FREQ=MINUTELY", "data": noise(0, 1000)});
    backend.put("u/timelines/series/entries/e", series).ok();
    let schedule = json!([{"id": "daily", "everyDays": 1}]);
    backend.put("u/timelines/plan", json!({"startDate": "2027-04-01", "schedule": schedule})).ok();

    // Two fill the share, and the third has the large turn for a body.
    let bodies = [(); 3].map(|()| unfinished(&user, "u/timelines/other", 16 * MIB));
    // The lock's holder does not wait for those, since they could be waiting for the lock.
    user.post("u/timelines/t/resume", "").ok();
    let history = backend.get("u/history").ok();
    let mut unread = user.begin("GET", "u/timelines/largest", "");
    assert_eq!(status(&mut unread), 200);
    let large = [
        ("GET", "u", String::new()),
        ("GET", "u/history", String::new()),
        ("GET", "u/timelines/t", String::new()),
        ("GET", "u/timelines/series/entries?limit=1000", String::new()),
        ("GET", "u/timelines/plan/entries?limit=1000", String::new()),
        ("GET", "u/timelines/plan/calendar.ics", String::new()),
        ("PUT", "u/timelines/new", large_entries(8).to_string()),
        ("PUT", "u/timelines/new/calendar.ics", ";A=b".repeat(1000)),
        ("POST", "u/timelines/t/pause", String::new()),
    ];
    for refusal in concurrently(large.len(), |it| user.send(large[it].0, large[it].1, &large[it].2))
    {
        assert_past_share(&refusal, "at a time for one caller");
    }
    assert_past_share(&user.post("u/offset/advance", json!({"by": "P3D"})), "32 MiB");
    assert_eq!(backend.get("u/history").ok(), history, "a refused write changes nothing");

    user.get("u/timelines/series/entries?limit=1").ok();
    user.put("u/timelines/t/entries/small", json!({"at": "2027-03-01"})).ok();
    token(&app, "v").put("v/timelines/t", large_entries(8)).ok();
    backend.get("u/timelines/t").ok();
    drop((bodies, unread));
    assert_eq!(user.post("u/offset/advance", json!({"by": "P3D"})).ok()["deliveries"], 2881);
}

#[test]
fn a_reply_is_charged_until_its_last_byte_which_has_a_deadline() {
    let app = App::with(&ACCESS);
    let user = token(&app, "u");
    user.put("u/timelines/t", largest_timeline()).ok();
    let ask = |method, path| {
        let mut stream = user.begin(method, path, "");
        (status(&mut stream), stream)
    };
    let (read, write) = (("GET", "u/timelines/t"), ("POST", "u/timelines/t/pause"));
    // Two fill the share, and the third has the large turn.
    let unread = [write, read, write, read].map(|(method, path)| ask(method, path));
    assert_eq!(unread.each_ref().map(|it| it.0), [200, 200, 200, 429]);
    assert_eq!(app.bearer(KEY).get("u/timelines/t").status, 200);
    drop(unread);
    eventually("the share is free again", || ask(read.0, read.1).0 == 200);

    let impatient = app.servers.instance(&[("TIMEMACHINE_CLIENT_TIMEOUT_SECONDS", "1")]);
    let (mut slow, mut buffer) = (impatient.begin("GET", "u/timelines/t", ""), vec![0; 256 * 1024]);
    let mut received = 0;
    // Never idle for as long as the time-out, and far too slow to finish within it.
    while let Ok(length @ 1..) = slow.read(&mut buffer) {
        received += length;
        thread::sleep(Duration::from_millis(100));
    }
    assert!((1..16_000_000).contains(&received), "{received}");
}

#[test]
fn the_events_of_one_uid_have_a_limit_together() {
    let app = App::start();
    let import = |events: usize| {
        let parameters = ";A=b".repeat(100_000);
        let event = |n| {
            format!(
                "BEGIN:VEVENT\nUID:one\nSEQUENCE:{n}\nDTSTART:20270301\nSUMMARY{parameters}:x\nEND:VEVENT\n"
            )
        };
        let events = (0..events).map(event).collect::<Vec<_>>().concat();
        app.put("u/timelines/t/calendar.ics", format!("BEGIN:VCALENDAR\n{events}END:VCALENDAR\n"))
    };
    assert_eq!(import(2).ok()["entries"][0]["title"], "x");
    import(3).invalid("", "250,000 values and parameters");
}
