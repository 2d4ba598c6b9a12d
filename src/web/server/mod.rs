//! `kalah serve`: a live page for a run, and a board to play on.
//!
//! A request names a bot or a game only by its number or id in lists that we made, so nothing in
//! it ever becomes a path or a command.

mod access;
mod connections;
mod game;
mod lobby;
mod open_games;
pub(super) mod queries;
mod refusal;
pub(super) mod routes;
pub(super) mod watcher;

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub use access::Access;
pub use lobby::Lobby;

use super::page::{Page, PageKind};
use crate::sandbox::{self, Interrupts};
use crate::support::error::{Error, IoContext, Result};
use open_games::OpenGames;
use routes::Site;
use watcher::RunWatcher;

const DEFAULT_PORT: u16 = 4646;

const INTERRUPT_CHECK_INTERVAL: Duration = Duration::from_millis(50);

pub struct Server {
    listener: TcpListener,
    site: Arc<Site>,
}

impl Server {
    /// Without a port it takes the default one, or any other if that is in use.
    pub fn bind(
        access: Access,
        port: Option<u16>,
        run: Option<&Path>,
        lobby: Option<Lobby>,
    ) -> Result<Server> {
        let watcher = run.map(RunWatcher::start).transpose()?.map(Mutex::new);
        let listener = listen(access.address(), port)?;
        let title = run.map_or("Kalah".into(), super::data::title_of);
        let page = Page::new(PageKind::Served, &title, maud::Markup::default());
        let site = Site {
            access,
            policy: format!("{}; frame-ancestors 'none'", page.security_policy()),
            page: page.render().into(),
            watcher,
            open_games: lobby.map(OpenGames::new),
        };
        Ok(Server { listener, site: Arc::new(site) })
    }

    /// The page's address on this machine, and on others if they can reach it by another.
    pub fn urls(&self) -> Result<(String, Option<String>)> {
        let bound = self.listener.local_addr().trying_to("find the server's address")?;
        let own = match bound.ip() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
            address => address,
        };
        let remote = (own != bound.ip())
            .then(|| format!("http://{}:{}/", sandbox::host_name(), bound.port()));
        Ok((format!("http://{}/", SocketAddr::new(own, bound.port())), remote))
    }

    /// Serves until it is interrupted, and then ends every bot.
    pub fn run(self, interrupts: Interrupts) -> Result<()> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .max_blocking_threads(4)
            .build()
            .trying_to("start the server")?;
        let Server { listener, site } = self;
        sandbox::raise_descriptor_limit();
        let wait_until = async |done: &dyn Fn() -> bool| {
            while !done() {
                tokio::time::sleep(INTERRUPT_CHECK_INTERVAL).await;
            }
        };
        let served = runtime.block_on(async {
            listener.set_nonblocking(true)?;
            let listener = tokio::net::TcpListener::from_std(listener)?;
            let interrupted = || interrupts.count() > 0;
            tokio::select! {
                never = connections::serve(listener, routes::router(Arc::clone(&site))) => match never {},
                () = wait_until(&interrupted) => {}
            }
            if let Some(open_games) = &site.open_games {
                wait_until(&|| open_games.close_all() || interrupts.count() > 2).await;
            }
            Ok(())
        });
        runtime.shutdown_background();
        served.trying_to("serve the page").and(Err(Error::Interrupted))
    }
}

fn listen(address: IpAddr, port: Option<u16>) -> Result<TcpListener> {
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
