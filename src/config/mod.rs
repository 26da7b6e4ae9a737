//! The command line. Each setting is a flag and an environment variable.
//!
//! Secrets are plain strings here and are checked later, because clap repeats a value it refuses.

mod values;

use std::{net::SocketAddr, path::PathBuf, str::FromStr};

use clap::{
    ArgAction, Args, Parser, Subcommand, ValueEnum,
    builder::{BoolishValueParser, EnumValueParser, PathBufValueParser},
    value_parser,
};

use self::values::Trimmed;
pub use self::values::{ServerUrl, given, listed, read_settings};

/// Gives each user of an app their own time: a zone, a virtual clock and timelines.
#[derive(Parser)]
#[command(version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// How log lines are written to standard error. RUST_LOG chooses how many
    #[arg(
        long,
        env = "TIMEMACHINE_LOG_FORMAT",
        global = true,
        ignore_case = true,
        default_value = "text",
        value_parser = Trimmed(EnumValueParser::<LogFormat>::new())
    )]
    #[expect(clippy::doc_markdown, reason = "this is help text")]
    pub log_format: LogFormat,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

#[derive(Subcommand)]
pub enum Command {
    /// Serve on your Postgres and Redis, migrating first
    Serve {
        #[command(flatten)]
        database: Database,
        #[command(flatten)]
        redis: RedisServers,
        #[command(flatten)]
        settings: Settings,
    },
    /// Serve on a private Postgres and Redis, started from this machine's binaries
    Local {
        #[command(flatten)]
        local: LocalSettings,
        #[command(flatten)]
        settings: Settings,
    },
    /// Print the URL of a `local` on a free port and a temporary folder, which lasts as long as a process
    Throwaway {
        /// That process, such as $$ in a shell. All who name it get the same service
        #[arg(value_parser = value_parser!(i32).range(1..))]
        pid: i32,
    },
    /// Copy a user to another deployment, with the versions of templates that they are on
    CopyUser(CopyUser),
    /// Bring the database's schema up to date, and exit
    Migrate(Database),
    /// Print the OpenAPI description
    Openapi,
    /// Exit with 0 if the service on this machine is ready
    Health(Listen),
}

#[derive(Args, Default)]
#[expect(clippy::struct_field_names, reason = "the fields name the flags")]
pub struct Database {
    /// postgres:// URL of the database; add ?sslmode=verify-full for TLS
    #[arg(long, env = "DATABASE_URL", hide_env_values = true)]
    pub database_url: String,
    /// The same database with no pooler in between. Setting it lets DATABASE_URL be a pooler in transaction mode
    #[arg(long, env = "TIMEMACHINE_DATABASE_DIRECT_URL", hide_env_values = true)]
    #[expect(clippy::doc_markdown, reason = "this is help text")]
    pub database_direct_url: Option<String>,
    /// The schema for the service's tables, made if need be [default: the connection's own, usually public]
    #[arg(long, env = "TIMEMACHINE_DATABASE_SCHEMA")]
    pub database_schema: Option<String>,
}

#[derive(Args, Default)]
pub struct RedisServers {
    /// redis:// or rediss:// URL of the cache. Without it, every read goes to Postgres
    #[arg(long, env = "REDIS_URL", hide_env_values = true)]
    pub redis_url: Option<String>,
    /// Comma-separated URLs of Sentinels. The host in REDIS_URL is then the name of their primary
    #[arg(long, env = "TIMEMACHINE_REDIS_SENTINELS", hide_env_values = true)]
    #[expect(clippy::doc_markdown, reason = "this is help text")]
    pub redis_sentinels: Option<String>,
}

#[derive(Args)]
pub struct LocalSettings {
    /// Where the private servers keep their data [default: timemachine in your data folder]
    #[arg(long, env = "TIMEMACHINE_DATA_DIR", value_parser = Trimmed(PathBufValueParser::new()))]
    pub data_dir: Option<PathBuf>,
    /// The folder that holds initdb and postgres [default: PATH, then the usual places]
    #[arg(long, env = "TIMEMACHINE_POSTGRES_BIN", value_parser = Trimmed(PathBufValueParser::new()))]
    pub postgres_bin: Option<PathBuf>,
    /// Fill in a sample trial for the user "demo", and print every delivery
    #[arg(long, env = "TIMEMACHINE_DEMO", value_parser = Trimmed(BoolishValueParser::new()))]
    pub demo: bool,
}

#[derive(Args)]
pub struct CopyUser {
    /// The user's URL, which ends in /v1/users/ and their id
    pub from: String,
    /// The same for the copy
    pub to: String,
    /// Overwrite a user who is there
    #[arg(long)]
    pub replace: bool,
    /// A key with the role read, for FROM
    #[arg(long, env = "TIMEMACHINE_FROM_CREDENTIAL", hide_env_values = true)]
    pub from_credential: Option<String>,
    /// A key with the role write, for TO; or travel, if the user is off real time
    #[arg(long, env = "TIMEMACHINE_TO_CREDENTIAL", hide_env_values = true)]
    pub to_credential: Option<String>,
    /// A PEM file of authorities to trust as well as the system's
    #[arg(long, env = "TIMEMACHINE_CA_FILE", value_parser = Trimmed(PathBufValueParser::new()))]
    pub ca_file: Option<PathBuf>,
}

#[derive(Args)]
pub struct Listen {
    /// The address and port to serve on
    #[arg(long = "listen", env = "TIMEMACHINE_LISTEN", default_value = "127.0.0.1:8080", value_parser = address)]
    pub address: SocketAddr,
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let mut addresses = std::net::ToSocketAddrs::to_socket_addrs(text.trim()).into_iter().flatten();
    addresses.next().ok_or("expected an address and a port, such as 127.0.0.1:8080")
}

#[derive(Args)]
pub struct Settings {
    #[command(flatten)]
    pub listen: Listen,
    /// Requests handled at once; more get 503
    #[arg(long, env = "TIMEMACHINE_MAX_REQUESTS", default_value_t = 4096, value_parser = Trimmed(value_parser!(u32).range(1..)))]
    pub max_requests: u32,
    /// Open client connections, event streams included, if the limit on open files allows; more wait to be accepted
    #[arg(long, env = "TIMEMACHINE_MAX_CONNECTIONS", default_value_t = 20_000, value_parser = Trimmed(value_parser!(u32).range(1..)))]
    pub max_connections: u32,
    /// Open event streams; more get 503 [default: three quarters of the connections]
    #[arg(long, env = "TIMEMACHINE_MAX_STREAMS", value_parser = Trimmed(usize::from_str))]
    pub max_streams: Option<usize>,
    /// The same for one caller; more get 429 [default: 100 for a user's token, else four fifths of all]
    #[arg(long, env = "TIMEMACHINE_MAX_STREAMS_PER_CALLER", value_parser = Trimmed(usize::from_str))]
    pub max_streams_per_caller: Option<usize>,
    /// How long a client may stay idle, or take to send a whole request or to accept a whole reply
    #[arg(long, env = "TIMEMACHINE_CLIENT_TIMEOUT_SECONDS", default_value_t = 30, value_parser = Trimmed(value_parser!(u32).range(1..)))]
    pub client_timeout_seconds: u32,
    /// How often an event stream checks its user's state and shows that it is alive
    #[arg(long, env = "TIMEMACHINE_HEARTBEAT_SECONDS", default_value_t = 15, value_parser = Trimmed(value_parser!(u32).range(1..)))]
    pub heartbeat_seconds: u32,
    /// The size of the Postgres pool. An instance opens 8 more connections beside it
    #[arg(long, env = "TIMEMACHINE_DATABASE_CONNECTIONS", default_value_t = 12, value_parser = Trimmed(value_parser!(u16).range(1..)))]
    pub database_connections: u16,
    /// How long a user's history is kept
    #[arg(long, env = "TIMEMACHINE_HISTORY_DAYS", default_value_t = 90, value_parser = Trimmed(value_parser!(u16)))]
    pub history_days: u16,
    /// How long a delivery stays in the log, from 3 to 400
    #[arg(long, env = "TIMEMACHINE_DELIVERY_DAYS", default_value_t = 7, value_parser = Trimmed(value_parser!(u16).range(3..=400)))]
    pub delivery_days: u16,
    /// The hosts that webhooks may call, as comma-separated host or host:port patterns [default: none; loopback with `local`]
    #[arg(long, env = "TIMEMACHINE_WEBHOOK_HOSTS", value_delimiter = ',')]
    pub webhook_hosts: Vec<String>,
    /// The http:// or https:// URL of a proxy for every call to a webhook
    #[arg(long, env = "TIMEMACHINE_WEBHOOK_PROXY", hide_env_values = true)]
    pub webhook_proxy: Option<String>,
    /// A PEM file of authorities to trust as well as the system's, for Redis, webhooks and the JWKS
    #[arg(long, env = "TIMEMACHINE_CA_FILE", value_parser = Trimmed(PathBufValueParser::new()))]
    pub ca_file: Option<PathBuf>,
    #[command(flatten)]
    pub cache: CacheSettings,
    #[command(flatten)]
    pub access: AccessSettings,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Cache")]
pub struct CacheSettings {
    /// What every Redis key starts with
    #[arg(long, env = "TIMEMACHINE_KEY_PREFIX", default_value = "time:")]
    pub key_prefix: String,
    /// How long a context stays cached
    #[arg(long, env = "TIMEMACHINE_CONTEXT_TTL_SECONDS", default_value_t = 86_400, value_parser = Trimmed(value_parser!(u32).range(1..)))]
    pub context_ttl_seconds: u32,
    /// How long an offset stays cached
    #[arg(long, env = "TIMEMACHINE_OFFSET_TTL_SECONDS", default_value_t = 43_200, value_parser = Trimmed(value_parser!(u32).range(1..)))]
    pub offset_ttl_seconds: u32,
    /// How long a timeline and its index stay cached
    #[arg(long, env = "TIMEMACHINE_TIMELINE_TTL_SECONDS", default_value_t = 3600, value_parser = Trimmed(value_parser!(u32).range(1..)))]
    pub timeline_ttl_seconds: u32,
    /// How long "nothing is stored" stays cached
    #[arg(long, env = "TIMEMACHINE_EMPTY_TTL_SECONDS", default_value_t = 60, value_parser = Trimmed(value_parser!(u32).range(1..)))]
    pub empty_ttl_seconds: u32,
    /// While Postgres is unreachable, serve hits that may be stale, marked "unverified", in place of 503
    #[arg(long, env = "TIMEMACHINE_SERVE_UNVERIFIED", default_value_t = false, action = ArgAction::Set, value_parser = Trimmed(BoolishValueParser::new()))]
    pub serve_unverified: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Access")]
pub struct AccessSettings {
    /// name:role:secret, comma-separated. Roles are read, write, travel and admin
    #[arg(long, env = "TIMEMACHINE_API_KEYS", hide_env_values = true)]
    pub api_keys: Option<String>,
    /// Accept JWTs signed with this secret (HS256)
    #[arg(long, env = "TIMEMACHINE_JWT_SECRET", hide_env_values = true)]
    pub jwt_secret: Option<String>,
    /// Accept JWTs signed with the keys at this URL (RS256, ES256, ES384 and EdDSA)
    #[arg(long, env = "TIMEMACHINE_JWKS_URL", hide_env_values = true)]
    pub jwks_url: Option<String>,
    /// The iss that JWTs must have
    #[arg(long, env = "TIMEMACHINE_JWT_ISSUER")]
    pub jwt_issuer: Option<String>,
    /// The audiences, comma-separated, of which a JWT must have one
    #[arg(long, env = "TIMEMACHINE_JWT_AUDIENCE")]
    pub jwt_audience: Option<String>,
    /// The claim that must hold the audience
    #[arg(long, env = "TIMEMACHINE_JWT_AUDIENCE_CLAIM", default_value = "aud")]
    pub jwt_audience_claim: String,
    /// The claim that names the user. A dot goes into an object
    #[arg(long, env = "TIMEMACHINE_JWT_USER_CLAIM", default_value = "sub")]
    pub jwt_user_claim: String,
    /// The claims that hold rights such as time:write, comma-separated
    #[arg(long, env = "TIMEMACHINE_JWT_RIGHTS_CLAIM", default_value = "scope,scp")]
    pub jwt_rights_claim: String,
    /// What the provider puts before each right, such as timemachine/
    #[arg(long, env = "TIMEMACHINE_JWT_RIGHTS_PREFIX")]
    pub jwt_rights_prefix: Option<String>,
    /// The only names besides loopback that an open service answers to, as comma-separated patterns [default: with --allow-open, IP addresses and names with no dot]
    #[arg(long, env = "TIMEMACHINE_ALLOWED_HOSTS", value_delimiter = ',')]
    pub allowed_hosts: Vec<String>,
    /// Let a service with no keys or JWTs be reached from other machines
    #[arg(long, env = "TIMEMACHINE_ALLOW_OPEN", default_value_t = false, action = ArgAction::Set, num_args = 0..=1, default_missing_value = "true", value_parser = Trimmed(BoolishValueParser::new()))]
    pub allow_open: bool,
    /// Whose clock may move, as comma-separated patterns such as qa-*,demo
    #[arg(long, env = "TIMEMACHINE_TRAVEL_USERS", default_value = "*", value_delimiter = ',')]
    pub travel_users: Vec<String>,
    /// Writes a minute for each caller and user; 0 is no limit
    #[arg(long, env = "TIMEMACHINE_WRITES_PER_MINUTE", default_value_t = 1200, value_parser = Trimmed(value_parser!(u32)))]
    pub writes_per_minute: u32,
    /// Reads a minute for each caller and user; 0 is no limit
    #[arg(long, env = "TIMEMACHINE_READS_PER_MINUTE", default_value_t = 0, value_parser = Trimmed(value_parser!(u32)))]
    pub reads_per_minute: u32,
    /// The origins of pages that may call, comma-separated, or *
    #[arg(long, env = "TIMEMACHINE_CORS_ORIGINS", value_delimiter = ',')]
    pub cors_origins: Vec<String>,
    /// Whether pages on localhost may call too, as they may with `local`.
    #[arg(skip)]
    pub cors_localhost: bool,
}
