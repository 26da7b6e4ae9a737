//! Says how to install the servers that this machine lacks.

use std::path::Path;

use nix::unistd::Uid;

/// What a package manager calls a server.
#[derive(Clone, Copy)]
pub struct Package {
    apt: &'static str,
    dnf: &'static str,
    brew: &'static str,
}

pub const POSTGRES: Package =
    Package { apt: "postgresql", dnf: "postgresql-server", brew: "postgresql@17" };
pub const REDIS: Package = Package { apt: "redis-server", dnf: "valkey", brew: "redis" };

/// One command for all of `packages`, with this machine's package manager.
pub fn advice(packages: &[Package]) -> String {
    let names =
        |name: fn(&Package) -> &str| packages.iter().map(name).collect::<Vec<_>>().join(" ");
    let sudo = if Uid::effective().is_root() { "" } else { "sudo " };
    let has = |program| Path::new("/usr/bin").join(program).exists();
    if cfg!(target_os = "macos") {
        format!("run `brew install {}`", names(|it| it.brew))
    } else if has("apt-get") {
        format!("run `{sudo}apt-get update && {sudo}apt-get install -y {}`", names(|it| it.apt))
    } else if has("dnf") {
        format!("run `{sudo}dnf install -y {}`", names(|it| it.dnf))
    } else {
        format!("install what your package manager has for {}", names(|it| it.apt))
    }
}
