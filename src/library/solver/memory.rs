//! Large tables that are read at random: huge pages and prefetching.

use std::sync::atomic::AtomicU64;

use memmap2::MmapMut;

/// Zeroed memory, in huge pages where the system offers them. `None` if it is refused.
pub(super) fn zeroed(bytes: usize) -> Option<MmapMut> {
    let pages = MmapMut::map_anon(bytes).ok()?;
    #[cfg(target_os = "linux")]
    let _ = pages.advise(memmap2::Advice::HugePage);
    Some(pages)
}

/// Zeroed words that several threads may read and write.
pub(super) struct SharedWords(Option<memmap2::MmapRaw>);

impl SharedWords {
    /// There are none if the memory is refused.
    pub fn new(count: usize) -> SharedWords {
        SharedWords(zeroed(count * size_of::<u64>()).map(Into::into))
    }

    pub fn words(&self) -> &[AtomicU64] {
        self.0.as_ref().map_or(&[], |pages| {
            // SAFETY: pages are aligned, live as long as `self`, and are only used as atomics.
            unsafe {
                std::slice::from_raw_parts(pages.as_ptr().cast(), pages.len() / size_of::<u64>())
            }
        })
    }
}

/// Starts to load an item that will be read soon.
#[inline(always)]
pub(super) fn prefetch<T>(items: &[T], index: usize) {
    let address = items.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is a hint, and never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch(address.cast(), std::arch::x86_64::_MM_HINT_T0);
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch is a hint, and never faults.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, preserves_flags));
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = address;
}
