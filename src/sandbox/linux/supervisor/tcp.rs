//! Letting a program reach the referee by TCP, and nothing else.
//!
//! The referee has made the connection already. The program is given that socket whenever it asks
//! for one, and its `connect` is only answered, never carried out. A socket that has been connected
//! can neither listen nor lead anywhere else without a `connect`.

use std::io;
use std::net::Ipv4Addr;
use std::os::fd::OwnedFd;

use rustix::io::Errno;

pub struct OwnConnection {
    /// The program's end, until it has connected.
    socket: Option<OwnedFd>,
    port: u16,
}

impl OwnConnection {
    pub fn new(socket: OwnedFd, port: u16) -> OwnConnection {
        OwnConnection { socket: Some(socket), port }
    }

    /// The answer to `socket(AF_INET, kind, protocol)`. Runtimes ask more than once, to learn
    /// whether the system has IPv4.
    pub fn socket(&self, kind: libc::c_int, protocol: libc::c_int) -> io::Result<&OwnedFd> {
        let is_tcp = kind & !(libc::SOCK_NONBLOCK | libc::SOCK_CLOEXEC) == libc::SOCK_STREAM
            && matches!(protocol, 0 | libc::IPPROTO_TCP);
        let socket = self.socket.as_ref().filter(|_| is_tcp).ok_or(Errno::PERM)?;
        rustix::io::ioctl_fionbio(socket, kind & libc::SOCK_NONBLOCK != 0)?;
        Ok(socket)
    }

    /// The answer to `connect` with this `sockaddr_in`.
    pub fn connect(&mut self, address: &[u8]) -> io::Result<()> {
        let &[_, _, high, low, a, b, c, d, ..] = address else { return Err(Errno::INVAL.into()) };
        let host = Ipv4Addr::new(a, b, c, d);
        if u16::from_be_bytes([high, low]) != self.port
            || !(host.is_loopback() || host.is_unspecified())
        {
            return Err(Errno::NETUNREACH.into());
        }
        self.socket = None;
        Ok(())
    }
}
