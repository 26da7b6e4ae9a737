//! Who is calling.

mod api_keys;
mod claims;
mod gate;
mod identity;
mod jwks;
mod jwt;

pub use self::{
    gate::Access,
    identity::{Identity, authorization},
    jwks::Provider,
};
