//! The service as its users meet it: the real binary, on a real Postgres and Redis that each test
//! starts for itself.

#![allow(clippy::unwrap_used, clippy::needless_pass_by_value)]

mod access;
mod cache;
mod calendar;
mod calendar_identity;
mod calendar_quirks;
mod chaos;
mod clock;
mod context;
mod conventions;
mod deliveries;
mod entries;
mod erasure;
mod events;
mod every_operation;
mod failover;
mod fairness;
mod faults;
mod harness;
mod jwt;
mod limits;
mod logs;
mod own_tokens;
mod peak;
mod promise;
mod real_time;
mod recurrence;
mod redis_outage;
mod reminders;
mod running;
mod schedule;
mod settings;
mod shared_clocks;
mod shares;
mod stepping;
mod subscriptions;
mod sweep;
mod templates;
mod timeline;
mod tls;
mod users;
mod webhooks;
mod zone_rules;
