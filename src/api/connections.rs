//! Accepting connections, and serving HTTP on each.

use std::{convert::Infallible, io, net::SocketAddr, pin::pin, sync::Arc, time::Duration};

use axum::{extract::Request, response::Response};
use hyper::{body::Incoming, server::conn::http1};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    io::AsyncReadExt,
    net::{TcpListener, TcpSocket, TcpStream},
    sync::Semaphore,
    time::{sleep, timeout},
};
use tokio_util::sync::CancellationToken;
use tower::Service;

use super::{app::App, http::deadline::WriteDeadline};

const MAX_HEAD_BYTES: usize = 32 * 1024;

pub fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(4096)
}

/// Serves at most `most` connections at a time, each in one of the app's tasks.
pub async fn accept_forever(
    listener: TcpListener,
    most: usize,
    app: &App,
    api: impl Service<Request<Incoming>, Response = Response, Error = Infallible, Future: Send>
    + Clone
    + Send
    + 'static,
) {
    let slots = Arc::new(Semaphore::new(most));
    while let Ok(slot) = slots.clone().acquire_owned().await {
        match listener.accept().await {
            Ok((stream, _)) => {
                let (api, stopping) = (api.clone(), app.stopping.child_token());
                let connection = serve_connection(stream, api, app.client_timeout, stopping);
                app.tasks.spawn(async move {
                    connection.await;
                    drop(slot);
                });
            }
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

/// Serves one client. A broken connection is the client's affair, so it is not logged.
async fn serve_connection(
    mut stream: TcpStream,
    api: impl Service<Request<Incoming>, Response = Response, Error = Infallible> + Clone,
    client_timeout: Duration,
    stopping: CancellationToken,
) {
    let _ = stream.set_nodelay(true);
    // Ends a connection whose client has gone silent, though all that we wrote fits the kernel's buffer.
    #[cfg(target_os = "linux")]
    let _ = socket2::SockRef::from(&stream).set_tcp_user_timeout(Some(client_timeout));
    {
        let socket = TokioIo::new(WriteDeadline::new(&mut stream, client_timeout));
        let mut connection = pin!(
            http1::Builder::new()
                .timer(TokioTimer::new())
                .header_read_timeout(client_timeout)
                .max_header_size(MAX_HEAD_BYTES)
                .serve_connection(socket, TowerToHyperService::new(api))
        );
        if stopping.run_until_cancelled(connection.as_mut()).await.is_none() {
            connection.as_mut().graceful_shutdown();
            let _ = connection.await;
            return;
        }
    }
    // Closing on an unread body would reset the connection, and the client could lose our refusal.
    let (mut unread, mut nowhere) = (stream.take(64 << 20), tokio::io::sink());
    let _ = timeout(Duration::from_secs(1), tokio::io::copy(&mut unread, &mut nowhere)).await;
}
