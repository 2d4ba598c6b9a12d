//! Counting Ctrl-C and similar signals. Bots are in groups of their own, so they never get ours.

use std::sync::Once;
use std::sync::atomic::{AtomicU32, Ordering};

static COUNT: AtomicU32 = AtomicU32::new(0);

#[derive(Clone, Copy, Debug)]
pub struct Interrupts(());

impl Interrupts {
    /// From now on these signals are only counted.
    pub fn install() -> Interrupts {
        static INSTALLED: Once = Once::new();
        INSTALLED.call_once(install_handler);
        Interrupts(())
    }

    /// Ctrl-C counts 1. A demand to end (SIGTERM, SIGHUP, a closed console) counts 2.
    pub fn count(self) -> u32 {
        COUNT.load(Ordering::Relaxed)
    }
}

#[cfg(unix)]
fn install_handler() {
    extern "C" fn count(signal: libc::c_int) {
        COUNT.fetch_add(if signal == libc::SIGINT { 1 } else { 2 }, Ordering::Relaxed);
    }

    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        // SAFETY: the handler only adds to an atomic.
        unsafe {
            let before = libc::signal(signal, count as *const () as libc::sighandler_t);
            // Under `nohup`, a closed terminal must not end the run.
            if signal == libc::SIGHUP && before == libc::SIG_IGN {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
    }
}

#[cfg(windows)]
fn install_handler() {
    use windows_sys::Win32::System::Console::{
        CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler,
    };

    extern "system" fn count(event: u32) -> i32 {
        COUNT.fetch_add(if event == CTRL_C_EVENT { 1 } else { 2 }, Ordering::Relaxed);
        if !matches!(event, CTRL_C_EVENT | CTRL_BREAK_EVENT) {
            // Windows ends the process when this returns; the run needs a moment to be saved.
            std::thread::sleep(std::time::Duration::from_secs(4));
        }
        1
    }

    // SAFETY: the handler is a plain function, which lives as long as the process.
    unsafe { SetConsoleCtrlHandler(Some(count), 1) };
}
