//! What all routes share: reading requests and writing replies. None of it knows the running service.

pub mod compression;
pub mod cors;
pub mod extract;
pub mod labels;
pub mod page;
pub mod problem;
pub mod reply;
pub mod streams;
