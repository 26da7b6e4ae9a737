//! What an instance keeps in memory. Where that is a copy, its file says why it is never stale.

pub mod index_fills;
pub mod recent_requests;
pub mod templates;
pub mod webhooks;
