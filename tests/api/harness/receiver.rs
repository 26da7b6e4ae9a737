//! A receiver of webhooks on loopback, which records each call and answers as its test says.

use std::{
    collections::HashMap,
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
};

use serde_json::{Value, json};

use super::{Client, eventually};

#[derive(Clone, Debug)]
pub struct Call {
    pub headers: HashMap<String, String>,
    pub body: Value,
    pub arrived: jiff::Timestamp,
}

impl Call {
    pub fn id(&self) -> &str {
        &self.headers["webhook-id"]
    }

    /// A text field of the body's `data`.
    pub fn field(&self, name: &str) -> &str {
        self.body["data"][name].as_str().unwrap()
    }
}

pub struct Answer {
    pub status: u16,
    /// Whole lines, each with its line break.
    pub headers: String,
    pub body: String,
}

impl From<u16> for Answer {
    fn from(status: u16) -> Self {
        Self { status, headers: String::new(), body: String::new() }
    }
}

pub struct Receiver {
    pub url: String,
    calls: Arc<Mutex<Vec<Call>>>,
}

impl Receiver {
    pub fn start<A: Into<Answer>>(answer: impl Fn(&Call) -> A + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/hook", listener.local_addr().unwrap());
        let (calls, answer) = (Arc::new(Mutex::new(Vec::new())), Arc::new(answer));
        let recorded = calls.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (calls, answer) = (recorded.clone(), answer.clone());
                thread::spawn(move || {
                    let mut reader = BufReader::new(&stream);
                    while let Some(call) = read_call(&mut reader) {
                        calls.lock().unwrap().push(call.clone());
                        let Answer { status, headers, body } = answer(&call).into();
                        let reply = format!(
                            "HTTP/1.1 {status} \r\n{headers}Content-Length: {}\r\n\r\n{body}",
                            body.len()
                        );
                        let _ = (&stream).write_all(reply.as_bytes());
                    }
                });
            }
        });
        Self { url, calls }
    }

    pub fn accepting() -> Self {
        Self::start(|_| 200)
    }

    /// Stores a webhook that points here, with `fields` besides.
    pub fn subscribe(self, client: &Client, name: &str, mut fields: Value) -> Self {
        fields["url"] = json!(self.url);
        client.put(&format!("/v1/webhooks/{name}"), fields).ok();
        self
    }

    pub fn calls(&self) -> Vec<Call> {
        self.calls.lock().unwrap().clone()
    }

    /// The entry id of each call so far.
    pub fn entries(&self) -> Vec<String> {
        self.calls().iter().map(|call| call.field("id").to_owned()).collect()
    }

    #[track_caller]
    pub fn await_calls(&self, count: usize) -> Vec<Call> {
        eventually("the calls arrive", || self.calls.lock().unwrap().len() >= count);
        self.calls()
    }
}

pub fn read_call(reader: &mut BufReader<&TcpStream>) -> Option<Call> {
    let lines = reader.lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let header = |line: String| {
        line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()))
    };
    let headers: HashMap<_, _> = lines.filter_map(header).collect();
    let mut body = vec![0; headers.get("content-length")?.parse().ok()?];
    reader.read_exact(&mut body).ok()?;
    Some(Call {
        headers,
        body: serde_json::from_slice(&body).ok()?,
        arrived: jiff::Timestamp::now(),
    })
}
