//! Reads the URL of a database as libpq does, or refuses it. sqlx alone would pass over a parameter
//! that it does not know and log its value, and would check fewer certificates.
//!
//! A refusal names a parameter and never its value.

use std::{env, path::PathBuf};

use anyhow::{Context, bail, ensure};
use sqlx::{
    ConnectOptions,
    postgres::{PgConnectOptions, PgSslMode},
};
use tracing::subscriber::{NoSubscriber, with_default};
use url::Url;

use crate::{config::ServerUrl, trust::as_pem};

/// Those that sqlx acts on, in all of its spellings.
const SUPPORTED: &str = "host hostaddr port dbname user password options \
    statement-cache-capacity sslmode ssl-mode sslrootcert ssl-root-cert ssl-ca sslcert ssl-cert sslkey ssl-key";

/// Those of libpq that weaken nothing by being passed over.
const HARMLESS: &str = "connect_timeout tcp_user_timeout keepalives keepalives_idle keepalives_interval \
    keepalives_count application_name fallback_application_name client_encoding sslcompression sslsni load_balance_hosts";

/// Those of libpq that demand something: each with its variable, and the values whose demand is met.
const DEMANDS: [(&str, &str, &str); 11] = [
    ("channel_binding", "PGCHANNELBINDING", "disable prefer"),
    ("gssencmode", "PGGSSENCMODE", "disable prefer"),
    ("require_auth", "PGREQUIREAUTH", ""),
    ("requirepeer", "PGREQUIREPEER", ""),
    ("requiressl", "PGREQUIRESSL", "0"),
    ("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION", "TLSv1 TLSv1.1 TLSv1.2"),
    ("sslcertmode", "PGSSLCERTMODE", "allow"),
    ("sslcrl", "PGSSLCRL", ""),
    ("sslcrldir", "PGSSLCRLDIR", ""),
    ("sslnegotiation", "PGSSLNEGOTIATION", "postgres"),
    ("target_session_attrs", "PGTARGETSESSIONATTRS", "any primary read-write"),
];

/// `setting` is the name under which `url` was given.
pub fn options(setting: &str, url: &str) -> anyhow::Result<PgConnectOptions> {
    let form = ServerUrl { setting, example: "postgres://user:password@host:5432/database" };
    let parameters = Parameters(form.parse(url)?);
    ensure!(parameters.0.scheme().starts_with("postgres"), form.refusal());
    parameters.check().with_context(|| setting.to_owned())?;
    let tls = parameters.tls().with_context(|| setting.to_owned())?;
    // What sqlx logs meanwhile could repeat the password.
    let options = with_default(NoSubscriber::new(), || PgConnectOptions::from_url(&parameters.0));
    let options = options.map_err(|_| form.refusal())?;
    let options = options.ssl_mode(tls.mode).ssl_root_cert_from_pem(tls.roots);
    // PgBouncer refuses `extra_float_digits`, which only matters to floats as text.
    Ok(options.extra_float_digits(None).application_name("timemachine").disable_statement_logging())
}

struct Parameters(Url);

struct Tls {
    mode: PgSslMode,
    /// As PEM. sqlx adds them to its own, of which `patches/webpki-roots` leaves it none.
    roots: Vec<u8>,
}

impl Parameters {
    /// The last of `names` in the URL.
    fn in_url(&self, names: &[&str]) -> Option<String> {
        let given = self.0.query_pairs().filter(|(name, _)| names.contains(&&**name));
        given.last().map(|(_, value)| value.into_owned())
    }

    /// From the URL, or else from the environment, which a URL that turns TLS off has no use for.
    fn get(&self, names: &[&str], variable: &str) -> Option<String> {
        let is_plain = self.in_url(&["sslmode"]).is_some_and(|mode| mode == "disable");
        let inherited = || env::var(variable).ok().filter(|_| !is_plain);
        self.in_url(names).or_else(inherited).filter(|value| !value.is_empty())
    }

    fn check(&self) -> anyhow::Result<()> {
        let has = |words: &str, word: &str| words.split(' ').any(|it| it == word);
        for (name, _) in self.0.query_pairs() {
            let is_known = has(SUPPORTED, &name)
                || has(HARMLESS, &name)
                || name.starts_with("options[")
                || DEMANDS.iter().any(|demand| demand.0 == name);
            ensure!(is_known, "the parameter `{name}` is not supported; take it out");
        }
        for (name, variable, met) in DEMANDS {
            ensure!(
                self.get(&[name], variable).is_none_or(|value| has(met, &value)),
                "what `{name}` or {variable} asks for is not supported; take it out. \
                 `sslmode=verify-full` checks the server"
            );
        }
        Ok(())
    }

    fn tls(&self) -> anyhow::Result<Tls> {
        use PgSslMode::{Allow, Disable, Prefer, Require, VerifyCa, VerifyFull};
        let mode = self.get(&["sslmode", "ssl-mode"], "PGSSLMODE").map(|mode| mode.parse());
        let mode = mode.transpose().ok().context(
            "`sslmode` or PGSSLMODE must be disable, allow, prefer, require, verify-ca or verify-full",
        )?;
        let named = self.get(&["sslrootcert", "ssl-root-cert", "ssl-ca"], "PGSSLROOTCERT");
        let usual = dirs::home_dir().map(|home| home.join(".postgresql/root.crt"));
        let (mode, roots) = match (mode, named.as_deref(), usual.filter(|file| file.exists())) {
            (Some(Disable), ..) => (Disable, Vec::new()),
            (None | Some(VerifyFull), Some("system"), _) => {
                (VerifyFull, as_pem(&rustls_native_certs::load_native_certs().certs))
            }
            (_, Some("system"), _) => bail!("`sslrootcert=system` needs `sslmode=verify-full`"),
            (None | Some(Allow | Prefer), Some(_), _) => {
                bail!(
                    "`sslrootcert` or PGSSLROOTCERT needs `sslmode` require, verify-ca or verify-full"
                )
            }
            (None | Some(Allow | Prefer), None, _) | (Some(Require), None, None) => {
                (mode.unwrap_or_default(), Vec::new())
            }
            (Some(VerifyCa), None, None) => bail!("`sslmode=verify-ca` needs `sslrootcert`"),
            (Some(VerifyFull), None, None) => {
                (VerifyFull, as_pem(webpki_root_certs::TLS_SERVER_ROOT_CERTS))
            }
            (Some(mode), file, usual) => {
                let roots = read_roots(file.map(PathBuf::from).or(usual).unwrap_or_default())?;
                (if matches!(mode, Require) { VerifyCa } else { mode }, roots)
            }
        };
        Ok(Tls { mode, roots })
    }
}

fn read_roots(file: PathBuf) -> anyhow::Result<Vec<u8>> {
    // Cargo leaves the patch out of a packaged crate.
    ensure!(
        webpki_roots::TLS_SERVER_ROOTS.is_empty(),
        "this build would trust public authorities besides `sslrootcert`; build it from its repository"
    );
    std::fs::read(file).context("cannot read the file that `sslrootcert` names")
}
