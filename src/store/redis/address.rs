//! Where Redis is: at a fixed address, or wherever its Sentinels say that the primary is.

use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use redis::{
    AsyncConnectionConfig, Client, ConnectionAddr, ConnectionInfo, IntoConnectionInfo,
    io::tcp::TcpSettings,
};
use url::Url;

use crate::config::{RedisServers, given};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);
pub const TIMEOUT: Duration = Duration::from_millis(500);

pub struct Address {
    /// With Sentinels, its host is the primary's name.
    given: ConnectionInfo,
    sentinels: Vec<ConnectionInfo>,
}

impl Address {
    /// `None` when the service runs uncached.
    pub fn new(servers: &RedisServers) -> anyhow::Result<Option<Self>> {
        let sentinels =
            given(servers.redis_sentinels.as_ref()).into_iter().flat_map(|urls| urls.split(','));
        let sentinels = sentinels
            .map(str::trim)
            .filter(|url| !url.is_empty())
            .map(|url| parse("TIMEMACHINE_REDIS_SENTINELS", url));
        let sentinels = sentinels.collect::<anyhow::Result<Vec<_>>>()?;
        let Some(url) = given(servers.redis_url.as_ref()) else {
            ensure!(
                sentinels.is_empty(),
                "TIMEMACHINE_REDIS_SENTINELS needs a REDIS_URL such as redis://:password@mymaster"
            );
            return Ok(None);
        };
        Ok(Some(Self { given: parse("REDIS_URL", url)?, sentinels }))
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
        for sentinel in &self.sentinels {
            let ask = async {
                let client = Client::open(sentinel.clone())?;
                let mut connection =
                    client.get_multiplexed_async_connection_with_config(&time_outs()).await?;
                redis::cmd("SENTINEL")
                    .arg("get-master-addr-by-name")
                    .arg(name)
                    .query_async(&mut connection)
                    .await
            };
            match ask.await {
                Ok(Some(address)) => return Ok(address),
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

fn parse(setting: &str, url: &str) -> anyhow::Result<ConnectionInfo> {
    // The parser's own message could repeat the password.
    let info = url.into_connection_info().map_err(|_| {
        anyhow!("{setting} must look like redis://:password@host:6379, or rediss:// for TLS")
    })?;
    // The parser passes over what it does not know, such as the `ssl=true` of other clients.
    let url = Url::parse(url).ok().filter(Url::has_host);
    let mut names = url.iter().flat_map(Url::query_pairs).map(|(name, _)| name);
    if let Some(name) = names.find(|name| name != "protocol") {
        bail!(
            "{setting}: the parameter `{name}` is not supported; write rediss:// for TLS, and /1 for a database"
        );
    }
    Ok(info.set_tcp_settings(TcpSettings::default().set_nodelay(true)))
}
