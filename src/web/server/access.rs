//! Who may ask what. Any site that the user visits can send requests to a local port, and can
//! point a name of its own at one, so being on loopback proves nothing by itself.

use std::net::IpAddr;

use axum::http::uri::Authority;
use axum::http::{HeaderMap, Method, header};

use super::refusal::{Refusal, Reply};

pub struct Access {
    address: IpAddr,
    /// The host names that are ours, besides `localhost`.
    names: Vec<String>,
    read_only: bool,
}

impl Access {
    /// A further name means that a proxy lets others in, so it makes the server read-only too.
    pub fn new(address: IpAddr, mut names: Vec<String>) -> Access {
        let read_only = !address.is_loopback() || !names.is_empty();
        if !address.is_loopback() {
            let own = crate::sandbox::host_name();
            names.extend([format!("{own}.local"), own]);
        }
        Access { address, names, read_only }
    }

    pub fn address(&self) -> IpAddr {
        self.address
    }

    pub fn is_read_only(&self) -> bool {
        self.read_only
    }

    pub fn check(&self, method: &Method, path: &str, headers: &HeaderMap) -> Reply<()> {
        let mut hosts = headers.get_all(header::HOST).iter();
        let host = hosts.next().filter(|_| hosts.next().is_none());
        let Some(host) = host.and_then(|host| host.to_str().ok()).filter(|host| self.is_ours(host))
        else {
            return Err(Refusal::forbidden(
                "This server does not go by that name. Use the address that `kalah serve` printed, \
                 or start it with --allow-host NAME.",
            ));
        };
        let is_own_page = |origin: &str| {
            let site = origin.strip_prefix("http://").or(origin.strip_prefix("https://"));
            site.is_some_and(|site| site.eq_ignore_ascii_case(host))
        };
        let mut origins = headers.get_all(header::ORIGIN).iter();
        // A link from a course page may lead to the page itself, but no further.
        let fetched_by_others = path != "/"
            && headers
                .get("sec-fetch-site")
                .is_some_and(|site| site != "same-origin" && site != "none");
        if fetched_by_others || !origins.all(|origin| origin.to_str().is_ok_and(is_own_page)) {
            return Err(Refusal::forbidden("Only this server's own page may ask it."));
        }
        if self.read_only && !matches!(*method, Method::GET | Method::HEAD) {
            return Err(Refusal::forbidden("This server is open to others, so it is read-only."));
        }
        Ok(())
    }

    /// The port is not compared, because a tunnel may change it.
    fn is_ours(&self, host: &str) -> bool {
        let Some(authority) = host.parse::<Authority>().ok().filter(|_| !host.contains('@')) else {
            return false;
        };
        let name = authority.host();
        match name.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) => address.is_loopback() || !self.address.is_loopback(),
            Err(_) => {
                let mut ours = self.names.iter().map(String::as_str).chain(["localhost"]);
                ours.any(|ours| ours.eq_ignore_ascii_case(name))
            }
        }
    }
}
