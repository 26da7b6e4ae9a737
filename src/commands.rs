//! What each subcommand does.

use std::{
    io::Write,
    net::{Ipv4Addr, SocketAddr},
    process::ExitCode,
    time::Duration,
};

use anyhow::Context;

use crate::{
    api,
    config::{Cli, Command, Database, LocalSettings, RedisServers, Settings, read_settings},
    copy_user::copy_user,
    demo,
    local::{PrivateServers, banner, throwaway},
    logging::start_logging,
    serve::Server,
    shares::Limits,
    store::postgres::migrate,
};

#[must_use]
pub fn main() -> ExitCode {
    let cli: Cli = read_settings();
    start_logging(cli.log_format);
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .max_blocking_threads(Limits::blocking_threads())
        .enable_all()
        .build();
    let runtime = runtime.context("cannot start the runtime");
    // The private servers outlast the runtime, so that no background task sees them go.
    let mut servers = None;
    match runtime.and_then(|runtime| runtime.block_on(run(cli.command, &mut servers))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!("{error:#}");
            ExitCode::FAILURE
        }
    }
}

async fn run(command: Command, servers: &mut Option<PrivateServers>) -> anyhow::Result<()> {
    match command {
        Command::Serve { database, redis, settings } => {
            let server = Server::bind(settings).await?;
            server.open(&database, &redis).await?.serve().await;
            Ok(())
        }
        Command::Local { local, settings } => serve_locally(local, settings, servers).await,
        Command::Throwaway { pid } => {
            Ok(writeln!(std::io::stdout(), "{}", throwaway::url_for(pid)?)?)
        }
        Command::CopyUser(settings) => copy_user(settings).await,
        Command::Migrate(database) => {
            migrate(&database).await?;
            tracing::info!("the schema is up to date");
            Ok(())
        }
        Command::Openapi => Ok(std::io::stdout().write_all(api::openapi_yaml().as_bytes())?),
        Command::Health(listen) => check_health(listen.address).await,
    }
}

async fn serve_locally(
    local: LocalSettings,
    mut settings: Settings,
    servers: &mut Option<PrivateServers>,
) -> anyhow::Result<()> {
    settings.access.cors_localhost = true;
    if settings.webhook_hosts.iter().all(|pattern| pattern.trim().is_empty()) {
        settings.webhook_hosts =
            ["localhost", "*.localhost", "127.0.0.1", "[::1]"].map(String::from).into();
    }
    settings.webhook_hosts.extend(local.demo.then(|| demo::receiver::HOST.to_string()));
    let server = Server::bind(settings).await?;
    let url = format!("http://{}", reachable(server.address()?));
    let servers =
        servers.insert(PrivateServers::start(local.data_dir, local.postgres_bin.as_deref())?);
    let database = Database { database_url: servers.postgres.url(), ..Database::default() };
    let redis = RedisServers { redis_url: servers.redis_url(), ..RedisServers::default() };
    let server = server.open(&database, &redis).await?;
    let mut console = format!("{url}/");
    if local.demo {
        demo::user::fill(&server.writer).await?;
        demo::receiver::start(&server.writer, &server.supervisor).await?;
        console = format!("{url}/#user={}", demo::user::USER);
    } else {
        demo::receiver::remove(&server.writer).await?;
    }
    // Standard output may be closed, which is no reason to stop.
    let _ = std::io::stdout().write_all(banner::text(&url, &console, &servers.data_dir).as_bytes());
    server.serve().await;
    Ok(())
}

async fn check_health(address: SocketAddr) -> anyhow::Result<()> {
    let client =
        reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(Duration::from_secs(3));
    let reply = client.build()?.get(format!("http://{}/readyz", reachable(address))).send().await;
    reply.and_then(reqwest::Response::error_for_status).context("the service is not ready")?;
    Ok(())
}

/// Where this machine reaches a service that listens on `address`.
fn reachable(mut address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    address
}
