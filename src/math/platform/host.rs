//! A build with an allocator.

/// Whether rows go through a network in blocks, and not one at a time.
pub(crate) const HAS_BLOCKS: bool = true;

/// Reports that certinet itself gave a kernel operands that do not fit each other.
///
/// A caller's operands never come here: [`Kernels`](crate::math::Kernels) checks them first.
#[cold]
#[inline(never)]
#[track_caller]
pub(crate) fn wrong_shape(_output: &mut [f32]) {
    panic!("a kernel was given operands of the wrong shape; this is a bug in certinet");
}
