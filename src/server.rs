//! Wiring, connections and shutdown.

use std::{convert::Infallible, io, net::SocketAddr, pin::pin, sync::Arc, time::Duration};

use anyhow::Context;
use axum::{extract::Request, response::Response};
use hyper::{body::Incoming, server::conn::http1};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    io::AsyncReadExt,
    net::{TcpListener, TcpSocket, TcpStream},
    signal::unix::{SignalKind, signal},
    sync::Semaphore,
    time::{sleep, timeout},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tower::Service;

use crate::{
    api::{self, Access, StreamLimits},
    config::{Database, RedisServers, Settings},
    metrics::Metrics,
    store::{Store, Workers},
};

/// Inside the 10 seconds that Docker allows between SIGTERM and SIGKILL.
const DRAIN: Duration = Duration::from_secs(8);
const MAX_HEAD_BYTES: usize = 32 * 1024;

/// A server that has checked its settings and bound its port, so that both fail before anything slow starts.
pub struct Server {
    listener: TcpListener,
    settings: Settings,
    access: Access,
    streams: StreamLimits,
    workers: Workers,
    stopping: CancellationToken,
}

/// A server whose store is open, ready to serve.
pub struct OpenServer {
    server: Server,
    pub store: Arc<Store>,
    metrics: Arc<Metrics>,
}

impl Server {
    pub async fn bind(settings: Settings) -> anyhow::Result<Self> {
        let address = settings.listen.address;
        let workers = Workers::default();
        let access = Access::new(&settings.access, address, &workers).await?;
        let streams = StreamLimits::new(&settings)?;
        let listener = listen(address).with_context(|| {
            format!("cannot listen on {address}; TIMEMACHINE_LISTEN chooses another address")
        })?;
        // The usual soft limit of 1,024 files would cap connections long before our own limit does.
        rlimit::increase_nofile_limit(u64::from(settings.max_connections) + 1024)?;
        Ok(Self {
            listener,
            settings,
            access,
            streams,
            workers,
            stopping: CancellationToken::new(),
        })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    pub async fn open(
        self,
        database: &Database,
        redis: &RedisServers,
    ) -> anyhow::Result<OpenServer> {
        let metrics = Arc::new(Metrics::new());
        let store = Store::open(database, redis, &self.settings, &metrics, &self.workers).await?;
        cancel_on_signal(&self.stopping)?;
        tracing::info!("listening on http://{}", self.address()?);
        Ok(OpenServer { server: self, store, metrics })
    }
}

impl OpenServer {
    pub fn workers(&self) -> &Workers {
        &self.server.workers
    }

    /// Serves until a signal, and then lets the requests and writes in progress finish.
    pub async fn serve(self) {
        let Self {
            server: Server { listener, settings, access, streams, workers, stopping },
            store,
            metrics,
        } = self;
        // Connections, and the writes that outlive them.
        let tasks = TaskTracker::new();
        let api = api::new(
            store.clone(),
            access,
            streams,
            metrics,
            &settings,
            stopping.clone(),
            tasks.clone(),
        );
        let client_timeout = Duration::from_secs(settings.client_timeout_seconds.into());
        let slots = Arc::new(Semaphore::new(settings.max_connections as usize));

        let accept = async {
            while let Ok(slot) = slots.clone().acquire_owned().await {
                match listener.accept().await {
                    Ok((stream, _)) => {
                        let connection = serve_connection(
                            stream,
                            api.clone(),
                            client_timeout,
                            stopping.child_token(),
                        );
                        tasks.spawn(async move {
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
        };
        stopping.run_until_cancelled(accept).await;
        drop(listener);

        tracing::info!("stopping");
        tasks.close();
        let drain = async {
            tasks.wait().await;
            workers.stop().await;
            store.close().await;
        };
        if timeout(DRAIN, drain).await.is_err() {
            tracing::warn!(open = tasks.len(), "stopped with requests still open");
        }
    }
}

fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(4096)
}

fn cancel_on_signal(stopping: &CancellationToken) -> io::Result<()> {
    for kind in [SignalKind::terminate(), SignalKind::interrupt()] {
        let (mut signal, stopping) = (signal(kind)?, stopping.clone());
        tokio::spawn(async move {
            signal.recv().await;
            stopping.cancel();
        });
    }
    Ok(())
}

/// Serves one client. A broken connection is the client's affair, so it is not logged.
async fn serve_connection(
    mut stream: TcpStream,
    api: impl Service<Request<Incoming>, Response = Response, Error = Infallible> + Clone,
    client_timeout: Duration,
    stopping: CancellationToken,
) {
    let _ = stream.set_nodelay(true);
    // Ends a connection whose client has stopped reading.
    #[cfg(target_os = "linux")]
    let _ = socket2::SockRef::from(&stream).set_tcp_user_timeout(Some(client_timeout));
    {
        let mut connection = pin!(
            http1::Builder::new()
                .timer(TokioTimer::new())
                .header_read_timeout(client_timeout)
                .max_header_size(MAX_HEAD_BYTES)
                .serve_connection(TokioIo::new(&mut stream), TowerToHyperService::new(api))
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
