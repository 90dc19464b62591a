//! From the config to the server's address, credentials and TLS.

use async_nats::{ConnectOptions, ServerAddr};
use percent_encoding::percent_decode_str;

use crate::config::NatsConfig;

pub(super) fn server(config: &NatsConfig) -> Result<ServerAddr, String> {
    let server: ServerAddr =
        config.url.parse().map_err(|cause| format!("cannot use the NATS url: {cause}"))?;
    if server.host().is_empty() {
        return Err("cannot use the NATS url: it names no host".into());
    }
    Ok(server)
}

/// The config's own keys come before what is in the URL: `USER:PASSWORD@` or `TOKEN@`.
pub(super) async fn options(config: &NatsConfig, server: &ServerAddr) -> Result<ConnectOptions, String> {
    let decoded = |part: Option<&str>| part.map(|it| percent_decode_str(it).decode_utf8_lossy().into_owned());
    let (user, password) = (decoded(server.username()), decoded(server.password()));
    let token = config.token.clone().or(user.clone().filter(|_| password.is_none() && config.user.is_none()));
    let mut options = ConnectOptions::new();
    if let Some((user, password)) = config.user.clone().zip(config.password.clone()).or(user.zip(password)) {
        options = options.user_and_password(user, password);
    }
    if let Some(token) = token {
        options = options.token(token);
    }
    if let Some(seed) = &config.nkey_seed {
        options = options.nkey(seed.clone());
    }
    if let Some(path) = &config.credentials_file {
        let read = options.credentials_file(path).await;
        options = read.map_err(|cause| format!("cannot use the credentials {}: {cause}", path.display()))?;
    }
    if let Some(path) = &config.ca_file {
        options = options.add_root_certificates(path.clone()).require_tls(true);
    }
    if let Some((certificate, key)) = config.cert_file.clone().zip(config.key_file.clone()) {
        options = options.add_client_certificate(certificate, key).require_tls(true);
    }
    Ok(options)
}
