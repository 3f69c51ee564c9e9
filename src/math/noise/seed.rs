//! Seeds, and the tree of keys below one.

use super::chacha;

/// The 32 bytes from which every random choice of a run follows.
///
/// Whatever takes a seed also takes a number, 32 bytes, or `&mut` any generator that implements
/// [`rand_core::Rng`], as those of the `rand` crate do.
///
/// ```
/// use certinet::Seed;
///
/// let mut bytes = [0; 32];
/// bytes[0] = 7;
/// assert_eq!(Seed::from(7), Seed::from(bytes));
/// assert_ne!(Seed::from(7).derive(0), Seed::from(7).derive(1));
///
/// use rand_core::SeedableRng;
/// let mut random = rand_chacha::ChaCha20Rng::seed_from_u64(1);
/// assert_ne!(Seed::from(&mut random), Seed::from(&mut random));
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Seed([u8; 32]);

/// What a stream of noise is for. Model files depend on these numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
#[cfg_attr(not(feature = "alloc"), allow(dead_code, reason = "a device only predicts"))]
pub enum Purpose {
    Split = 1,
    Initialise = 2,
    Shuffle = 3,
    Train = 4,
    Evaluate = 5,
    Certify = 6,
    Predict = 7,
    Slack = 8,
    Verify = 9,
    Sample = 10,
    /// A caller's own [`Generator`](super::Generator), which so never repeats a certificate's noise.
    Caller = 128,
}

impl Seed {
    /// A seed for the sub-run numbered `label`, independent of this one and of other labels'.
    #[must_use]
    pub fn derive(self, label: u64) -> Self {
        self.child(0, label)
    }

    /// The seed's bytes.
    pub const fn to_bytes(self) -> [u8; 32] {
        self.0
    }

    /// The key of one stream of noise.
    pub(super) fn key(self, purpose: Purpose, step: u64, block: u64) -> [u8; 32] {
        self.child(purpose as u8, step).derive(block).0
    }

    /// The start of ChaCha8's block number `branch` in the stream `label`, under this key.
    ///
    /// No two addresses share a block, and a key gives either children or draws, never both.
    fn child(self, branch: u8, label: u64) -> Self {
        let (words, mut child) = (chacha::block(&self.0, label, branch.into()), [0; 32]);
        for (bytes, word) in child.as_chunks_mut().0.iter_mut().zip(&words) {
            *bytes = word.to_le_bytes();
        }
        Self(child)
    }
}

/// It shows no byte, since whoever chooses a model's inputs must not know its noise.
impl core::fmt::Debug for Seed {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_tuple("Seed").finish_non_exhaustive()
    }
}

/// The number's little-endian bytes, then zeros.
impl From<u64> for Seed {
    fn from(number: u64) -> Self {
        let mut bytes = [0; 32];
        bytes[..8].copy_from_slice(&number.to_le_bytes());
        Self(bytes)
    }
}

/// The generator's next 32 bytes.
impl<R: rand_core::Rng + ?Sized> From<&mut R> for Seed {
    fn from(generator: &mut R) -> Self {
        let mut bytes = [0; 32];
        generator.fill_bytes(&mut bytes);
        Self(bytes)
    }
}

impl From<[u8; 32]> for Seed {
    fn from(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }
}
