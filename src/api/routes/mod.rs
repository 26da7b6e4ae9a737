//! The routes, in a file for each subject. A handler's doc comment is written for the API's users.

pub mod calendar;
pub mod clock;
pub mod console;
pub mod context;
pub mod due;
pub mod entry;
pub mod events;
pub mod now;
pub mod offset;
pub mod reference;
pub mod service;
pub mod table;
pub mod template;
pub mod timeline;
pub mod user;
pub mod webhook;

// What the handlers have in common.
use super::{
    app::App,
    body::{Body, Json, LARGE, NoBody, Nothing, PostBody},
    http::{
        Code, PageParameters, PageQuery, Path, Problem, Query, ReadOptions, Result, UsersQuery,
        page_of, reply,
    },
    permit::{
        MayAdminister, MayListen, MayRead, MayReadAll, MayReadAs, MayReplace, MayTravel,
        MayTravelAll, MayWrite, MayWriteAll, MayWriteContext,
    },
};
