//! The TCP connection of a bot that reaches the referee through a socket, and not its pipes.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use tokio::runtime::Handle;

/// Other games hold a fixed port only while their bots start.
const WAIT_FOR_PORT: Duration = Duration::from_secs(120);

/// Where a bot looks for the referee.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub host_variable: &'static str,
    pub port_variable: &'static str,
    pub usual_port: u16,
    /// Whether it takes the usual port, whatever the variable says.
    pub is_fixed: bool,
}

/// How this system lets a bot connect.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux has a sandbox"))]
pub enum Reach {
    /// The sandbox hands it a connection that is made already, so nothing listens.
    Private,
    /// We listen on this machine's loopback address, until the first program connects.
    Loopback,
    /// The sandbox blocks the network, and for this reason cannot let one connection through.
    Blocked(String),
}

pub enum Connection {
    Listening(TcpListener, Handle),
    /// One socket twice: to ask the system at once, and to wait for it.
    Made(TcpStream, tokio::net::TcpStream),
    Refused,
}

impl Connection {
    /// With the port. Call it inside a tokio runtime.
    pub fn listen(address: &Address) -> io::Result<(Connection, u16)> {
        let (port, began) = (if address.is_fixed { address.usual_port } else { 0 }, Instant::now());
        let listener = loop {
            match TcpListener::bind((Ipv4Addr::LOCALHOST, port)) {
                Err(error) if error.kind() != ErrorKind::AddrInUse => return Err(error),
                Err(_) if began.elapsed() > WAIT_FOR_PORT => {
                    let why = format!("it needs port {port}, which another program keeps in use");
                    return Err(io::Error::other(why));
                }
                Err(_) => std::thread::sleep(Duration::from_millis(20)),
                Ok(listener) => break listener,
            }
        };
        listener.set_nonblocking(true)?;
        let port = listener.local_addr()?.port();
        Ok((Connection::Listening(listener, Handle::current()), port))
    }

    /// With the bot's end. Call it inside a tokio runtime.
    pub fn pair() -> io::Result<(Connection, TcpStream)> {
        let (ours, theirs) = Connection::loopback_pair()?;
        Ok((Connection::over(ours)?, theirs))
    }

    /// Two connected sockets. Any other program that calls meanwhile is turned away.
    pub fn loopback_pair() -> io::Result<(TcpStream, TcpStream)> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let theirs = TcpStream::connect(listener.local_addr()?)?;
        // Otherwise the second of two short lines would wait 40 ms, on the bot's clock.
        theirs.set_nodelay(true)?;
        loop {
            let (ours, peer) = listener.accept()?;
            if peer == theirs.local_addr()? {
                return Ok((ours, theirs));
            }
        }
    }

    fn over(stream: TcpStream) -> io::Result<Connection> {
        stream.set_nodelay(true)?;
        let watched = stream.try_clone()?;
        // On Windows each handle has a mode of its own.
        stream.set_nonblocking(true).and(watched.set_nonblocking(true))?;
        Ok(Connection::Made(stream, tokio::net::TcpStream::from_std(watched)?))
    }

    /// The referee speaks first, so this is also where a bot's call is accepted.
    pub fn try_write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Connection::Listening(listener, runtime) = self {
            let runtime = runtime.clone();
            let _context = runtime.enter();
            *self = Connection::over(listener.accept()?.0)?;
        }
        match self {
            Connection::Made(stream, _) => stream.write(bytes),
            _ => Err(ErrorKind::BrokenPipe.into()),
        }
    }

    pub fn try_read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Connection::Made(stream, _) => stream.read(buffer),
            _ => Err(ErrorKind::WouldBlock.into()),
        }
    }

    pub fn poll_read(&self, cx: &mut Context<'_>, buffer: &mut [u8]) -> Poll<io::Result<usize>> {
        let Connection::Made(_, watched) = self else { return Poll::Pending };
        loop {
            ready!(watched.poll_read_ready(cx))?;
            match watched.try_read(buffer) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                read => return Poll::Ready(read),
            }
        }
    }

    /// Frees the port of a bot that never called.
    pub fn stop_listening(&mut self) {
        if matches!(self, Connection::Listening(..)) {
            *self = Connection::Refused;
        }
    }

    pub fn stop_writing(&mut self) {
        if let Connection::Made(stream, _) = self {
            let _ = stream.shutdown(Shutdown::Write);
        }
    }
}
