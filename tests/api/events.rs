//! Event streams, and the console's files.

use std::{
    io::{BufRead, BufReader, Lines},
    iter,
};

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::{
    clock::freeze,
    harness::{App, Client, Link, Servers, Towards, eventually},
    jwt::{SECRET, hs256, in_seconds},
};

/// Longer than any test waits, so that an event which comes did not come by heartbeat.
const NO_HEARTBEAT: (&str, &str) = ("TIMEMACHINE_HEARTBEAT_SECONDS", "3600");

struct Events(Lines<BufReader<ureq::BodyReader<'static>>>);

impl Events {
    fn open(client: &Client, user: &str) -> Self {
        let response = client.open("GET", &format!("{user}/events"), b"").unwrap();
        assert_eq!(response.headers()["content-type"], "text/event-stream");
        Self(BufReader::new(response.into_body().into_reader()).lines())
    }

    /// `None` when the stream has ended in good order.
    fn read(&mut self) -> Option<(String, Value)> {
        let mut field = |name: &str| {
            self.0.find_map(|line| line.unwrap().strip_prefix(name).map(str::to_owned))
        };
        Some((field("event: ")?, serde_json::from_str(&field("data: ")?).unwrap()))
    }

    #[track_caller]
    fn expect(&mut self, name: &str) -> Value {
        let event = self.read().unwrap();
        assert_eq!(event.0, name, "{event:?}");
        event.1
    }
}

#[test]
fn changes_on_one_instance_reach_streams_on_another() {
    let app = App::with(&[NO_HEARTBEAT]);
    let other = app.servers.instance(&[]);
    let mut streams = [Events::open(&app, "u"), Events::open(&app, "u")];
    let mut expect = |name: &str| {
        streams[0].expect(name);
        streams[1].expect(name)
    };
    assert_eq!(expect("now")["offsetMs"], 0);

    freeze(&other, "someone-else", "2030-01-01");
    freeze(&other, "u", "2027-03-01");
    assert_eq!(expect("now")["now"], "2027-03-01T00:00:00.000Z");
    other.put("u/context", json!({"timeZone": "Asia/Seoul"})).ok();
    assert_eq!(expect("now")["local"], "2027-03-01T09:00:00.000+09:00");

    let version =
        &other.put("u/timelines/t/entries/e", json!({"at": "2027-03-01"})).ok()["version"];
    assert_eq!(expect("timeline"), json!({"refType": "t", "version": version}));
    other.delete("u/timelines/t").no_content();
    assert_eq!(expect("timeline"), json!({"refType": "t", "version": 0}));

    other.patch("u/offset", json!({"expiry": {"maxSeconds": 2}})).ok();
    assert_eq!(expect("now")["rate"], 0);
    assert_eq!(expect("now")["offsetMs"], 0, "the clock expired");

    assert_eq!(app.metric("event_streams"), 2);
    drop(streams);
    eventually("closed streams are let go", || app.metric("event_streams") == 0);
}

#[test]
fn a_stream_says_when_the_day_rolls_over() {
    let app = App::with(&[NO_HEARTBEAT]);
    app.put("u/context", json!({"timeZone": "Asia/Seoul", "dayStart": "04:00"})).ok();
    freeze(&app, "u", "2027-03-02 03:00");
    let mut events = Events::open(&app, "u");
    assert_eq!(events.expect("now")["date"], "2027-03-01");

    app.patch("u/offset", json!({"rate": 1800})).ok();
    let mut dates = iter::repeat_with(|| events.expect("now")["date"].clone());
    assert_eq!(dates.find(|date| date != "2027-03-01").unwrap(), "2027-03-02");
}

#[test]
fn a_stream_catches_up_after_a_lost_notice_or_an_outage() {
    let mut servers = Servers::start();
    let (writer, listener) =
        (servers.node(&[]), servers.node(&[("TIMEMACHINE_HEARTBEAT_SECONDS", "1")]));
    let mut events = Events::open(&listener, "u");
    events.expect("now");

    writer.postgres.hold(Towards::Server, "pg_notify");
    freeze(&writer, "u", "2027-03-01");
    writer.postgres.await_held();
    assert_eq!(events.expect("now")["date"], "2027-03-01");
    writer.postgres.release();

    servers.redis.stop();
    freeze(&writer, "u", "2027-03-02");
    assert_eq!(events.expect("now")["date"], "2027-03-02");

    listener.postgres.set(Link::Cut);
    freeze(&writer, "u", "2027-03-03");
    listener.postgres.set(Link::Open);
    assert_eq!(events.expect("now")["date"], "2027-03-03");
}

#[test]
fn a_stream_ends_with_its_token_and_at_shutdown() {
    let mut app = App::with(&[("TIMEMACHINE_JWT_SECRET", SECRET), NO_HEARTBEAT]);
    let open = |seconds| {
        Events::open(
            &app.bearer(&hs256(json!({"sub": "u", "exp": in_seconds(seconds)}), SECRET)),
            "u",
        )
    };
    let (mut brief, mut lasting) = (open(3), open(3600));
    assert_eq!(iter::from_fn(|| brief.read()).count(), 1);

    lasting.expect("now");
    assert!(app.instance.stop(Signal::SIGTERM).success());
    assert!(lasting.read().is_none());
    assert!(!app.log().contains("still open"));
}

#[test]
fn the_console_is_served_under_a_strict_policy() {
    let app = App::start();
    let page = app.get("/");
    assert!(
        page.header("content-type").starts_with("text/html") && page.text.contains("TimeMachine")
    );
    assert!(
        page.header("content-security-policy")
            .starts_with("default-src 'none'; script-src 'self';")
    );
    app.get("/console/missing.js").problem(404, "route_not_found", "no such file");
}

#[test]
fn a_proxy_that_compresses_is_told_to_leave_the_stream_alone() {
    let app = App::start();
    let stream = app.open("GET", "u/events", b"").unwrap();
    assert_eq!(stream.headers()["cache-control"], "private, no-cache, no-transform");
}
