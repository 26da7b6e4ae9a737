//! Lists of hosts: those that webhooks may be sent to, and those that an open service answers as.

use url::Url;
use wildmatch::WildMatch;

use crate::domain::{Invalid, quoted, refuse};

#[derive(Clone, Debug)]
pub struct AllowedHosts(Vec<WildMatch>);

impl AllowedHosts {
    /// Each pattern is a `host`, for any port, or a `host:port`.
    pub fn new(patterns: &[String]) -> Result<Self, Invalid> {
        let patterns =
            patterns.iter().map(|pattern| pattern.trim()).filter(|pattern| !pattern.is_empty());
        let read = |pattern: &str| {
            if pattern.contains(['/', '@', ' ']) {
                refuse!("{} is not a host or a host:port", quoted(pattern));
            }
            Ok(WildMatch::new(&with_port(pattern, "*")))
        };
        patterns.map(read).collect::<Result<_, _>>().map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `authority` is a `host` or a `host:port`.
    pub fn includes(&self, authority: &str) -> bool {
        let authority = with_port(authority, "80");
        self.0.iter().any(|pattern| pattern.matches(&authority))
    }

    /// For a webhook's URL.
    pub fn check(&self, url: &Url) -> Result<(), Invalid> {
        let port = url.port_or_known_default().unwrap_or(0);
        let host = format!("{}:{port}", url.host_str().unwrap_or_default());
        if self.includes(&host) {
            return Ok(());
        }
        Err(Invalid::new(format!("the host {} is not in TIMEMACHINE_WEBHOOK_HOSTS", quoted(&host))))
    }
}

/// In lower case, and with the port `default` if it names none.
fn with_port(authority: &str, default: &str) -> String {
    let authority = authority.to_lowercase();
    let has_port = authority.contains(':') && !authority.ends_with(']');
    if has_port { authority } else { format!("{authority}:{default}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_the_whole_host_and_any_port_unless_it_names_one() {
        let hosts =
            AllowedHosts::new(&[" *.Example.com", "app:3000", "[::1]", ""].map(String::from))
                .unwrap();
        let allows = |url: &str| hosts.check(&url.parse().unwrap()).is_ok();
        assert!(
            [
                "https://A.example.com",
                "http://a.example.com:81/x",
                "http://app:3000",
                "http://[::1]:9"
            ]
            .into_iter()
            .all(allows)
        );
        assert!(
            ![
                "https://a.example.com.test",
                "https://b.test/.example.com:",
                "http://app",
                "http://[::2]"
            ]
            .into_iter()
            .any(allows)
        );
        assert!(AllowedHosts::new(&["https://example.com".into()]).is_err());
    }
}
