//! All that a worker needs: where the coordinator is, and credentials for it.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint, Identity};

/// The name in a coordinator's certificate. Only the study's authority can vouch for it, so the
/// machine's own names play no part.
pub const SERVER_NAME: &str = "coordinator.skewlab.invalid";

/// The content of `join.toml`. It holds a secret, so it has no `Debug`.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct JoinFile {
    /// The coordinator's `host:port`.
    pub address: String,
    /// The coordinator's host and process id.
    pub coordinator: String,
    /// Whether the study is complete, so that there is nothing to join.
    pub complete: bool,
    /// How long either side may be silent before the other gives up on it.
    pub lease_seconds: u32,
    /// The certificate of the study's authority, as PEM.
    pub authority: String,
    /// The workers' certificate, as PEM.
    pub certificate: String,
    /// The workers' private key, as PEM.
    pub key: String,
}

impl JoinFile {
    /// Reads its text. The error never quotes that text.
    pub fn parse(text: &str) -> Result<Self, String> {
        toml::from_str(text).map_err(|error| error.message().to_owned())
    }

    /// Its text.
    pub fn to_toml(&self) -> String {
        let heading = "# For `skewlab work`. Whoever can read this file can read the study's data and send it rows.";
        format!("{heading}\n{}", toml::to_string(self).expect("plain data"))
    }

    /// How long either side may be silent before the other gives up on it.
    pub fn lease(&self) -> Duration {
        Duration::from_secs(self.lease_seconds.max(1).into())
    }

    /// The way to the coordinator at `address`.
    pub fn endpoint(&self, address: &str) -> Result<Endpoint, tonic::transport::Error> {
        let tls = ClientTlsConfig::new()
            .domain_name(SERVER_NAME)
            .ca_certificate(Certificate::from_pem(&self.authority))
            .identity(Identity::from_pem(&self.certificate, &self.key));
        // With any other scheme, tonic would skip TLS.
        Endpoint::from_shared(format!("https://{address}"))?.tls_config(tls)
    }
}
