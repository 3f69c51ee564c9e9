//! The thresholds and block sizes of the matrix product. They were measured on a Zen 3 core with AVX2, whose caches
//! hold 32 KB and 512 KB.

/// How many elements of B stay in the first-level cache while all of A passes by.
pub const CACHED: usize = 4096;

/// Operands with more elements than this wait for the second-level cache, which tall tiles hide.
pub const SMALL_OPERANDS: usize = 1 << 14;

/// The rows, columns and depth of the blocks that a large product copies.
#[cfg(feature = "std")]
pub const PACKED: [usize; 3] = [48, 256, 256];

/// Below this share of elements of A that are not zero, skipping the others beats a tile of `f32`.
pub const SPARSE: f32 = 0.75;

/// The same for a layer's forward product, which must also transpose its result.
#[cfg(feature = "alloc")]
pub const SPARSE_FORWARD: f32 = 0.6;

/// The same against a tile of 16-bit integers.
#[cfg(feature = "alloc")]
pub const SPARSE_AGAINST_NARROW: f32 = 0.3;

/// A product that skips zeros holds this many vectors of a row of C. Fewer sums would wait for each
/// other, and more would not fit in the registers.
pub const SPARSE_VECTORS: [usize; 2] = [7, 13];

/// With fewer inputs or units, a layer's operands cost more to round than narrow products save.
#[cfg(feature = "alloc")]
pub const FEWEST_NARROW: usize = 16;
