//! The system calls that a program may not make. The supervisor takes the filter once, and its
//! programs inherit it, which saves compiling it at every launch.

use std::collections::BTreeMap;
use std::io;

use libc::c_long;
use seccompiler::SeccompCmpOp::{self, Eq, MaskedEq, Ne};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter, SeccompRule,
    sock_filter,
};

use super::super::channel::{Config, Mechanisms};
use super::super::probe::LANDLOCK_WITH_TRUNCATION;

/// Kernel objects that would outlive a game or escape the memory count, and kernel attack surface.
const REFUSED: &[c_long] = &[
    libc::SYS_shmget,
    libc::SYS_shmat,
    libc::SYS_shmctl,
    libc::SYS_msgget,
    libc::SYS_msgsnd,
    libc::SYS_msgrcv,
    libc::SYS_msgctl,
    libc::SYS_semget,
    libc::SYS_semop,
    libc::SYS_semtimedop,
    libc::SYS_semctl,
    libc::SYS_mq_open,
    libc::SYS_mq_unlink,
    libc::SYS_add_key,
    libc::SYS_request_key,
    libc::SYS_keyctl,
    libc::SYS_bpf,
    libc::SYS_perf_event_open,
    libc::SYS_userfaultfd,
    libc::SYS_syslog,
];
const TRACING: &[c_long] = &[
    libc::SYS_ptrace,
    libc::SYS_process_vm_readv,
    libc::SYS_process_vm_writev,
    libc::SYS_pidfd_getfd,
];
const SIGNALLING: &[c_long] = &[
    libc::SYS_kill,
    libc::SYS_tkill,
    libc::SYS_tgkill,
    libc::SYS_rt_sigqueueinfo,
    libc::SYS_rt_tgsigqueueinfo,
];
/// Calls that a filter cannot look into. Told that they are absent, runtimes use older ones.
const ABSENT: &[c_long] =
    &[libc::SYS_clone3, libc::SYS_io_uring_setup, libc::SYS_memfd_create, MEMFD_SECRET];
/// These report success and do nothing, so a bot keeps its core and its priority without noticing.
const SCHEDULING: &[c_long] = &[
    libc::SYS_sched_setaffinity,
    libc::SYS_sched_setscheduler,
    libc::SYS_sched_setparam,
    libc::SYS_sched_setattr,
    libc::SYS_setpriority,
    libc::SYS_ioprio_set,
];
/// So do these where no read-only mount stops them, as Landlock does not.
const FILE_ATTRIBUTES: &[c_long] = &[
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    libc::SYS_fchown,
    libc::SYS_fchownat,
    libc::SYS_utimensat,
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    libc::SYS_fremovexattr,
    FCHMODAT2,
    SETXATTRAT,
    REMOVEXATTRAT,
    FILE_SETATTR,
];
#[cfg(target_arch = "x86_64")]
const OLD_FILE_ATTRIBUTES: &[c_long] = &[
    libc::SYS_chmod,
    libc::SYS_chown,
    libc::SYS_lchown,
    libc::SYS_utime,
    libc::SYS_utimes,
    libc::SYS_futimesat,
];
#[cfg(not(target_arch = "x86_64"))]
const OLD_FILE_ATTRIBUTES: &[c_long] = &[];

// New calls have one number on all architectures.
const MEMFD_SECRET: c_long = 447;
const FCHMODAT2: c_long = 452;
const SETXATTRAT: c_long = 463;
const REMOVEXATTRAT: c_long = 466;
const FILE_SETATTR: c_long = 469;

const FS_IOC_SETFLAGS: u64 = 0x4008_6602;
const FS_IOC_FSSETXATTR: u64 = 0x401C_5820;
const F_SETOWN_EX: u64 = 15;
const FIOSETOWN: u64 = 0x8901;
const SIOCSPGRP: u64 = 0x8902;

/// An argument's index, a comparison and a value.
type Test = (u8, SeccompCmpOp, u64);

/// Calls that get one answer, each whenever all tests of one of its cases hold.
#[derive(Default)]
struct Calls(Vec<(c_long, Vec<Test>)>);

impl Calls {
    fn always(&mut self, calls: &[c_long]) {
        self.0.extend(calls.iter().map(|&call| (call, Vec::new())));
    }

    fn when(&mut self, call: c_long, tests: &[Test]) {
        self.0.push((call, tests.to_vec()));
    }

    fn compile(self, errno: libc::c_int) -> Result<BpfProgram, seccompiler::BackendError> {
        let mut rules = BTreeMap::<i64, Vec<SeccompRule>>::new();
        for (call, tests) in self.0 {
            let condition = |(index, comparison, value): Test| {
                // The kernel ignores the upper half of an integer, so the filter must too.
                let is_pointer = (call, index) == (libc::SYS_prlimit64, 2);
                let width =
                    if is_pointer { SeccompCmpArgLen::Qword } else { SeccompCmpArgLen::Dword };
                SeccompCondition::new(index, width, comparison, value)
            };
            let conditions = tests.into_iter().map(condition).collect::<Result<Vec<_>, _>>()?;
            let cases = rules.entry(call as _).or_default();
            if !conditions.is_empty() {
                cases.push(SeccompRule::new(conditions)?);
            }
        }
        let answer = SeccompAction::Errno(errno.cast_unsigned());
        let architecture = std::env::consts::ARCH.try_into()?;
        SeccompFilter::new(rules, SeccompAction::Allow, answer, architecture)?.try_into()
    }
}

pub fn install(config: &Config) -> io::Result<()> {
    let mechanisms @ Mechanisms { namespaces, landlock, notifications, .. } = config.mechanisms;
    let [mut refused, mut absent, mut ignored] = <[Calls; 3]>::default();
    refused.always(REFUSED);
    absent.always(ABSENT);
    ignored.always(SCHEDULING);

    let new_user = libc::CLONE_NEWUSER as u64;
    for call in [libc::SYS_clone, libc::SYS_unshare] {
        refused.when(call, &[(0, MaskedEq(new_user), new_user)]);
    }
    refused.when(libc::SYS_prlimit64, &[(0, Ne, 0), (2, Ne, 0)]);
    let untraced = libc::CLONE_UNTRACED as u64;
    refused.when(libc::SYS_clone, &[(0, MaskedEq(untraced), untraced)]);
    if mechanisms.confines_unix_sockets() || notifications {
        // Only its own Unix sockets are in reach, and Python's multiprocessing uses them.
        let mut families = vec![(0, Ne, libc::AF_UNIX as u64)];
        // The supervisor decides on these.
        families.extend(config.port.map(|_| (0, Ne, libc::AF_INET as u64)));
        refused.when(libc::SYS_socket, &families);
    } else {
        // This always holds. A call with no test at all would yield to the cases below.
        refused.when(libc::SYS_socket, &[(0, MaskedEq(0), 0)]);
    }
    if !mechanisms.confines_unix_sockets() {
        for can_send_anywhere in [libc::SOCK_DGRAM, libc::SOCK_RAW] {
            for call in [libc::SYS_socket, libc::SYS_socketpair] {
                refused.when(call, &[(1, MaskedEq(0xF), can_send_anywhere as u64)]);
            }
        }
    }
    if notifications && !mechanisms.confines_signals() {
        // These would send signals that the supervisor is not asked about.
        absent.always(&[libc::SYS_pidfd_send_signal]);
        for command in [libc::F_SETOWN as u64, F_SETOWN_EX] {
            refused.when(libc::SYS_fcntl, &[(1, Eq, command)]);
        }
        for request in [FIOSETOWN, SIOCSPGRP] {
            refused.when(libc::SYS_ioctl, &[(1, Eq, request)]);
        }
    }
    if !namespaces && landlock > 0 {
        guard_host_files(landlock, &mut refused, &mut absent);
    }

    for (calls, errno) in [(refused, libc::EPERM), (absent, libc::ENOSYS), (ignored, 0)] {
        let mut program = calls.compile(errno).map_err(io::Error::other)?;
        if errno == libc::ENOSYS {
            program.splice(0..0, without_x32());
        }
        seccompiler::apply_filter(&program).map_err(io::Error::other)?;
    }
    Ok(())
}

/// The filter that stands in for Landlock or for read-only mounts, if one must. It is taken at each
/// launch, because the supervisor itself needs these calls.
pub fn for_launch(config: &Config) -> io::Result<Option<BpfProgram>> {
    let Mechanisms { namespaces, landlock, seccomp, .. } = config.mechanisms;
    let (calls, errno) = match landlock {
        _ if namespaces || !seccomp => return Ok(None),
        0 => (TRACING.to_vec(), libc::EPERM),
        // A build must be able to make its output executable.
        _ if config.for_builds => return Ok(None),
        _ => ([FILE_ATTRIBUTES, OLD_FILE_ATTRIBUTES].concat(), 0),
    };
    let mut filtered = Calls::default();
    filtered.always(&calls);
    filtered.compile(errno).map(Some).map_err(io::Error::other)
}

/// The filter that passes calls to the supervisor, if one is in use.
pub fn notifier(&Config { mechanisms, port, .. }: &Config) -> io::Result<Option<BpfProgram>> {
    if !mechanisms.notifications {
        return Ok(None);
    }
    let mut passed = Calls::default();
    passed.always(if mechanisms.confines_signals() { &[] } else { SIGNALLING });
    if port.is_some() {
        passed.when(libc::SYS_socket, &[(0, Eq, libc::AF_INET as u64)]);
    }
    if port.is_some() || !mechanisms.confines_unix_sockets() {
        passed.always(&[libc::SYS_connect]);
    }
    let mut program = passed.compile(0).map_err(io::Error::other)?;
    // The compiler does not know this action.
    for step in program.iter_mut().filter(|step| step.k == libc::SECCOMP_RET_ERRNO) {
        step.k = libc::SECCOMP_RET_USER_NOTIF;
    }
    Ok(Some(program))
}

/// Stands in for the namespaces, as far as a filter can.
fn guard_host_files(landlock: i32, refused: &mut Calls, absent: &mut Calls) {
    for request in [FS_IOC_SETFLAGS, FS_IOC_FSSETXATTR] {
        refused.when(libc::SYS_ioctl, &[(1, Eq, request)]);
    }
    if landlock < LANDLOCK_WITH_TRUNCATION {
        refused.always(&[libc::SYS_truncate]);
        absent.always(&[libc::SYS_openat2]);
        let mode = MaskedEq((libc::O_ACCMODE | libc::O_TRUNC) as u64);
        for not_for_writing in [libc::O_RDONLY, libc::O_ACCMODE] {
            let flags = (not_for_writing | libc::O_TRUNC) as u64;
            refused.when(libc::SYS_openat, &[(2, mode.clone(), flags)]);
            #[cfg(target_arch = "x86_64")]
            refused.when(libc::SYS_open, &[(1, mode.clone(), flags)]);
        }
    }
}

/// x86-64 offers each call again under a number with bit 30 set, which the lists above would miss.
fn without_x32() -> [sock_filter; 3] {
    use libc::{BPF_ABS, BPF_JGE, BPF_JMP, BPF_K, BPF_LD, BPF_RET, BPF_W};
    let step = |code: u32, jf, k| sock_filter { code: code as u16, jt: 0, jf, k };
    [
        step(BPF_LD | BPF_W | BPF_ABS, 0, 0),
        step(BPF_JMP | BPF_JGE | BPF_K, 1, 1 << 30),
        step(BPF_RET | BPF_K, 0, libc::SECCOMP_RET_ERRNO | libc::ENOSYS.cast_unsigned()),
    ]
}
