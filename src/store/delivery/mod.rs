//! The rows behind webhooks: their settings, each user's watermark, the deliveries and their queues.

pub mod backlog;
pub mod contents;
pub mod enqueue;
pub mod health;
pub mod log;
pub mod occurrences;
pub mod older_rows;
mod parts;
pub mod queues;
pub mod retries;
pub mod waiting;
pub mod watermarks;
pub mod webhooks;
