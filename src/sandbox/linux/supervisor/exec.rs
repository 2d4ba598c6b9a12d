//! Starts a program as `vfork` does: the child shares our memory, drops its rights and executes.

use std::cell::Cell;
use std::ffi::{CString, OsString, c_char, c_int, c_void};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use rustix::process::{DumpableBehavior, Gid, Resource, Rlimit, Signal, Uid};
use rustix::thread::{CapabilitySet, CapabilitySets, futex};

use super::super::channel::{Config, NOBODY};
use super::super::procfs::{self, Pid};
use super::tracer::Tracer;
use super::{checked, failed_to};
use crate::sandbox::program::Invocation;
use crate::sandbox::unix::{is_host_failure, kill};

const STACK_BYTES: usize = 64 << 10;
/// Room for the other games, where the kernel counts all of a user's processes together.
const SHARED_PROCESS_HEADROOM: u64 = 2048;
const BUSY_FILE_RETRIES: u32 = 100;

/// What is applied to a program at its launch, on top of what it inherits from the supervisor.
pub struct Restrictions {
    pub ruleset: Option<OwnedFd>,
    pub filter: Option<seccompiler::BpfProgram>,
    pub notifier: Option<seccompiler::BpfProgram>,
    /// Whether only their modes keep a program from writing to its large files.
    pub relies_on_modes: bool,
}

pub struct Launched {
    pub pid: Pid,
    /// Where the calls arrive that the notifier passes on.
    pub listener: Option<OwnedFd>,
}

/// A program's arguments, environment and folder, as the system calls take them.
pub struct Exec {
    argv: Vec<CString>,
    env: Vec<CString>,
    folder: CString,
}

/// What the child reads, and where it leaves its failure.
struct ChildContext<'a> {
    exec: &'a Exec,
    argv: Vec<*const c_char>,
    env: Vec<*const c_char>,
    pipes: &'a [OwnedFd; 3],
    restrictions: &'a Restrictions,
    max_processes: Option<u64>,
    as_nobody: bool,
    capabilities: Option<CapabilitySet>,
    /// The child waits until this is 1, so that it does nothing before it is traced.
    may_begin: AtomicU32,
    listener: Cell<Option<OwnedFd>>,
    failure: Cell<Option<ChildFailure>>,
}

#[derive(Debug, thiserror::Error)]
pub enum LaunchError {
    /// The program's own fault: its file cannot be executed.
    #[error(transparent)]
    CannotRun(io::Error),
    #[error(transparent)]
    Host(#[from] io::Error),
}

enum ChildFailure {
    Confining(io::Error),
    Executing(io::Error),
}

impl Exec {
    /// `None` if there are no arguments, or a string holds a zero byte.
    pub fn new(invocation: &Invocation, scratch: &Path) -> Option<Exec> {
        let text = |text: OsString| CString::new(text.into_vec()).ok();
        let entry = |(name, value): (&OsString, OsString)| {
            text([name.as_os_str(), "=".as_ref(), &value].into_iter().collect())
        };
        let exec = Exec {
            argv: invocation.argv(scratch).map(text).collect::<Option<_>>()?,
            env: invocation.env(scratch).map(entry).collect::<Option<_>>()?,
            folder: text(invocation.folder(scratch))?,
        };
        (!exec.argv.is_empty()).then_some(exec)
    }

    /// Its launch goes through every step, and then finds nothing to execute.
    pub fn of_nothing() -> Exec {
        Exec { argv: vec![CString::default()], env: Vec::new(), folder: c"/".into() }
    }

    pub fn launch(
        &self,
        config: &Config,
        restrictions: &Restrictions,
        pipes: &[OwnedFd; 3],
        tracer: &mut Tracer,
    ) -> Result<Launched, LaunchError> {
        let pointers = |strings: &[CString]| {
            strings.iter().map(|it| it.as_ptr()).chain([std::ptr::null()]).collect()
        };
        let context = ChildContext {
            exec: self,
            argv: pointers(&self.argv),
            env: pointers(&self.env),
            pipes,
            restrictions,
            max_processes: process_limit(config),
            as_nobody: config.mechanisms.as_nobody,
            capabilities: config.mechanisms.enabled.then(|| kept_capabilities(config)),
            may_begin: AtomicU32::new(0),
            listener: Cell::new(None),
            failure: Cell::new(None),
        };
        let mut retries = 0..BUSY_FILE_RETRIES;
        loop {
            let pid = context.spawn(config.mechanisms.ptrace.then_some(tracer))?;
            let listener = context.listener.take();
            let Some(failure) = context.failure.take() else {
                return Ok(Launched { pid, listener });
            };
            tracer.next_change(0)?;
            match failure {
                // A file that was just built stays busy while a new process shares its descriptor.
                ChildFailure::Executing(error)
                    if error.kind() == io::ErrorKind::ExecutableFileBusy
                        && retries.next().is_some() =>
                {
                    std::thread::sleep(Duration::from_millis(10));
                }
                ChildFailure::Executing(error) if !is_host_failure(&error) => {
                    return Err(LaunchError::CannotRun(error));
                }
                ChildFailure::Executing(error) => return Err(error.into()),
                ChildFailure::Confining(error) => {
                    return Err(failed_to("enter the sandbox")(error).into());
                }
            }
        }
    }
}

/// Takes the filter, leaves its listener among the supervisor's descriptors, and stops sharing those.
fn listen(notifier: &seccompiler::BpfProgram) -> io::Result<OwnedFd> {
    let program = libc::sock_fprog {
        len: notifier.len() as u16,
        filter: notifier.as_ptr().cast_mut().cast(),
    };
    let (mode, flags) = (libc::SECCOMP_SET_MODE_FILTER, libc::SECCOMP_FILTER_FLAG_NEW_LISTENER);
    // SAFETY: the program outlives the first call, which gives a new descriptor. The second closes
    // nothing, and is used because Docker refuses `unshare`.
    unsafe {
        let listener = checked(libc::syscall(libc::SYS_seccomp, mode, flags, &raw const program))?;
        checked(libc::syscall(
            libc::SYS_close_range,
            u32::MAX,
            u32::MAX,
            libc::CLOSE_RANGE_UNSHARE,
        ))?;
        Ok(OwnedFd::from_raw_fd(listener as c_int))
    }
}

fn process_limit(config: &Config) -> Option<u64> {
    let quota = u64::from(config.quota.max_processes);
    let limit = match config.mechanisms {
        mechanisms if !mechanisms.enabled => return None,
        // The supervisor counts too, if it is the same user.
        mechanisms if mechanisms.namespaces => quota + u64::from(!mechanisms.as_nobody),
        _ => procfs::task_count()? + quota + SHARED_PROCESS_HEADROOM,
    };
    Some(rustix::process::getrlimit(Resource::Nproc).maximum.map_or(limit, |most| most.min(limit)))
}

/// What root starts must still reach root's files, which the mounts and Landlock then restrict.
/// In an overlay, any user's bot must be able to change files that are read-only in the cache. The
/// capability holds only in the user namespace, and so only for that user's own files.
fn kept_capabilities(config: &Config) -> CapabilitySet {
    let (namespaces, builds) = (config.mechanisms.namespaces, config.for_builds);
    let wanted = match rustix::process::geteuid().is_root() {
        // Here it is root's files that stand for the program's own.
        true if builds || namespaces => CapabilitySet::DAC_OVERRIDE | CapabilitySet::FOWNER,
        false if builds || !namespaces => return CapabilitySet::empty(),
        _ => CapabilitySet::DAC_OVERRIDE,
    };
    rustix::thread::capabilities(None).map_or(CapabilitySet::empty(), |own| own.permitted & wanted)
}

impl ChildContext<'_> {
    /// Returns once the child has executed the program, or has ended.
    fn spawn(&self, tracer: Option<&mut Tracer>) -> io::Result<Pid> {
        extern "C" fn child(context: *mut c_void) -> c_int {
            // SAFETY: the supervisor, which owns the context, only waits meanwhile.
            let context = unsafe { &*context.cast::<ChildContext<'_>>() };
            while context.may_begin.load(Ordering::Acquire) == 0 {
                let _ = rustix::process::set_parent_process_death_signal(Some(Signal::KILL));
                let _ = futex::wait(&context.may_begin, futex::Flags::PRIVATE, 0, None);
            }
            context.failure.set(Some(match context.confine() {
                Ok(()) => ChildFailure::Executing(context.execute()),
                Err(error) => ChildFailure::Confining(error),
            }));
            1
        }

        let mut stack = [MaybeUninit::<u128>::uninit(); STACK_BYTES / size_of::<u128>()];
        let top = stack.as_mut_ptr_range().end.cast();
        let mut flags = libc::CLONE_VM | libc::SIGCHLD;
        flags |= if tracer.is_some() { 0 } else { libc::CLONE_VFORK };
        flags |= if self.restrictions.notifier.is_some() { libc::CLONE_FILES } else { 0 };
        self.may_begin.store(tracer.is_none().into(), Ordering::Release);
        let context = std::ptr::from_ref(self).cast_mut().cast();
        // SAFETY: the child has a stack of its own, and makes system calls only.
        let pid = checked(unsafe { libc::clone(child, top, flags, context) })
            .map_err(failed_to("start a process"))? as Pid;
        let Some(tracer) = tracer else { return Ok(pid) };
        // An earlier child that changed its user has made the memory that we share untraceable.
        let _ = rustix::process::set_dumpable_behavior(DumpableBehavior::Dumpable);
        let started = tracer.attach(pid).and_then(|()| {
            self.may_begin.store(1, Ordering::Release);
            futex::wake(&self.may_begin, futex::Flags::PRIVATE, 1)?;
            tracer.await_execution()
        });
        if started.is_err() {
            // It must be gone before its stack is.
            kill(pid, libc::SIGKILL);
            while tracer.next_change(0).is_ok() {}
        }
        started.map(|()| pid).map_err(failed_to("follow a process with ptrace"))
    }

    fn confine(&self) -> io::Result<()> {
        if let Some(notifier) = &self.restrictions.notifier {
            self.listener.set(Some(listen(notifier)?));
        }
        rustix::stdio::dup2_stdin(&self.pipes[0])?;
        rustix::stdio::dup2_stdout(&self.pipes[1])?;
        rustix::stdio::dup2_stderr(&self.pipes[2])?;
        rustix::process::setpgid(None, None)?;
        if let limit @ Some(_) = self.max_processes {
            rustix::process::setrlimit(Resource::Nproc, Rlimit { current: limit, maximum: limit })?;
        }
        if self.as_nobody {
            let (group, user) = (Gid::from_raw(NOBODY), Uid::from_raw(NOBODY));
            rustix::thread::set_thread_res_gid(group, group, group)?;
            rustix::thread::set_thread_res_uid(user, user, user)?;
        }
        if let Some(kept) = self.capabilities {
            let sets = CapabilitySets { effective: kept, permitted: kept, inheritable: kept };
            rustix::thread::set_capabilities(None, sets)?;
            for capability in kept.iter().filter(|_| !rustix::process::geteuid().is_root()) {
                rustix::thread::configure_capability_in_ambient_set(capability, true)?;
            }
        }
        if self.restrictions.relies_on_modes {
            // Only root has this to lose.
            let _ =
                rustix::thread::remove_capability_from_bounding_set(CapabilitySet::DAC_OVERRIDE);
        }
        if let Some(ruleset) = &self.restrictions.ruleset {
            // SAFETY: the call takes a descriptor and no memory.
            checked(unsafe {
                libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0)
            })?;
        }
        if let Some(filter) = &self.restrictions.filter {
            seccompiler::apply_filter(filter).map_err(|_| io::Error::last_os_error())?;
        }
        // Last, because a change of user clears it.
        Ok(rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?)
    }

    fn execute(&self) -> io::Error {
        // SAFETY: an all-zero set is empty, and both lists end in a null pointer.
        unsafe {
            let none_blocked: libc::sigset_t = std::mem::zeroed();
            libc::sigprocmask(libc::SIG_SETMASK, &raw const none_blocked, std::ptr::null_mut());
            if libc::chdir(self.exec.folder.as_ptr()) == 0 {
                libc::execve(self.argv[0], self.argv.as_ptr(), self.env.as_ptr());
            }
        }
        io::Error::last_os_error()
    }
}
