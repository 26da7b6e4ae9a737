//! One attempt at a delivery: a signed POST, and as much of the answer as is worth keeping.

use std::{
    error::Error as _,
    net::SocketAddr,
    sync::{Arc, OnceLock},
    time::Duration,
};

use reqwest::{
    Client, Response,
    dns::{Addrs, Resolve, Resolving},
    header,
};
use tokio::time::timeout;

use crate::{
    coalesce::Coalescer,
    domain::{
        AllowedHosts, Endpoint, Instant,
        delivery::attempt::{Answer, retry_after},
    },
};

const ANSWER_TIMEOUT: Duration = Duration::from_secs(15);
/// The status has decided by then, so a slow body is not waited for.
const BODY_TIMEOUT: Duration = Duration::from_millis(500);
const MAX_REPLY_BYTES: usize = 1024;

/// Made on first use, since loading the system's certificates takes time.
fn client() -> Result<&'static Client, Answer> {
    static CLIENT: OnceLock<reqwest::Result<Client>> = OnceLock::new();
    let client = CLIENT.get_or_init(|| {
        Client::builder()
            .user_agent(concat!("TimeMachine/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .no_proxy()
            .dns_resolver(OneLookupForEachHost::default())
            // Shorter than receivers' own, so that none closes a connection just as it is used again.
            .pool_idle_timeout(Duration::from_millis(1500))
            .build()
    });
    client.as_ref().map_err(|error| Answer::none(format!("no HTTP client could be made: {error}")))
}

pub async fn post(endpoint: &Endpoint, hosts: &AllowedHosts, id: &str, body: String) -> Answer {
    let sent = async {
        hosts.check(&endpoint.url).map_err(|invalid| Answer::none(invalid.message))?;
        let now = Instant::now();
        let request = client()?
            .post(endpoint.url.clone())
            .header(header::CONTENT_TYPE, "application/json")
            .header("webhook-id", id)
            .header("webhook-timestamp", now.ms() / 1000)
            .header("webhook-signature", endpoint.private.secrets.sign(id, now, &body));
        let response = timeout(ANSWER_TIMEOUT, request.body(body).send()).await;
        response
            .map_err(|_| Answer::none("the receiver did not answer within 15 seconds"))?
            .map_err(|error| {
                // The error itself has the URL, which may hold a secret.
                let cause = std::iter::successors(error.source(), |cause| (*cause).source()).last();
                let cause = cause.map(ToString::to_string).unwrap_or_default();
                Answer::none(format!("the receiver could not be reached: {cause}"))
            })
    };
    match sent.await {
        Ok(response) => read_answer(response).await,
        Err(answer) => answer,
    }
}

async fn read_answer(mut response: Response) -> Answer {
    // Read after a success too, so that the connection can be used again.
    let mut reply = Vec::new();
    let read = async {
        while reply.len() < MAX_REPLY_BYTES
            && let Ok(Some(chunk)) = response.chunk().await
        {
            reply.extend(chunk.iter().take(MAX_REPLY_BYTES - reply.len()));
        }
    };
    let _ = timeout(BODY_TIMEOUT, read).await;
    let status = response.status();
    if status.is_success() {
        return Answer { status: Some(status.as_u16()), ..Answer::default() };
    }
    let hint = if status.is_redirection() { ", and redirects are not followed" } else { "" };
    let reply = String::from_utf8_lossy(&reply).replace(char::is_control, " ").trim().to_owned();
    let wait = response.headers().get(header::RETRY_AFTER).and_then(|value| value.to_str().ok());
    Answer {
        status: Some(status.as_u16()),
        error: Some(format!("the receiver answered {}{hint}", status.as_u16())),
        reply: (!reply.is_empty()).then_some(reply),
        retry_after: wait.and_then(|header| retry_after(header, Instant::now())),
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
