//! The gRPC transport: turns remote workers into a session's events.

mod authority;
mod service;

use std::io;
use std::net::{IpAddr, Ipv6Addr, SocketAddr, TcpListener, ToSocketAddrs};
use std::path::PathBuf;
use std::sync::mpsc::Sender;
use std::time::Duration;

use proto::coordinator_server::CoordinatorServer;
use proto::{Build, JoinFile, MAX_MESSAGE_BYTES};
use tokio::runtime::{self, Runtime};
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tonic::transport::server::TcpIncoming;

use crate::transport::Event;
use authority::{Credentials, write_secret};
use service::Service;
use store::{Store, StoreError, process_name};

/// Decoding rows is all that these threads do.
const THREADS: usize = 2;
/// A stranger who connects and says nothing holds a socket for this long.
const HANDSHAKE: Duration = Duration::from_secs(20);
/// Frees the sockets of machines that have vanished.
const KEEPALIVE: Duration = Duration::from_secs(60);
/// How long workers get to hear that the study is complete.
const FAREWELL: Duration = Duration::from_secs(1);
/// Thousands of workers start in the same second.
const BACKLOG: u32 = 4096;

/// How to serve.
pub struct Options {
    /// The address to listen on, with or without a port.
    pub bind: String,
    /// The host that workers are told, if it is not the one listened on or this machine's name.
    pub advertise: Option<String>,
    /// How long a worker may be silent.
    pub lease_seconds: u32,
    /// What workers must match.
    pub build: Build,
}

/// Why a server could not start.
#[derive(Debug, thiserror::Error)]
pub enum ServerError {
    /// The address cannot be used.
    #[error("cannot listen on {0}: {1}")]
    Address(String, io::Error),
    /// The credentials or the join file cannot be written.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// The stored credentials are not valid.
    #[error("cannot use {}/credentials.toml; remove it to get new ones", .0.display())]
    Credentials(PathBuf),
    /// The system has no threads or sockets to spare.
    #[error("cannot start the server: {0}")]
    System(#[from] io::Error),
}

/// A listening server. Dropping it drops its workers, who then wait for another.
pub struct Server {
    runtime: Runtime,
    serving: JoinHandle<Result<(), tonic::transport::Error>>,
    shutdown: oneshot::Sender<()>,
    local: SocketAddr,
    join: JoinFile,
    join_path: PathBuf,
}

impl Server {
    /// Listens, then writes the store's join file.
    pub fn start(
        store: &Store,
        options: Options,
        events: Sender<Event>,
    ) -> Result<Self, ServerError> {
        // The usual soft limit is 1024, and each worker takes a socket.
        let _ = rlimit::increase_nofile_limit(1 << 20);
        let runtime =
            runtime::Builder::new_multi_thread().worker_threads(THREADS).enable_all().build()?;
        let entered = runtime.enter();
        let join_path = store.join_path();
        let mut credentials = Credentials::of(store);
        let listener = listen(&options.bind, credentials.port)
            .map_err(|cause| ServerError::Address(options.bind, cause))?;
        let local = listener.local_addr()?;

        credentials.port = Some(local.port());
        credentials.save(store)?;
        let server = tonic::transport::Server::builder()
            .tls_config(credentials.tls().timeout(HANDSHAKE))
            .map_err(|_| ServerError::Credentials(store.directory().to_owned()))?
            .http2_keepalive_interval(Some(KEEPALIVE))
            .http2_keepalive_timeout(Some(
                KEEPALIVE.max(Duration::from_secs(options.lease_seconds.into())),
            ));
        let service = CoordinatorServer::new(Service::new(store.clone(), options.build, events))
            .max_decoding_message_size(MAX_MESSAGE_BYTES);
        let (shutdown, told) = oneshot::channel();
        let incoming = TcpIncoming::from(listener).with_nodelay(Some(true));
        let told = async { _ = told.await };
        let serving = runtime.spawn(server.serve_with_incoming_shutdown(service, incoming, told));
        drop(entered);

        let join = JoinFile {
            address: advertised(local, options.advertise),
            coordinator: process_name().to_owned(),
            complete: false,
            lease_seconds: options.lease_seconds,
            authority: credentials.authority,
            certificate: credentials.worker.certificate,
            key: credentials.worker.key,
        };
        write_secret(&join_path, &join.to_toml())?;
        Ok(Self { runtime, serving, shutdown, local, join, join_path })
    }

    /// The address in the join file.
    pub fn address(&self) -> &str {
        &self.join.address
    }

    /// An address that reaches it from this machine.
    pub fn local_address(&self) -> SocketAddr {
        match self.local.ip() {
            IpAddr::V4(ip) if ip.is_unspecified() => ([127, 0, 0, 1], self.local.port()).into(),
            IpAddr::V6(ip) if ip.is_unspecified() => {
                (Ipv6Addr::LOCALHOST, self.local.port()).into()
            }
            _ => self.local,
        }
    }

    /// Tells workers that come later that the study is complete, and lets the present ones leave.
    pub fn finish(self) -> Result<(), StoreError> {
        write_secret(&self.join_path, &JoinFile { complete: true, ..self.join }.to_toml())?;
        drop(self.shutdown);
        _ = self.runtime.block_on(async { tokio::time::timeout(FAREWELL, self.serving).await });
        Ok(())
    }
}

/// Without a port it takes the last one if it can, so that copies of the join file stay good.
fn listen(bind: &str, last_port: Option<u16>) -> io::Result<tokio::net::TcpListener> {
    let mut addresses = bind.to_socket_addrs().or_else(|_| (bind, 0).to_socket_addrs())?;
    let address = addresses.next().ok_or(io::ErrorKind::AddrNotAvailable)?;
    let again = last_port.filter(|_| address.port() == 0);
    let again = again.and_then(|port| TcpListener::bind((address.ip(), port)).ok());
    let listener = again.map_or_else(|| TcpListener::bind(address), Ok)?;
    listener.set_nonblocking(true)?;
    // Listening again is how a backlog is lengthened.
    tokio::net::TcpSocket::from_std_stream(std::os::fd::OwnedFd::from(listener).into())
        .listen(BACKLOG)
}

fn advertised(local: SocketAddr, host: Option<String>) -> String {
    let own = || gethostname::gethostname().to_string_lossy().into_owned();
    match host.or_else(|| local.ip().is_unspecified().then(own)) {
        Some(host) if host.parse::<Ipv6Addr>().is_ok() => format!("[{host}]:{}", local.port()),
        Some(host) => format!("{host}:{}", local.port()),
        None => local.to_string(),
    }
}
