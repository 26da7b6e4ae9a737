//! How many event streams are open, in all and for each caller. They stay open for hours, so without
//! a limit of their own they would take every connection.

use std::{collections::HashMap, sync::Arc, time::Duration};

use anyhow::ensure;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::problem::{Code, Problem, Result};
use crate::{
    config::Settings,
    domain::{Caller, access::Permission},
    error::Overload,
};

/// Far more tabs than one person has open.
const FOR_ONE_USER: usize = 100;

pub struct StreamLimits {
    in_all: Arc<Semaphore>,
    for_one_user: usize,
    for_a_backend: usize,
    open: Arc<Mutex<HashMap<Arc<str>, usize>>>,
}

/// Held for as long as a stream is open.
pub struct StreamPermit {
    _in_all: OwnedSemaphorePermit,
    caller: Arc<str>,
    open: Arc<Mutex<HashMap<Arc<str>, usize>>>,
}

impl StreamLimits {
    pub fn new(settings: &Settings) -> anyhow::Result<Self> {
        let connections = settings.max_connections as usize;
        let in_all = settings.max_streams.unwrap_or(connections * 3 / 4);
        ensure!(
            in_all < connections,
            "TIMEMACHINE_MAX_STREAMS must be below TIMEMACHINE_MAX_CONNECTIONS"
        );
        Ok(Self {
            in_all: Arc::new(Semaphore::new(in_all)),
            for_one_user: settings.max_streams_per_caller.unwrap_or(FOR_ONE_USER),
            for_a_backend: settings.max_streams_per_caller.unwrap_or(in_all - in_all / 5),
            open: Arc::default(),
        })
    }

    pub fn admit(&self, caller: &Caller) -> Result<StreamPermit> {
        let in_all = self.in_all.clone().try_acquire_owned();
        let in_all = in_all.map_err(|_| Problem::overloaded(Overload::Streams))?;
        let reaches_all_users = caller.check(Permission::Read, None).is_ok();
        let limit = if reaches_all_users { self.for_a_backend } else { self.for_one_user };
        let mut open = self.open.lock();
        if open.get(&caller.name).copied().unwrap_or(0) >= limit {
            let detail =
                format!("the limit is {limit} open event streams for one caller; close one first");
            return Err(Problem::new(Code::RateLimited, detail).retry_after(Duration::from_secs(5)));
        }
        *open.entry(caller.name.clone()).or_default() += 1;
        Ok(StreamPermit { _in_all: in_all, caller: caller.name.clone(), open: self.open.clone() })
    }
}

impl Drop for StreamPermit {
    fn drop(&mut self) {
        let mut open = self.open.lock();
        match open.get_mut(&self.caller) {
            Some(count) if *count > 1 => *count -= 1,
            _ => _ = open.remove(&self.caller),
        }
    }
}
