//! Following every thread of a program with `ptrace`, which needs no privilege and works in Docker.
//!
//! A traced process cannot end unseen, so the kernel's count of its CPU time is never lost. And a
//! thread that its tracer holds is woken by no signal. System calls are not traced, so a program
//! is stopped only when it starts a thread or gets a signal.

use std::collections::HashSet;
use std::ffi::{c_int, c_long};
use std::io;

use super::super::procfs::{self, Pid};
use super::checked;

const OPTIONS: c_int = libc::PTRACE_O_TRACECLONE
    | libc::PTRACE_O_TRACEFORK
    | libc::PTRACE_O_TRACEVFORK
    | libc::PTRACE_O_TRACEEXEC
    | libc::PTRACE_O_EXITKILL;

/// With no thread attached, it only waits for the supervisor's children.
#[derive(Default)]
pub struct Tracer {
    threads: HashSet<Pid>,
    /// While the program is paused, the threads that have stopped, and the status of each.
    held: Option<Vec<(Pid, c_int)>>,
}

pub enum Change {
    /// A thread or process has ended, with this wait status.
    Ended(Pid, c_int),
    /// A thread has stopped, for this `ptrace` event, or 0 for a signal.
    Stopped(c_int),
}

impl Tracer {
    /// Follows a new child, and all that it will start.
    pub fn attach(&mut self, child: Pid) -> io::Result<()> {
        ptrace(libc::PTRACE_SEIZE as _, child, OPTIONS)?;
        *self = Tracer { threads: HashSet::from([child]), held: None };
        Ok(())
    }

    /// Waits until the new child has executed its program, or has ended. Its end is left to
    /// [`Tracer::next_change`].
    pub fn await_execution(&mut self) -> io::Result<()> {
        let flags = libc::WEXITED | libc::WNOWAIT;
        while let Some((id, libc::CLD_TRAPPED, _)) = wait(libc::P_ALL, 0, flags)? {
            if let Change::Stopped(libc::PTRACE_EVENT_EXEC) = self.handle_stop(id) {
                break;
            }
        }
        Ok(())
    }

    pub fn pause(&mut self) {
        self.held.get_or_insert_default();
        // A thread that executes a program takes another id, and its old one is dropped here.
        self.threads.retain(|&thread| ptrace(libc::PTRACE_INTERRUPT as _, thread, 0).is_ok());
    }

    pub fn resume(&mut self) {
        self.held.take().into_iter().flatten().for_each(|(thread, status)| restart(thread, status));
    }

    /// Deals with the next change in any child or traced thread. The error `ECHILD` means that
    /// none is left. `None` is only given with `WNOHANG`.
    pub fn next_change(&mut self, flags: c_int) -> io::Result<Option<Change>> {
        match wait(libc::P_ALL, 0, flags | libc::WEXITED | libc::WNOWAIT)? {
            Some((id, libc::CLD_TRAPPED, _)) => Ok(Some(self.handle_stop(id))),
            ended => ended.map(|(id, ..)| self.collect(id)).transpose(),
        }
    }

    fn handle_stop(&mut self, id: Pid) -> Change {
        // It may have been killed since, and its end must wait for the next call.
        let Ok(Some((_, _, status))) = wait(libc::P_PID, id, libc::WSTOPPED | libc::WNOHANG) else {
            return Change::Stopped(0);
        };
        self.threads.insert(id);
        match &mut self.held {
            Some(held) => held.push((id, status)),
            None => restart(id, status),
        }
        Change::Stopped(status >> 8)
    }

    fn collect(&mut self, id: Pid) -> io::Result<Change> {
        // Only a process has this clock, and it includes all of its threads. An orphan comes here
        // a second time, as our child.
        let cpu = self.threads.remove(&id).then(|| procfs::cpu_time(id)).flatten();
        let mut status = 0;
        // SAFETY: `status` is a valid place for the result.
        checked(unsafe { libc::waitpid(id, &raw mut status, libc::__WALL) })?;
        if let Some(cpu) = cpu {
            // Our stdout is the referee's counter. It is told last, so nothing is counted twice.
            rustix::io::write(rustix::stdio::stdout(), &(cpu.as_nanos() as u64).to_ne_bytes())?;
        }
        Ok(Change::Ended(id, status))
    }
}

/// Lets a stopped thread go on as it would have done without a tracer.
fn restart(thread: Pid, status: c_int) {
    let (event, signal) = (status >> 8, status & 0xFF);
    // It fails only if the thread has been killed.
    let _ = match event {
        0 => ptrace(libc::PTRACE_CONT as _, thread, signal),
        // The program has stopped this process itself, so it waits for its SIGCONT.
        libc::PTRACE_EVENT_STOP if signal != libc::SIGTRAP => {
            ptrace(libc::PTRACE_LISTEN as _, thread, 0)
        }
        _ => ptrace(libc::PTRACE_CONT as _, thread, 0),
    };
}

fn ptrace(request: c_long, thread: Pid, data: c_int) -> io::Result<i64> {
    // SAFETY: none of the requests that we make takes memory.
    checked(unsafe {
        libc::syscall(libc::SYS_ptrace, request, c_long::from(thread), 0_usize, c_long::from(data))
    })
}

/// The id, the kind of change and the status.
fn wait(kind: libc::idtype_t, id: Pid, flags: c_int) -> io::Result<Option<(Pid, c_int, c_int)>> {
    // SAFETY: all zeros are a valid value, which the call leaves as it is if nothing has changed.
    unsafe {
        let mut found: libc::siginfo_t = std::mem::zeroed();
        checked(libc::waitid(kind, id as _, &raw mut found, flags | libc::__WALL))?;
        Ok((found.si_pid() != 0).then(|| (found.si_pid(), found.si_code, found.si_status())))
    }
}
