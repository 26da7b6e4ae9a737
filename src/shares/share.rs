//! Taking from a share, and giving back. What is taken comes from the caller's share first, and only then
//! from the instance, so a caller's surplus waits in a line of its own.

use std::{
    array,
    collections::HashMap,
    sync::{Arc, Weak},
    time::Duration,
};

use parking_lot::Mutex;
use strum::{EnumCount, VariantArray};
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::{Instant, sleep, timeout},
};

use super::{
    limits::{Limit, Limits, Resource},
    pace::Pace,
};
use crate::error::{Error, Overload, Result};

const LONGEST_WAIT: Duration = Duration::from_secs(3);

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Owner {
    pub name: Arc<str>,
    /// They reach all users.
    pub is_backend: bool,
}

/// What an instance has left, and the share of each caller who is using any.
pub struct Shares {
    limits: [Limit; Resource::COUNT],
    left: [Option<(Semaphore, Overload)>; Resource::COUNT],
    in_use: Mutex<HashMap<Owner, Weak<Share>>>,
}

/// What one caller has left.
pub struct Share {
    shares: Arc<Shares>,
    owner: Owner,
    left: [Semaphore; Resource::COUNT],
    paces: [Pace; Resource::COUNT],
}

/// Some of one resource. Dropping it gives that back.
pub struct Held {
    share: Arc<Share>,
    resource: Resource,
    amount: usize,
    /// If its use is paced.
    used_since: Option<Instant>,
}

impl Shares {
    pub fn new(limits: &Limits) -> Arc<Self> {
        let limits = array::from_fn(|index| limits.of(Resource::VARIANTS[index]));
        let left =
            limits.map(|it| it.in_all.map(|(all, overload)| (Semaphore::new(all), overload)));
        Arc::new(Self { limits, left, in_use: Mutex::default() })
    }

    pub(super) fn of(self: &Arc<Self>, owner: Owner) -> Arc<Share> {
        let mut in_use = self.in_use.lock();
        let known = in_use.entry(owner.clone()).or_default();
        known.upgrade().unwrap_or_else(|| {
            let left = array::from_fn(|index| Semaphore::new(self.size(&owner, index)));
            let share =
                Arc::new(Share { shares: self.clone(), owner, left, paces: Default::default() });
            *known = Arc::downgrade(&share);
            share
        })
    }

    fn size(&self, owner: &Owner, resource: usize) -> usize {
        let limit = &self.limits[resource];
        if owner.is_backend { limit.for_a_backend } else { limit.for_a_user }
    }
}

impl Share {
    pub fn caller_name(&self) -> &Arc<str> {
        &self.owner.name
    }

    /// None of `resource` as yet.
    pub fn hold(self: &Arc<Self>, resource: Resource) -> Held {
        Held { share: self.clone(), resource, amount: 0, used_since: None }
    }

    /// One of `resource`, if need be after a wait.
    pub async fn take(self: &Arc<Self>, resource: Resource) -> Result<Held> {
        let mut held = self.hold(resource);
        held.grow(1).await?;
        if resource.is_paced() && !self.owner.is_backend {
            let rest = self.paces[resource as usize].rest(Instant::now());
            if !rest.is_zero() {
                Box::pin(sleep(rest)).await;
            }
            held.used_since = Some(Instant::now());
        }
        Ok(held)
    }

    /// The same with no wait.
    pub fn try_take(self: &Arc<Self>, resource: Resource) -> Result<Held> {
        let mut held = self.hold(resource);
        held.try_grow(1).map(|()| held)
    }

    fn refusal(&self, resource: Resource) -> Error {
        Error::PastShare(resource.refusal(self.shares.size(&self.owner, resource as usize)))
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        let mut in_use = self.shares.in_use.lock();
        // The caller may have come back, and got a new one.
        if in_use.get(&self.owner).is_some_and(|share| share.strong_count() == 0) {
            in_use.remove(&self.owner);
        }
    }
}

impl Held {
    pub(super) fn amount(&self) -> usize {
        self.amount
    }

    /// With no wait. If the instance has run out, that is the cause given.
    pub(super) fn try_grow(&mut self, more: usize) -> Result<()> {
        let (share, index) = (&self.share, self.resource as usize);
        let of_instance = share.shares.left[index].as_ref().map(|(left, overload)| {
            left.try_acquire_many(permits(more)).map_err(|_| Error::Overloaded(*overload))
        });
        let of_instance = of_instance.transpose()?;
        let own = share.left[index].try_acquire_many(permits(more));
        own.map_err(|_| share.refusal(self.resource))?.forget();
        of_instance.into_iter().for_each(SemaphorePermit::forget);
        self.amount += more;
        Ok(())
    }

    /// If this is dropped while it waits, nothing is taken.
    pub(super) async fn grow(&mut self, more: usize) -> Result<()> {
        let (share, index) = (&self.share, self.resource as usize);
        let own =
            wait(&share.left[index], more).await.ok_or_else(|| share.refusal(self.resource))?;
        if let Some((left, overload)) = &share.shares.left[index] {
            wait(left, more).await.ok_or(Error::Overloaded(*overload))?.forget();
        }
        own.forget();
        self.amount += more;
        Ok(())
    }

    pub(super) fn shrink_to(&mut self, most: usize) {
        let (surplus, index) = (self.amount.saturating_sub(most), self.resource as usize);
        if surplus == 0 {
            return;
        }
        self.amount -= surplus;
        // The instance's first, so that the caller's next in line finds it there.
        if let Some((left, _)) = &self.share.shares.left[index] {
            left.add_permits(surplus);
        }
        self.share.left[index].add_permits(surplus);
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        if let Some(since) = self.used_since {
            self.share.paces[self.resource as usize].note_use(since, Instant::now());
        }
        self.shrink_to(0);
    }
}

async fn wait(left: &Semaphore, amount: usize) -> Option<SemaphorePermit<'_>> {
    match left.try_acquire_many(permits(amount)) {
        Ok(taken) => Some(taken),
        // Boxed, so that the future of a request that never waits stays small.
        Err(_) => {
            Box::pin(timeout(LONGEST_WAIT, left.acquire_many(permits(amount)))).await.ok()?.ok()
        }
    }
}

fn permits(amount: usize) -> u32 {
    amount.try_into().unwrap_or(u32::MAX)
}
