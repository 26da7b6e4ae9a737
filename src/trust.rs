//! Whose certificates are trusted on connections to Redis, webhooks and the identity provider: the system's
//! authorities, and those in `TIMEMACHINE_CA_FILE`. Postgres's URL names its own.

use std::{path::Path, sync::Arc};

use anyhow::{Context, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use reqwest::{Certificate, Client, ClientBuilder};
use rustls::{
    RootCertStore,
    pki_types::{CertificateDer, pem::PemObject},
};

/// Those in the file.
#[derive(Clone, Default)]
pub struct Authorities(Arc<[CertificateDer<'static>]>);

impl Authorities {
    pub fn read(file: Option<&Path>) -> anyhow::Result<Self> {
        let Some(file) = file else { return Ok(Self::default()) };
        let bytes = std::fs::read(file).context("cannot read TIMEMACHINE_CA_FILE")?;
        // The parser passes over a certificate that does not start its line, as after a BOM or in joined files.
        let text = String::from_utf8_lossy(&bytes).replace("-----BEGIN", "\n-----BEGIN");
        let certificates =
            CertificateDer::pem_slice_iter(text.as_bytes()).collect::<Result<Vec<_>, _>>();
        let certificates = certificates.unwrap_or_default();
        ensure!(
            !certificates.is_empty() && certificates.iter().all(is_usable),
            "TIMEMACHINE_CA_FILE must hold certificates as PEM, each from a line -----BEGIN CERTIFICATE-----"
        );
        Ok(Self(certificates.into()))
    }

    /// A client that trusts them, and says who it is: firewalls refuse one that does not.
    pub fn http_client(&self) -> ClientBuilder {
        Client::builder()
            .user_agent(concat!("TimeMachine/", env!("CARGO_PKG_VERSION")))
            .tls_certs_merge(self.0.iter().flat_map(|it| Certificate::from_der(it)))
    }

    /// For a client that can only replace the system's. `None` if the file adds nothing.
    pub fn with_the_systems_as_pem(&self) -> Option<Vec<u8>> {
        (!self.0.is_empty()).then(|| {
            let mut all = rustls_native_certs::load_native_certs().certs;
            all.retain(is_usable);
            all.extend_from_slice(&self.0);
            as_pem(&all)
        })
    }
}

fn is_usable(certificate: &CertificateDer<'_>) -> bool {
    RootCertStore::empty().add(certificate.clone()).is_ok()
}

pub fn as_pem(certificates: &[impl AsRef<[u8]>]) -> Vec<u8> {
    let block = |der| {
        let text = BASE64_STANDARD.encode(der);
        format!("-----BEGIN CERTIFICATE-----\n{text}\n-----END CERTIFICATE-----\n").into_bytes()
    };
    certificates.iter().flat_map(block).collect()
}
