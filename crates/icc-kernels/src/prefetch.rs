//! Fetching the next rows from memory while the present ones are worked on.
//!
//! A pass reads a tile's rows in one burst and then computes, so the processor's own prefetching
//! never gets ahead.

const LINE_BYTES: usize = 64;

/// A walk over the memory that follows some rows, where the next rows of their block lie.
#[derive(Clone, Copy)]
pub(crate) struct Prefetcher {
    next: *const f32,
    stride: usize,
}

impl Prefetcher {
    /// Covers as many values again as `values` has, in `steps` steps of at most a cache line.
    #[inline(always)]
    pub(crate) fn after<T>(values: &[T], steps: usize) -> Self {
        Self {
            next: values.as_ptr_range().end.cast(),
            stride: (size_of_val(values) / steps.max(1)).min(LINE_BYTES),
        }
    }

    /// Covers the memory after `values` a whole cache line a step.
    #[inline(always)]
    pub(crate) fn by_lines(values: &[f32]) -> Self {
        Self::after(values, 1)
    }

    /// Takes the steps that cover `count` values, which should be only a few dozen lines.
    #[inline(always)]
    pub(crate) fn fetch(&mut self, count: usize) {
        (0..(count * size_of::<f32>()).div_ceil(LINE_BYTES)).for_each(|_| self.step());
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
