//! What an instance keeps in memory for a subject. Each file says why that is never stale.

pub mod index_fills;
pub mod templates;
pub mod webhooks;
