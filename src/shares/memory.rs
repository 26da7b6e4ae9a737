//! The memory that one request has reserved.
//!
//! A request learns what it needs as it goes, so it may have to wait for more while it holds some. If all of
//! a caller's requests did that, none would go on. So one at a time gets a *large turn*, and with
//! it memory from outside their share. That is also how a request runs that is too large for any share.

use std::sync::Arc;

use super::{
    limits::{LARGE_MEMORY, Resource, USER_MEMORY},
    share::{Held, Share},
};
use crate::error::Result;

/// Less than this is not reserved: the number of requests and connections bounds it.
pub const SMALL_BYTES: usize = 32 * 1024;

pub struct Reservation {
    of_share: Held,
    large: Option<Large>,
}

struct Large {
    memory: Held,
    _turn: Held,
}

impl Reservation {
    pub fn new(share: &Arc<Share>) -> Self {
        Self { of_share: share.hold(Resource::Memory), large: None }
    }

    /// A request that needs over `LARGE_MEMORY` is charged only that. The limits on its input bound the rest.
    pub async fn grow_to(
        &mut self,
        share: &Arc<Share>,
        bytes: usize,
        turn: Resource,
    ) -> Result<()> {
        let held = self.of_share.amount() + self.large.as_ref().map_or(0, |it| it.memory.amount());
        let more = bytes.min(LARGE_MEMORY).saturating_sub(held);
        if more == 0 {
            return Ok(());
        }
        if let Some(large) = &mut self.large {
            return large.memory.grow(more).await;
        }
        let turn = tokio::select! {
            biased;
            grown = self.of_share.grow(more), if bytes <= USER_MEMORY => return grown,
            turn = share.take(turn) => turn?,
        };
        let mut memory = share.hold(Resource::LargeMemory);
        memory.grow(more).await?;
        self.large = Some(Large { memory, _turn: turn });
        Ok(())
    }

    /// Gives up the large turn, if what is left fits in the share.
    pub fn shrink_to(&mut self, bytes: usize) {
        self.of_share.shrink_to(bytes);
        let Some(large) = &mut self.large else { return };
        large.memory.shrink_to(bytes - self.of_share.amount());
        if self.of_share.try_grow(large.memory.amount()).is_ok() {
            self.large = None;
        }
    }
}
