//! Ctrl-C, for commands that block on a person or a bot and have nothing to clean up.

use std::time::Duration;

use crate::sandbox::Interrupts;
use crate::support::error::{Error, IoContext, Result, exit_status};

/// From now on Ctrl-C ends the command at once, with the usual status. Its bots end with it.
pub fn exit_at_once() -> Result<()> {
    let interrupts = Interrupts::install();
    let watch = move || {
        while interrupts.count() == 0 {
            std::thread::sleep(Duration::from_millis(50));
        }
        noteln!();
        std::process::exit(exit_status(&Err(Error::Interrupted)).into());
    };
    std::thread::Builder::new().spawn(watch).map(drop).trying_to("start a thread")
}
