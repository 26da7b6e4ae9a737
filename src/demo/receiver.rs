//! A receiver on loopback that prints each delivery, with a webhook for every user that points at it.

use std::{io::Write, net::Ipv4Addr, sync::Arc};

use anyhow::anyhow;
use http_body_util::{BodyExt, Limited};
use hyper::{Request, Response, body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use serde_json::json;
use tokio::net::TcpListener;

use super::user::input;
use crate::{
    domain::delivery::message::MessageSubject,
    supervisor::Supervisor,
    write::{SharedWrite, Writer, webhook},
};

const WEBHOOK: &str = "timemachine-demo";
pub const HOST: Ipv4Addr = Ipv4Addr::LOCALHOST;

pub async fn start(writer: &Writer, supervisor: &Supervisor) -> anyhow::Result<()> {
    let listener = TcpListener::bind((HOST, 0)).await?;
    let settings = input(&json!({"url": format!("http://{}/", listener.local_addr()?)}))?;
    supervisor.start("demo receiver", &Arc::new(listener), async |listener: Arc<TcpListener>| {
        while let Ok((stream, _)) = listener.accept().await {
            tokio::spawn(
                http1::Builder::new().serve_connection(TokioIo::new(stream), service_fn(print)),
            );
        }
    });
    webhook::put(writer, SharedWrite::by("demo"), WEBHOOK.parse()?, settings).await?;
    Ok(())
}

/// For a run without the demo, in which an earlier run's webhook would have nobody to answer it.
pub async fn remove(writer: &Writer) -> anyhow::Result<()> {
    webhook::delete(writer, SharedWrite::by("demo"), &WEBHOOK.parse()?).await?;
    Ok(())
}

async fn print(request: Request<Incoming>) -> anyhow::Result<Response<String>> {
    let body = Limited::new(request.into_body(), 1 << 20)
        .collect()
        .await
        .map_err(|error| anyhow!(error))?;
    let MessageSubject { user_id, ref_type, id, at, day, title, .. } =
        MessageSubject::of(str::from_utf8(&body.to_bytes())?)?;
    let day = day.map(|day| format!("day {day}, ")).unwrap_or_default();
    let line =
        format!("Delivered  {user_id}  {ref_type}/{id}  {day}{at}  {}", title.unwrap_or_default());
    // Standard output may be closed, which is no reason to refuse.
    let _ = writeln!(std::io::stdout(), "{}", line.replace(char::is_control, " ").trim_end());
    Ok(Response::default())
}
