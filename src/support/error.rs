//! Why a command stops, and the exit status that follows. A bot's fault is data, never an error.

use std::fmt::Display;
use std::io;
use std::path::Path;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Bad usage or input: the message names the place and the fix.
    #[error("{0}")]
    Input(String),
    /// Our own or the host's failure.
    #[error("{0}")]
    Host(String),
    #[error("interrupted")]
    Interrupted,
}

/// How a command that ran to its end came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done,
    /// `check` or `verify` found a fault.
    FaultFound,
}

impl Error {
    pub fn input(message: impl Display) -> Error {
        Error::Input(message.to_string())
    }

    pub fn host(message: impl Display) -> Error {
        Error::Host(message.to_string())
    }

    /// The same error, with `context` in front of its message.
    pub fn after(self, context: impl Display) -> Error {
        match self {
            Error::Input(why) => Error::Input(format!("{context}{why}")),
            Error::Host(why) => Error::Host(format!("{context}{why}")),
            Error::Interrupted => self,
        }
    }
}

pub fn exit_status(result: &Result<Exit>) -> u8 {
    match result {
        Ok(Exit::Done) => 0,
        Ok(Exit::FaultFound) => 1,
        Err(Error::Input(_)) => 2,
        Err(Error::Host(_)) => 3,
        Err(Error::Interrupted) => 130,
    }
}

/// Names the file in an I/O error, and decides whether the user or the host must fix it.
pub trait IoContext<T> {
    fn reading(self, path: &Path) -> Result<T>;
    fn writing(self, path: &Path) -> Result<T>;
    /// For a failure that no path explains: "cannot {action}: ...".
    fn trying_to(self, action: &str) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn reading(self, path: &Path) -> Result<T> {
        self.map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Error::Input(crate::support::text::missing_path(path)),
            _ => about_file("read", path, &error),
        })
    }

    fn writing(self, path: &Path) -> Result<T> {
        self.map_err(|error| about_file("write", path, &error))
    }

    fn trying_to(self, action: &str) -> Result<T> {
        self.map_err(|error| Error::Host(format!("cannot {action}: {error}")))
    }
}

fn about_file(verb: &str, path: &Path, error: &io::Error) -> Error {
    use io::ErrorKind::{
        AlreadyExists, InvalidFilename, IsADirectory, NotADirectory, PermissionDenied,
    };
    let message = format!("cannot {verb} {}: {error}", path.display());
    match error.kind() {
        AlreadyExists | InvalidFilename | IsADirectory | NotADirectory | PermissionDenied => {
            Error::Input(message)
        }
        _ => Error::Host(message),
    }
}
