//! Telling what is wrong with one bot from what is wrong with the run.

use crate::support::error::Error;

#[derive(Debug)]
pub enum Problem {
    /// The bot cannot be built or run. It costs that bot alone.
    Bot(String),
    /// The host or the command is at fault, so no bot is blamed.
    Run(Error),
}

impl From<Error> for Problem {
    fn from(error: Error) -> Problem {
        Problem::Run(error)
    }
}

impl Problem {
    /// Bad input that was found in a bot's own files is that bot's problem.
    pub fn in_files(error: Error) -> Problem {
        match error {
            Error::Input(message) => Problem::Bot(message),
            other => Problem::Run(other),
        }
    }
}

/// Keeps a bot's own problem as data, and passes any other on.
pub fn separate<T>(result: Result<T, Problem>) -> Result<Result<T, String>, Error> {
    match result {
        Ok(value) => Ok(Ok(value)),
        Err(Problem::Bot(why)) => Ok(Err(why)),
        Err(Problem::Run(error)) => Err(error),
    }
}
