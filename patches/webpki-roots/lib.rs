//! Takes the place of the crate of this name, whose public authorities sqlx always trusts, also beside
//! an `sslrootcert`. With none here, it trusts only those that `store/postgres/address.rs` gives it.

pub const TLS_SERVER_ROOTS: &[rustls_pki_types::TrustAnchor<'static>] = &[];
