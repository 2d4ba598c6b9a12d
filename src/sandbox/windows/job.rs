//! A job object: the processes of one program, which none of them can leave.

use std::io;
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::process::Child;
use std::ptr::{null, null_mut};
use std::time::Duration;

use windows_sys::Win32::Foundation::HANDLE;
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_ACTIVE_PROCESS,
    JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JOBOBJECTINFOCLASS, JobObjectBasicAccountingInformation, JobObjectBasicProcessIdList,
    JobObjectExtendedLimitInformation, QueryInformationJobObject, SetInformationJobObject,
    TerminateJobObject,
};
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::{
    OpenProcess, PROCESS_QUERY_INFORMATION, PROCESS_SUSPEND_RESUME, PROCESS_VM_READ,
};

const MAX_PROCESSES: usize = 1024;

// The documented way goes thread by thread, through a snapshot of the whole machine.
#[link(name = "ntdll")]
unsafe extern "system" {
    fn NtSuspendProcess(process: HANDLE) -> i32;
    fn NtResumeProcess(process: HANDLE) -> i32;
}

pub struct Job(OwnedHandle);

pub struct Member {
    pub id: usize,
    handle: OwnedHandle,
}

/// `JOBOBJECT_BASIC_PROCESS_ID_LIST` with room for its ids.
#[repr(C)]
struct IdList {
    assigned: u32,
    listed: u32,
    ids: [usize; MAX_PROCESSES],
}

impl Job {
    pub fn new(max_processes: u32) -> io::Result<Job> {
        // SAFETY: no attributes and no name are valid, and the new handle is ours.
        let job = Job(unsafe { owned(CreateJobObjectW(null(), null())) }?);
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.ActiveProcessLimit = max_processes;
        // The last keeps a crash from waiting in a dialog box.
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
            | JOB_OBJECT_LIMIT_ACTIVE_PROCESS
            | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
        let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        // SAFETY: the limits are of that class and size.
        match unsafe { SetInformationJobObject(job.raw(), class, (&raw const limits).cast(), size) }
        {
            0 => Err(io::Error::last_os_error()),
            _ => Ok(job),
        }
    }

    /// Takes a process into the job and lets it run.
    pub fn adopt_suspended(&self, mut process: Child) -> io::Result<Child> {
        let handle = process.as_raw_handle();
        // SAFETY: both handles are open.
        if unsafe {
            AssignProcessToJobObject(self.raw(), handle) != 0 && NtResumeProcess(handle) >= 0
        } {
            return Ok(process);
        }
        let error = io::Error::last_os_error();
        let _ = process.kill();
        Err(error)
    }

    pub fn kill(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.raw(), 1) };
    }

    /// Of all its processes, past and present, in steps of the system's clock tick.
    pub fn cpu_time(&self) -> Duration {
        let account = self.account();
        Duration::from_nanos(
            (account.TotalUserTime + account.TotalKernelTime).cast_unsigned() * 100,
        )
    }

    pub fn is_empty(&self) -> bool {
        self.account().ActiveProcesses == 0
    }

    pub fn members(&self) -> Vec<Member> {
        let mut list = IdList { assigned: 0, listed: 0, ids: [0; MAX_PROCESSES] };
        // SAFETY: that class is such a list.
        unsafe { self.query(JobObjectBasicProcessIdList, &mut list) };
        let rights = PROCESS_QUERY_INFORMATION | PROCESS_VM_READ | PROCESS_SUSPEND_RESUME;
        // SAFETY: the new handle is ours.
        let open = |id: usize| unsafe { owned(OpenProcess(rights, 0, id as u32)) }.ok();
        let ids = list.ids.into_iter().take(list.listed as usize);
        ids.filter_map(|id| Some(Member { id, handle: open(id)? })).collect()
    }

    fn account(&self) -> JOBOBJECT_BASIC_ACCOUNTING_INFORMATION {
        let mut account = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        // SAFETY: that class is such an account.
        unsafe { self.query(JobObjectBasicAccountingInformation, &mut account) };
        account
    }

    /// # Safety
    /// `T` is the structure of that class. A failure leaves it as it was.
    unsafe fn query<T>(&self, class: JOBOBJECTINFOCLASS, answer: &mut T) {
        let (place, size) = (std::ptr::from_mut(answer).cast(), size_of::<T>() as u32);
        // SAFETY: the call is told the size of the place.
        unsafe { QueryInformationJobObject(self.raw(), class, place, size, null_mut()) };
    }

    fn raw(&self) -> HANDLE {
        self.0.as_raw_handle()
    }
}

impl Member {
    /// The working set includes mapped files, and the commit charge includes untouched pages.
    pub fn memory(&self) -> u64 {
        let mut counters = PROCESS_MEMORY_COUNTERS::default();
        let size = size_of_val(&counters) as u32;
        // SAFETY: the call is told the size of the place.
        unsafe { K32GetProcessMemoryInfo(self.handle.as_raw_handle(), &raw mut counters, size) };
        counters.WorkingSetSize.min(counters.PagefileUsage) as u64
    }

    pub fn suspend(&self) {
        // SAFETY: the handle is open.
        unsafe { NtSuspendProcess(self.handle.as_raw_handle()) };
    }

    pub fn resume(&self) {
        // SAFETY: the handle is open.
        unsafe { NtResumeProcess(self.handle.as_raw_handle()) };
    }
}

/// # Safety
/// The handle is null, or open and nobody else's.
unsafe fn owned(handle: HANDLE) -> io::Result<OwnedHandle> {
    // SAFETY: as the caller promises.
    unsafe { HandleOrNull::from_raw_handle(handle) }
        .try_into()
        .map_err(|_| io::Error::last_os_error())
}
