//! One attempt at a delivery: a signed POST, and as much of the answer as is worth keeping.

use std::{
    cell::Cell,
    error::Error as _,
    net::SocketAddr,
    sync::{Arc, OnceLock},
    time::Duration,
};

use bytes::Bytes;
use reqwest::{
    Client, Proxy, Response,
    dns::{Addrs, Resolve, Resolving},
    header::{self, HeaderValue},
};
use tokio::time::timeout;
use tower::util::MapResponseLayer;

use crate::{
    coalesce::Coalescer,
    config::ServerUrl,
    domain::{
        AllowedHosts, Endpoint, Instant,
        delivery::{
            attempt::{Answer, retry_after},
            headers::{Headers, MAX_VALUE_BYTES},
        },
    },
    trust::Authorities,
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const ANSWER_TIMEOUT: Duration = Duration::from_secs(15);
/// The status has decided by then, so a slow body is not waited for.
const BODY_TIMEOUT: Duration = Duration::from_millis(500);
const MAX_REPLY_BYTES: usize = 1024;

tokio::task_local! {
    /// Whether the call in progress has made a new connection, which reqwest does not say.
    static HAS_CONNECTED: Cell<bool>;
}

pub struct Http {
    hosts: AllowedHosts,
    proxy: Option<Proxy>,
    trusted: Authorities,
    lookups: Arc<OneLookupForEachHost>,
    /// Each is made on first use, since loading the system's certificates takes time.
    keeping_connections: OnceLock<reqwest::Result<Client>>,
    always_connecting: OnceLock<reqwest::Result<Client>>,
}

impl Http {
    /// A refusal does not repeat `proxy`, which may hold a password.
    pub fn new(
        hosts: AllowedHosts,
        proxy: Option<&str>,
        trusted: Authorities,
    ) -> anyhow::Result<Self> {
        let example = "http://user:password@proxy:3128, or https://";
        let form = ServerUrl { setting: "TIMEMACHINE_WEBHOOK_PROXY", example };
        let read = |text: &str| {
            let url = Some(form.parse(text)?).filter(|it| matches!(it.scheme(), "http" | "https"));
            url.and_then(|url| Proxy::all(url).ok()).ok_or_else(|| form.refusal())
        };
        Ok(Self {
            hosts,
            proxy: proxy.map(read).transpose()?,
            trusted,
            lookups: Arc::default(),
            keeping_connections: OnceLock::new(),
            always_connecting: OnceLock::new(),
        })
    }

    pub async fn post(&self, endpoint: &Endpoint, id: &str, body: String) -> Answer {
        match timeout(ANSWER_TIMEOUT, self.call(endpoint, id, body)).await {
            Ok(Ok(response)) => {
                let mut answer = read_answer(response, &endpoint.private.headers).await;
                if self.proxy.is_some() && endpoint.url.scheme() == "http" {
                    // With no tunnel, the proxy's own refusals look just like the receiver's.
                    answer.error = answer.error.map(|error| format!("the proxy or {error}"));
                }
                answer
            }
            Ok(Err(answer)) => answer,
            Err(_) => Answer::unreachable("the receiver did not answer within 15 seconds"),
        }
    }

    async fn call(&self, endpoint: &Endpoint, id: &str, body: String) -> Result<Response, Answer> {
        self.hosts.check(&endpoint.url).map_err(|invalid| Answer::unreachable(invalid.message))?;
        let now = Instant::now();
        let (signature, body) = (endpoint.private.secrets.sign(id, now, &body), Bytes::from(body));
        let send = |client: &Client| {
            let mut request = client
                .post(endpoint.url.clone())
                .header(header::CONTENT_TYPE, HeaderValue::from_static("application/json"))
                .header("webhook-id", id)
                .header("webhook-timestamp", now.ms() / 1000)
                .header("webhook-signature", &signature);
            for (name, value) in endpoint.private.headers.iter() {
                request = request.header(name, value);
            }
            request.body(body.clone()).send()
        };
        let client = self.client(&self.keeping_connections, usize::MAX)?;
        let first = async { (send(client).await, HAS_CONNECTED.with(Cell::get)) };
        let (mut response, has_connected) = HAS_CONNECTED.scope(Cell::new(false), first).await;
        if response.as_ref().is_err_and(|error| !error.is_connect()) && !has_connected {
            // The receiver may have closed an idle connection just as it was used, and others with it.
            response = Box::pin(send(self.client(&self.always_connecting, 0)?)).await;
        }
        response.map_err(|error| self.explain(&error))
    }

    fn client<'a>(
        &self,
        made: &'a OnceLock<reqwest::Result<Client>>,
        idle_connections: usize,
    ) -> Result<&'a Client, Answer> {
        let client = made.get_or_init(|| {
            let builder = self
                .trusted
                .http_client()
                .redirect(reqwest::redirect::Policy::none())
                .retry(reqwest::retry::never())
                .no_proxy()
                .dns_resolver(self.lookups.clone())
                .connect_timeout(CONNECT_TIMEOUT)
                .connector_layer(MapResponseLayer::new(|connection| {
                    let _ = HAS_CONNECTED.try_with(|it| it.set(true));
                    connection
                }))
                .pool_max_idle_per_host(idle_connections)
                // Shorter than most receivers' own, so that few close a connection just as it is used again.
                .pool_idle_timeout(Duration::from_millis(1500));
            self.proxy.iter().cloned().fold(builder, reqwest::ClientBuilder::proxy).build()
        });
        let failure = |error| Answer::unreachable(format!("no HTTP client could be made: {error}"));
        client.as_ref().map_err(failure)
    }

    fn explain(&self, error: &reqwest::Error) -> Answer {
        // The error itself has the URL, which may hold a secret.
        let cause = std::iter::successors(error.source(), |cause| (*cause).source()).last();
        let cause = match cause {
            _ if error.is_connect() && error.is_timeout() => {
                "no connection within 5 seconds".into()
            }
            cause => cause.map(ToString::to_string).unwrap_or_default(),
        };
        let way = if self.proxy.is_some() { " through the proxy" } else { "" };
        Answer::unreachable(format!("the receiver could not be reached{way}: {cause}"))
    }
}

async fn read_answer(mut response: Response, headers: &Headers) -> Answer {
    // More than is kept, so that a header's value which begins in that part is found whole.
    const READ_BYTES: usize = MAX_REPLY_BYTES + MAX_VALUE_BYTES;
    // Read after a success too, so that the connection can be used again.
    let mut reply = Vec::new();
    let read = async {
        while reply.len() < READ_BYTES
            && let Ok(Some(chunk)) = response.chunk().await
        {
            reply.extend(chunk.iter().take(READ_BYTES - reply.len()));
        }
    };
    let _ = timeout(BODY_TIMEOUT, read).await;
    let answer = Answer::with_status(response.status().as_u16());
    if answer.error.is_none() {
        return answer;
    }
    let reply = headers.hide_in(String::from_utf8_lossy(&reply).into_owned());
    let reply = reply[..reply.floor_char_boundary(MAX_REPLY_BYTES)].replace(char::is_control, " ");
    let wait = response.headers().get(header::RETRY_AFTER).and_then(|value| value.to_str().ok());
    Answer {
        reply: Some(reply.trim().to_owned()).filter(|it| !it.is_empty()),
        retry_after: wait.and_then(|header| retry_after(header, Instant::now())),
        ..answer
    }
}

/// A lookup blocks a thread, and requests need those too. So a slow name server gets one at a time.
#[derive(Default)]
struct OneLookupForEachHost(Arc<Coalescer<Result<Vec<SocketAddr>, String>>>);

impl Resolve for OneLookupForEachHost {
    fn resolve(&self, name: reqwest::dns::Name) -> Resolving {
        let lookups = self.0.clone();
        Box::pin(async move {
            let lookup = async {
                let found = tokio::net::lookup_host((name.as_str(), 0)).await;
                found.map(Iterator::collect).map_err(|error| error.to_string())
            };
            Ok(Box::new(lookups.share(name.as_str(), lookup).await?.into_iter()) as Addrs)
        })
    }
}
