//! Each caller's share of an instance, and what a write may leave in Postgres. `bench/callers.py` has the
//! same at full size, with times.

mod memory;
mod postgres;
mod requests;
mod storage;

use std::{io::Read, net::TcpStream};

use serde_json::{Value, json};

use crate::{
    harness::{Client, Reply},
    jwt::{SECRET, hs256},
};

const KEY: &str = "backend-secret-0123456789";
const ACCESS: [(&str, &str); 2] = [
    ("TIMEMACHINE_API_KEYS", "backend:admin:backend-secret-0123456789"),
    ("TIMEMACHINE_JWT_SECRET", SECRET),
];

fn token(service: &Client, user: &str) -> Client {
    service.bearer(&hs256(json!({"sub": user, "scope": "time:write time:travel"}), SECRET))
}

/// Of the reply that comes next.
fn status(stream: &mut TcpStream) -> u16 {
    let mut line = [0; "HTTP/1.1 200".len()];
    stream.read_exact(&mut line).unwrap();
    str::from_utf8(&line["HTTP/1.1 ".len()..]).unwrap().parse().unwrap()
}

/// A PUT that has been let in, and whose body of `length` never comes.
fn unfinished(caller: &Client, path: &str, length: usize) -> TcpStream {
    let caller = caller.header("content-length", length).header("expect", "100-continue");
    let mut stream = caller.begin("PUT", path, "");
    assert_eq!(status(&mut stream), 100);
    stream
}

#[track_caller]
fn assert_past_share(reply: &Reply, limit: &str) {
    reply.problem(429, "rate_limited", limit);
    assert_eq!(reply.header("retry-after"), "1");
}

/// Text that Postgres cannot compress.
fn noise(seed: u64, length: usize) -> Value {
    let mut random = fastrand::Rng::with_seed(seed);
    json!({"text": std::iter::repeat_with(|| random.alphanumeric()).take(length).collect::<String>()})
}

fn large_entries(count: u64) -> Value {
    let entry = |n| json!({"id": format!("e{n}"), "at": "2027-03-01", "data": noise(n, 8000)});
    json!({"startDate": "2020-01-01", "entries": (0..count).map(entry).collect::<Vec<_>>()})
}
