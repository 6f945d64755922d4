//! Fetching the next rows from memory while the present ones are worked on.
//!
//! A pass reads a tile's rows in one burst and then computes, so the processor's own prefetching
//! never gets ahead.

const LINE_BYTES: usize = 64;

/// A walk over the memory that follows some rows, where the next rows of their block lie.
#[derive(Clone, Copy)]
pub(crate) struct Lookahead {
    next: *const f32,
    stride: usize,
}

impl Lookahead {
    /// Covers as many values again as `values` has, in `steps` steps of at most a cache line.
    #[inline(always)]
    pub(crate) fn after(values: &[f32], steps: usize) -> Self {
        Self {
            next: values.as_ptr_range().end,
            stride: (size_of_val(values) / steps.max(1)).min(LINE_BYTES),
        }
    }

    /// Stays on `values`, for rows that no others follow.
    pub(crate) fn idle(values: &[f32]) -> Self {
        Self {
            next: values.as_ptr(),
            stride: 0,
        }
    }

    /// Covers it all now, which suits only a few lines.
    #[inline(always)]
    pub(crate) fn at_once(values: &[f32]) {
        let mut ahead = Self::after(values, 1);
        (0..size_of_val(values) / LINE_BYTES).for_each(|_| ahead.step());
    }

    #[inline(always)]
    pub(crate) fn step(&mut self) {
        #[cfg(target_arch = "x86_64")]
        #[allow(unsafe_code)]
        // SAFETY: every x86-64 processor has this instruction. It is a hint that gives the program
        // no data and cannot fault, whatever the address.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T1>(self.next.cast());
        }
        self.next = self.next.wrapping_byte_add(self.stride);
    }
}
