//! API keys. Any number may be live, under one name or several, which is how they are rotated.

use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use subtle::ConstantTimeEq;

use super::identity::{Fingerprint, fingerprint};
use crate::{
    config::listed,
    domain::{Caller, Grant},
};

const MIN_BYTES: usize = 16;

pub struct ApiKeys(Vec<(Fingerprint, Arc<Caller>)>);

impl ApiKeys {
    /// A refusal gives a key's place and none of its text, any part of which may be a secret.
    pub fn parse(setting: &str) -> anyhow::Result<Self> {
        let mut keys = Self(Vec::new());
        for (index, entry) in listed(setting).enumerate() {
            keys.add(entry)
                .with_context(|| format!("TIMEMACHINE_API_KEYS: key number {}", index + 1))?;
        }
        Ok(keys)
    }

    fn add(&mut self, entry: &str) -> anyhow::Result<()> {
        let [name, role, secret] = entry.splitn(3, ':').map(str::trim).collect::<Vec<_>>()[..]
        else {
            bail!("expected name:role:secret");
        };
        ensure!(!name.is_empty(), "the name is missing");
        let role = role.parse().ok().context("the role must be read, write, travel or admin")?;
        ensure!(
            secret.len() >= MIN_BYTES && secret.bytes().all(|byte| byte.is_ascii_graphic()),
            "the secret must be at least {MIN_BYTES} ASCII characters with no spaces; \
             `openssl rand -hex 32` makes one"
        );
        ensure!(self.find(&fingerprint(secret)).is_none(), "an earlier key has the same secret");
        let caller = Caller { name: name.into(), grant: Grant::Key(role) };
        self.0.push((fingerprint(secret), Arc::new(caller)));
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Compares with every key in constant time.
    pub fn find(&self, given: &Fingerprint) -> Option<Arc<Caller>> {
        let compare = |found, (known, caller): &(Fingerprint, Arc<Caller>)| {
            if known.ct_eq(given).into() { Some(caller.clone()) } else { found }
        };
        self.0.iter().fold(None, compare)
    }
}
