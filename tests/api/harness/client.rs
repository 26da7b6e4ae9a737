//! An HTTP client that reads like the API's documentation.

use std::{
    fmt::Display,
    io::{Read, Write},
    net::TcpStream,
    time::Duration,
};

use serde_json::Value;
use ureq::http::{HeaderMap, Request, Response};

#[derive(Clone)]
pub struct Client {
    agent: ureq::Agent,
    pub address: String,
    headers: Vec<(String, String)>,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

/// A request that takes this long has hung.
const HANG: Duration = Duration::from_mins(1);

impl Client {
    pub fn new(address: &str) -> Self {
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        let config = config.max_idle_connections(64).max_idle_connections_per_host(64);
        let agent = config.timeout_global(Some(HANG)).build().into();
        Self { agent, address: address.to_owned(), headers: Vec::new() }
    }

    /// A client that adds this header to its requests.
    pub fn header(&self, name: &str, value: impl Display) -> Self {
        let mut client = self.clone();
        client.headers.push((name.to_owned(), value.to_string()));
        client
    }

    pub fn bearer(&self, credential: &str) -> Self {
        self.header("authorization", format!("Bearer {credential}"))
    }

    pub fn uncached(&self) -> Self {
        self.header("cache-control", "no-cache")
    }

    /// A path that does not start with a slash is under `/v1/users/`.
    pub fn open(
        &self,
        method: &str,
        path: &str,
        body: &[u8],
    ) -> Result<Response<ureq::Body>, ureq::Error> {
        let prefix = if path.starts_with('/') { "" } else { "/v1/users/" };
        let mut request =
            Request::builder().method(method).uri(format!("http://{}{prefix}{path}", self.address));
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        match method {
            "PUT" | "PATCH" | "POST" => self.agent.run(request.body(body)?),
            _ => self.agent.run(request.body(())?),
        }
    }

    pub fn try_send(&self, method: &str, path: &str, body: &[u8]) -> Result<Reply, ureq::Error> {
        let (head, body) = self.open(method, path, body)?.into_parts();
        let mut text = String::new();
        body.into_reader().read_to_string(&mut text)?;
        Ok(Reply { status: head.status.as_u16(), headers: head.headers, text })
    }

    pub fn send(&self, method: &str, path: &str, body: impl Display) -> Reply {
        self.try_send(method, path, body.to_string().as_bytes()).unwrap()
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, "")
    }

    pub fn put(&self, path: &str, body: impl Display) -> Reply {
        self.send("PUT", path, body)
    }

    pub fn patch(&self, path: &str, body: impl Display) -> Reply {
        self.send("PATCH", path, body)
    }

    pub fn post(&self, path: &str, body: impl Display) -> Reply {
        self.send("POST", path, body)
    }

    pub fn delete(&self, path: &str) -> Reply {
        self.send("DELETE", path, "")
    }

    /// Every item of a list, through as many pages as it takes. `path` has a query already.
    pub fn all(&self, path: &str) -> Vec<Value> {
        let (mut items, mut cursor) = (Vec::new(), String::new());
        loop {
            let page = self.get(&format!("{path}&cursor={cursor}")).ok();
            items.extend(page["items"].as_array().unwrap().iter().cloned());
            let Some(next) = page["nextCursor"].as_str() else { return items };
            next.clone_into(&mut cursor);
        }
    }

    /// Sends a request on a connection of its own, and reads nothing. `path` is under `/v1/users/`.
    pub fn begin(&self, method: &str, path: &str, body: &str) -> TcpStream {
        let length =
            (!body.is_empty()).then(|| ("content-length".to_owned(), body.len().to_string()));
        let headers =
            self.headers.iter().chain(&length).map(|(name, value)| format!("{name}: {value}\r\n"));
        let headers: String = headers.collect();
        self.raw(&format!(
            "{method} /v1/users/{path} HTTP/1.1\r\nHost: localhost\r\n{headers}\r\n{body}"
        ))
    }

    /// Opens a connection and sends these very bytes.
    pub fn raw(&self, request: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(HANG)).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        stream
    }
}

impl Reply {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }

    #[track_caller]
    pub fn ok(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.text);
        self.json()
    }

    #[track_caller]
    pub fn no_content(&self) {
        assert_eq!((self.status, self.text.as_str()), (204, ""));
    }

    /// Asserts a problem with this status and code, whose detail holds `words`.
    #[track_caller]
    pub fn problem(&self, status: u16, code: &str, words: &str) {
        assert_eq!(self.status, status, "{}", self.text);
        assert_eq!(self.header("content-type"), "application/problem+json");
        let problem = self.json();
        assert_eq!(
            (&problem["status"], &problem["code"]),
            (&status.into(), &code.into()),
            "{problem}"
        );
        assert!(problem["detail"].as_str().unwrap().contains(words), "no {words:?} in {problem}");
    }

    #[track_caller]
    pub fn invalid(&self, field: &str, words: &str) {
        self.problem(422, "invalid_value", words);
        assert_eq!(self.json()["field"].as_str().unwrap_or_default(), field, "{}", self.text);
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    pub fn source(&self) -> &str {
        self.header("cache-status")
    }

    /// One field of each item of a page.
    #[track_caller]
    pub fn each(&self, field: &str) -> Vec<String> {
        let page = self.ok();
        page["items"]
            .as_array()
            .unwrap()
            .iter()
            .map(|item| item[field].as_str().unwrap().to_owned())
            .collect()
    }
}
