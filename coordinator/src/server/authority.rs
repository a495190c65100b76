//! A study's own certificate authority.

use std::fs;
use std::path::Path;

use rcgen::{
    BasicConstraints, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair,
};
use serde::{Deserialize, Serialize};
use store::{Draft, Store, StoreError};
use tonic::transport::{Certificate, Identity, ServerTlsConfig};

/// A certificate and its private key, as PEM.
#[derive(Serialize, Deserialize)]
pub(super) struct Credential {
    pub certificate: String,
    pub key: String,
}

/// The only two certificates that an authority ever signs: its own key is not kept.
#[derive(Serialize, Deserialize)]
pub(super) struct Credentials {
    /// The port last listened on. It is kept here since an edit of the study removes the join file.
    pub port: Option<u16>,
    pub authority: String,
    coordinator: Credential,
    pub worker: Credential,
}

impl Credentials {
    /// Those of a results directory. They outlast a restart, so copies of the join file stay good.
    pub fn of(store: &Store) -> Self {
        let text = fs::read_to_string(store.credentials_path());
        let kept = text.ok().and_then(|text| toml::from_str(&text).ok());
        kept.unwrap_or_else(|| Self::issue().expect("fixed, valid parameters"))
    }

    /// Writes them even if they are unchanged, since a copy of the directory may have lost the
    /// file's mode.
    pub fn save(&self, store: &Store) -> Result<(), StoreError> {
        write_secret(&store.credentials_path(), &toml::to_string(self).expect("plain data"))
    }

    /// Admits no client but this study's workers.
    pub fn tls(&self) -> ServerTlsConfig {
        ServerTlsConfig::new()
            .identity(Identity::from_pem(&self.coordinator.certificate, &self.coordinator.key))
            .client_ca_root(Certificate::from_pem(&self.authority))
    }

    fn issue() -> Result<Self, rcgen::Error> {
        let named = |name: &str| {
            let mut parameters = CertificateParams::new([name.to_owned()])?;
            parameters.distinguished_name.push(DnType::CommonName, name);
            Ok((parameters, KeyPair::generate()?))
        };
        let (mut parameters, key) = named("authority.skewlab.invalid")?;
        parameters.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        let authority = parameters.self_signed(&key)?.pem();
        let issuer = Issuer::new(parameters, key);
        // Each is good for one side only, so a worker cannot pose as the coordinator.
        let sign = |name, side| {
            let (mut parameters, key) = named(name)?;
            parameters.extended_key_usages = vec![side];
            let certificate = parameters.signed_by(&key, &issuer)?.pem();
            Ok::<_, rcgen::Error>(Credential { certificate, key: key.serialize_pem() })
        };
        Ok(Self {
            port: None,
            authority,
            coordinator: sign(proto::SERVER_NAME, ExtendedKeyUsagePurpose::ServerAuth)?,
            worker: sign("worker.skewlab.invalid", ExtendedKeyUsagePurpose::ClientAuth)?,
        })
    }
}

/// Writes a file that only its owner can read.
pub(super) fn write_secret(path: &Path, text: &str) -> Result<(), StoreError> {
    Draft::with_mode(path, 0o600)?.commit_with(text, path)
}
