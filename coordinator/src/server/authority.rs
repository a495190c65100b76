//! A study's own certificate authority.

use std::fs;
use std::path::Path;

use rcgen::{
    BasicConstraints, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair,
};
use serde::{Deserialize, Serialize};
use store::StoreError;
use tonic::transport::{Certificate, Identity, ServerTlsConfig};

use super::write_secret;

const FILE: &str = "credentials.toml";

/// A certificate and its private key, as PEM.
#[derive(Serialize, Deserialize)]
pub(super) struct Credential {
    pub certificate: String,
    pub key: String,
}

/// The only two certificates that an authority ever signs: its own key is not kept.
#[derive(Serialize, Deserialize)]
pub(super) struct Credentials {
    pub authority: String,
    coordinator: Credential,
    pub worker: Credential,
}

impl Credentials {
    /// Those of a results directory. They outlast a restart, so copies of the join file stay good.
    pub fn of(directory: &Path) -> Result<Self, StoreError> {
        let path = directory.join(FILE);
        let kept = fs::read_to_string(&path).ok().and_then(|text| toml::from_str(&text).ok());
        let credentials = kept.unwrap_or_else(|| Self::issue().expect("fixed, valid parameters"));
        // Written each time, since a copy of the directory may have lost the file's mode.
        write_secret(&path, &toml::to_string(&credentials).expect("plain data"))?;
        Ok(credentials)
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
            authority,
            coordinator: sign(proto::SERVER_NAME, ExtendedKeyUsagePurpose::ServerAuth)?,
            worker: sign("worker.skewlab.invalid", ExtendedKeyUsagePurpose::ClientAuth)?,
        })
    }
}
