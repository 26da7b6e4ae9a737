//! Where Redis is: at a fixed address, or wherever its Sentinels say that the primary is.

use std::{
    sync::atomic::{AtomicUsize, Ordering},
    time::Duration,
};

use anyhow::{Context, anyhow, bail, ensure};
use redis::{
    AsyncConnectionConfig, Client, ConnectionAddr, ConnectionInfo, IntoConnectionInfo,
    TlsCertificates, io::tcp::TcpSettings,
};

use crate::{
    config::{RedisServers, ServerUrl, given, listed},
    trust::Authorities,
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);
pub const TIMEOUT: Duration = Duration::from_millis(500);

pub struct Address {
    /// With Sentinels, its host is the primary's name.
    given: ConnectionInfo,
    sentinels: Vec<ConnectionInfo>,
    /// The one that last knew. It is asked first, so that a silent one costs its time-out only once.
    first_sentinel: AtomicUsize,
}

impl Address {
    /// `None` when the service runs uncached.
    pub fn new(servers: &RedisServers, trusted: &Authorities) -> anyhow::Result<Option<Self>> {
        let sentinels = listed(servers.redis_sentinels.as_deref().unwrap_or_default())
            .map(|url| parse("TIMEMACHINE_REDIS_SENTINELS", url, trusted));
        let sentinels = sentinels.collect::<anyhow::Result<Vec<_>>>()?;
        let Some(url) = given(servers.redis_url.as_ref()) else {
            ensure!(
                sentinels.is_empty(),
                "TIMEMACHINE_REDIS_SENTINELS needs a REDIS_URL such as redis://:password@mymaster"
            );
            return Ok(None);
        };
        let given = parse("REDIS_URL", url, trusted)?;
        Ok(Some(Self { given, sentinels, first_sentinel: 0.into() }))
    }

    pub fn database_number(&self) -> i64 {
        self.given.redis_settings().db()
    }

    pub async fn find(&self) -> anyhow::Result<ConnectionInfo> {
        let mut address = self.given.addr().clone();
        if let ConnectionAddr::Tcp(host, port) | ConnectionAddr::TcpTls { host, port, .. } =
            &mut address
            && !self.sentinels.is_empty()
        {
            (*host, *port) = self.ask_sentinels(host).await?;
        }
        Ok(self.given.clone().set_addr(address))
    }

    /// The first of them that knows is believed. One that is wrong costs hits, and never a stale one.
    async fn ask_sentinels(&self, name: &str) -> anyhow::Result<(String, u16)> {
        let mut cause = anyhow!("none of them monitors it");
        let first = self.first_sentinel.load(Ordering::Relaxed);
        for index in (first..self.sentinels.len()).chain(0..first) {
            let ask = async {
                let client = Client::open(self.sentinels[index].clone())?;
                let mut connection =
                    client.get_multiplexed_async_connection_with_config(&time_outs()).await?;
                redis::cmd("SENTINEL")
                    .arg("get-master-addr-by-name")
                    .arg(name)
                    .query_async(&mut connection)
                    .await
            };
            match ask.await {
                Ok(Some(address)) => {
                    self.first_sentinel.store(index, Ordering::Relaxed);
                    return Ok(address);
                }
                Ok(None) => {}
                Err(error) => cause = error.into(),
            }
        }
        Err(cause).with_context(|| format!("no Sentinel says where the primary `{name}` is"))
    }
}

pub fn time_outs() -> AsyncConnectionConfig {
    AsyncConnectionConfig::new()
        .set_connection_timeout(Some(CONNECT_TIMEOUT))
        .set_response_timeout(Some(TIMEOUT))
}

fn parse(setting: &str, text: &str, trusted: &Authorities) -> anyhow::Result<ConnectionInfo> {
    let form = ServerUrl { setting, example: "redis://:password@host:6379, or rediss:// for TLS" };
    let url = form.parse(text)?;
    let mut info = url.as_str().into_connection_info().map_err(|_| form.refusal())?;
    // The parser passes over what it does not know, such as the `ssl=true` of other clients.
    let mut names = url.query_pairs().map(|(name, _)| name).filter(|_| url.has_host());
    if let Some(name) = names.find(|name| name != "protocol") {
        bail!(
            "{setting}: the parameter `{name}` is not supported; write rediss:// for TLS, and /1 for a database"
        );
    }
    if matches!(info.addr(), ConnectionAddr::TcpTls { .. }) {
        let roots =
            TlsCertificates { client_tls: None, root_cert: trusted.with_the_systems_as_pem() };
        info = Client::build_with_tls(info, roots)?.get_connection_info().clone();
    }
    Ok(info.set_tcp_settings(TcpSettings::default().set_nodelay(true)))
}
