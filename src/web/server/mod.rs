//! `kalah serve`: a live page for a run, and a board to play on.
//!
//! A request names a bot or a game only to look it up in lists that we made, so nothing in it
//! ever becomes a path or a command.

mod access;
pub(super) mod analysis;
pub(super) mod connections;
mod game;
mod line;
mod lobby;
mod open_games;
pub(super) mod queries;
pub(super) mod refusal;
pub(super) mod routes;
pub(super) mod watcher;

use std::net::TcpListener;
use std::path::Path;
use std::sync::{Arc, Mutex};

pub use access::Access;
pub use lobby::Lobby;

use super::page::{Page, PageKind};
use crate::sandbox::Interrupts;
use crate::support::error::Result;
use connections::Capacity;
use open_games::OpenGames;
use routes::Site;
use watcher::RunWatcher;

const CAPACITY: Capacity = Capacity { connections: 500, threads: 4 };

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
        let listener = connections::listen(access.address(), port)?;
        let title = run.map_or("Kalah".into(), super::data::title_of);
        let page = Page::new(PageKind::Served, &title, maud::Markup::default());
        let site = Site {
            access,
            policy: page.security_policy(),
            page: page.render().into(),
            watcher,
            analyser: Default::default(),
            open_games: lobby.map(OpenGames::new),
        };
        Ok(Server { listener, site: Arc::new(site) })
    }

    /// The page's address on this machine, and on others if they can reach it by another.
    pub fn urls(&self) -> Result<(String, Option<String>)> {
        connections::urls_of(&self.listener)
    }

    /// Serves until it is interrupted, and then ends every bot.
    pub fn run(self, interrupts: Interrupts) -> Result<()> {
        let Server { listener, site } = self;
        let router = routes::router(Arc::clone(&site));
        let close = || site.open_games.as_ref().is_none_or(OpenGames::close_all);
        connections::serve(listener, router, CAPACITY, interrupts, &close)
    }
}
