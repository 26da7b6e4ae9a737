//! What all routes share: reading requests and writing replies. None of it knows the running service.

pub mod compression;
pub mod cors;
pub mod deadline;
pub mod extract;
pub mod finishing;
pub mod labels;
mod page;
mod problem;
pub mod queries;
pub mod reply;

pub(crate) use self::page::page_of;
pub use self::{
    extract::{Path, Query, ReadOptions},
    page::{PageParameters, PageQuery, UsersQuery},
    problem::{Cause, Code, Problem, Result},
};
