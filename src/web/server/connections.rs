//! Listening, and accepting connections so that slow or silent visitors cannot lock the others out.

use std::convert::Infallible;
use std::io::{ErrorKind, Write};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};
use std::sync::{Arc, Weak};
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::task::AbortHandle;

use crate::sandbox::{self, Interrupts};
use crate::support::error::{Error, IoContext, Result};

const DEFAULT_PORT: u16 = 4646;
const MAX_HEAD_BYTES: usize = 64 << 10;
/// It also ends a connection that is kept open between requests.
const TIME_FOR_HEAD: Duration = Duration::from_secs(10);
const INTERRUPT_CHECK_INTERVAL: Duration = Duration::from_millis(50);
const TOO_BUSY: &str = "HTTP/1.1 503 Service Unavailable\r\nconnection: close\r\nretry-after: 5\r\n\
    content-type: application/json\r\n\r\n\
    {\"error\":\"The server has as many connections as it can take. Try again in a moment.\"}";

#[derive(Clone, Copy)]
pub struct Capacity {
    pub connections: usize,
    /// For the work that would hold up the thread that answers requests.
    pub threads: usize,
}

/// Every request has the one that it came by, as an extension.
#[derive(Clone, Default)]
pub struct Connection(Weak<()>);

impl Connection {
    /// While the result lives, this connection does not give way to newer ones.
    pub fn keep(&self) -> Option<Arc<()>> {
        self.0.upgrade()
    }
}

/// Without a port it takes the default one, or any other if that is in use.
pub fn listen(address: IpAddr, port: Option<u16>) -> Result<TcpListener> {
    let wanted = SocketAddr::new(address, port.unwrap_or(DEFAULT_PORT));
    let bound = match TcpListener::bind(wanted) {
        Err(_) if port.is_none() => TcpListener::bind((address, 0)),
        bound => bound,
    };
    bound.map_err(|error| {
        let problem = format!("cannot listen on {wanted}: {error}");
        match error.kind() {
            ErrorKind::AddrInUse | ErrorKind::PermissionDenied => {
                Error::input(format!("{problem}. Choose another --port, or 0 for any free one."))
            }
            ErrorKind::AddrNotAvailable => Error::input(format!(
                "{problem}. Give --host an address of this machine, or 0.0.0.0 for all of them."
            )),
            _ => Error::host(problem),
        }
    })
}

/// The server's address on this machine, and on others if they can reach it by another.
pub fn urls_of(listener: &TcpListener) -> Result<(String, Option<String>)> {
    let bound = listener.local_addr().trying_to("find the server's address")?;
    let own = match bound.ip() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
        address => address,
    };
    let remote =
        (own != bound.ip()).then(|| format!("http://{}:{}/", sandbox::host_name(), bound.port()));
    Ok((format!("http://{}/", SocketAddr::new(own, bound.port())), remote))
}

/// Serves until it is interrupted, and then calls `close` until that says that all is closed.
pub fn serve(
    listener: TcpListener,
    router: Router,
    capacity: Capacity,
    interrupts: Interrupts,
    close: &dyn Fn() -> bool,
) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .max_blocking_threads(capacity.threads)
        .build()
        .trying_to("start the server")?;
    sandbox::raise_descriptor_limit();
    let wait_until = async |done: &dyn Fn() -> bool| {
        while !done() {
            tokio::time::sleep(INTERRUPT_CHECK_INTERVAL).await;
        }
    };
    let served = runtime.block_on(async {
        // A whole class may connect at once, and the usual queue holds 128.
        #[cfg(unix)]
        rustix::net::listen(&listener, capacity.connections as i32)?;
        listener.set_nonblocking(true)?;
        let listener = tokio::net::TcpListener::from_std(listener)?;
        let interrupted = || interrupts.count() > 0;
        tokio::select! {
            never = accept(listener, router, capacity.connections) => match never {},
            () = wait_until(&interrupted) => {}
        }
        wait_until(&|| close() || interrupts.count() > 2).await;
        Ok(())
    });
    runtime.shutdown_background();
    served.trying_to("serve the page").and(Err(Error::Interrupted))
}

async fn accept(mut listener: tokio::net::TcpListener, router: Router, most: usize) -> Infallible {
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new())
        .header_read_timeout(TIME_FOR_HEAD)
        .max_header_size(MAX_HEAD_BYTES)
        .max_buf_size(2 * MAX_HEAD_BYTES);
    let mut open: Vec<(AbortHandle, Arc<()>)> = Vec::new();
    loop {
        let (socket, _) = Listener::accept(&mut listener).await;
        open.retain(|(connection, _)| !connection.is_finished());
        if open.len() >= most {
            // The oldest gives way, since a browser whose connection was closed opens another.
            let Some(idle) = open.iter().position(|(_, mark)| Arc::strong_count(mark) == 1) else {
                let _ = socket.into_std().and_then(|mut it| it.write_all(TOO_BUSY.as_bytes()));
                continue;
            };
            open.remove(idle).0.abort();
        }
        let (routes, mark) = (TowerToHyperService::new(router.clone()), Arc::new(()));
        let own = Connection(Arc::downgrade(&mark));
        let service = service_fn(move |mut request: hyper::Request<_>| {
            request.extensions_mut().insert(own.clone());
            routes.call(request)
        });
        let connection = tokio::spawn(http.serve_connection(TokioIo::new(socket), service));
        open.push((connection.abort_handle(), mark));
    }
}
