//! Builds the parts, starts every background loop, serves, and stops them all.

use std::{io, net::SocketAddr, sync::Arc, time::Duration};

use anyhow::Context;
use tokio::{
    net::TcpListener,
    signal::unix::{SignalKind, signal},
    time::timeout,
};
use tokio_util::sync::CancellationToken;

use crate::{
    api::{self, Access, Provider},
    config::{Database, RedisServers, Settings, given},
    delivery::{
        abandoned::let_go_forever,
        collector::{
            collect_until,
            long_looks::{LongLooks, look_until},
        },
        gauges::measure_forever,
        sender::{Http, send_until},
        travel_users::follow_setting_forever,
    },
    domain::{AllowedHosts, InField},
    metrics::Metrics,
    shares::Limits,
    store::{
        Store,
        cache::{Loader, outbox::SettledRows, sweep_forever},
        changes::Changes,
        housekeeping::{Retention, clear_forever},
        postgres::{Monitor, migrate_and_read_clock},
        redis::{Address, Redis},
        timeline::index::copy_large_forever,
    },
    supervisor::Supervisor,
    trust::Authorities,
    write::{
        Writer, signals::Signals, template::rollout::roll_out_forever,
        timeline::rezone::rezone_forever,
    },
};

/// Inside the 10 seconds that Docker allows between SIGTERM and SIGKILL.
const DRAIN: Duration = Duration::from_secs(8);

/// A server that has checked its settings and bound its port, so that both fail before anything slow starts.
pub struct Server {
    listener: TcpListener,
    settings: Settings,
    access: Access,
    limits: Limits,
    webhook_hosts: AllowedHosts,
    http: Arc<Http>,
    trusted: Authorities,
}

/// A server whose background loops run, ready to serve.
pub struct OpenServer {
    server: Server,
    pub writer: Arc<Writer>,
    pub supervisor: Supervisor,
    stopping: CancellationToken,
}

impl Server {
    pub async fn bind(settings: Settings) -> anyhow::Result<Self> {
        let address = settings.listen.address;
        let trusted = Authorities::read(settings.ca_file.as_deref())?;
        let access = Access::new(&settings.access, address, &trusted).await?;
        // The soft limit is usually 1,024 files, and the hard one far higher. Webhooks may need thousands more.
        let files = rlimit::increase_nofile_limit(u64::MAX)?;
        let limits = Limits::new(&settings, files.try_into().unwrap_or(usize::MAX))?;
        let webhook_hosts =
            AllowedHosts::new(&settings.webhook_hosts).in_field("TIMEMACHINE_WEBHOOK_HOSTS")?;
        let proxy = given(settings.webhook_proxy.as_ref());
        let http = Http::new(webhook_hosts.clone(), proxy, trusted.clone())?.into();
        let listener = api::listen(address).with_context(|| {
            format!("cannot listen on {address}; TIMEMACHINE_LISTEN chooses another address")
        })?;
        Ok(Self { listener, settings, access, limits, webhook_hosts, http, trusted })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// Migrates, and starts the background work. Redis need not be up.
    pub async fn open(
        self,
        database: &Database,
        redis: &RedisServers,
    ) -> anyhow::Result<OpenServer> {
        let redis = Address::new(redis, &self.trusted)?;
        migrate_and_read_clock(database).await?;
        let metrics = Arc::new(Metrics::new());
        let store = Arc::new(Store::new(database, redis, &self.settings, &metrics)?);
        let (signals, webhook_hosts) = (Signals::default(), self.webhook_hosts.clone());
        let writer = Arc::new(Writer { store, signals, webhook_hosts, metrics });
        let stopping = CancellationToken::new();
        let supervisor = self.start_loops(&writer, &stopping).await;
        cancel_on_signal(&stopping)?;
        tracing::info!("listening on http://{}", self.address()?);
        Ok(OpenServer { server: self, writer, supervisor, stopping })
    }

    async fn start_loops(&self, writer: &Arc<Writer>, stopping: &CancellationToken) -> Supervisor {
        let Settings { history_days, delivery_days, .. } = self.settings;
        let (loops, retention) = (Supervisor::default(), Retention { history_days, delivery_days });
        let (store, Store { postgres, cache, changes, .. }) = (&writer.store, &*writer.store);
        loops.start("Postgres monitor", &postgres.monitor, Monitor::run);
        if let Some(redis) = &cache.redis {
            loops.start("Redis link", redis, Redis::stay_connected);
        }
        loops.start("batched reads", &cache.loader, Loader::load_forever);
        loops.start("outbox sweep", cache, sweep_forever);
        loops.start("outbox clearing", &cache.settled, SettledRows::delete_forever);
        // So that the first requests and background writes find the cache working.
        cache.await_lease().await;
        loops.start("large indexes", store, copy_large_forever);
        loops.start("change notices", changes, Changes::send_forever);
        loops.start("change listener", changes, Changes::listen_forever);
        loops.start("housekeeping", store, move |store| clear_forever(store, retention));
        loops.start("rollouts", writer, roll_out_forever);
        loops.start("zone rules", writer, rezone_forever);
        let to_do = Arc::new(LongLooks::default());
        let to_add = to_do.clone();
        let collect = move |it, stopping| collect_until(it, to_add.clone(), stopping);
        let look = move |it, stopping| look_until(it, to_do.clone(), stopping);
        let http = self.http.clone();
        let send = move |it, stopping| send_until(it, http.clone(), stopping);
        loops.start_until("delivery collector", writer, stopping, collect);
        loops.start_until("long looks", writer, stopping, look);
        loops.start_until("delivery sender", writer, stopping, send);
        loops.start("delivery gauges", writer, measure_forever);
        loops.start("abandoned clocks", writer, let_go_forever);
        loops.start("travel users", writer, follow_setting_forever);
        if let Some(provider) = self.access.provider() {
            loops.start("identity provider's keys", provider, Provider::refresh_forever);
        }
        loops
    }
}

impl OpenServer {
    /// Serves until a signal, and then lets the requests, writes and delivery attempts in progress finish.
    pub async fn serve(self) {
        let Self { server, writer, supervisor, stopping } = self;
        let Server { listener, settings, access, limits, .. } = server;
        let tasks =
            api::serve(listener, writer.clone(), access, &limits, &settings, stopping).await;

        tracing::info!("stopping");
        tasks.close();
        let drain = async {
            tasks.wait().await;
            supervisor.stop().await;
            // What the loops would have done next for the last writes.
            writer.store.cache.settled.delete().await;
            writer.store.changes.send().await;
        };
        if timeout(DRAIN, drain).await.is_err() {
            tracing::warn!(open = tasks.len(), "stopped with requests or deliveries unfinished");
        }
    }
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
