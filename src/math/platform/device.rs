//! A build without an allocator, which must link no panic.

/// Whether rows go through a network in blocks, and not one at a time.
pub(crate) const HAS_BLOCKS: bool = false;

/// Reports that certinet itself gave a kernel operands that do not fit each other.
///
/// A NaN reaches the network's output, where it makes the prediction an error.
#[cold]
#[inline(never)]
pub(crate) fn wrong_shape(output: &mut [f32]) {
    output.fill(f32::NAN);
}
