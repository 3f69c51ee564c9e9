//! The stream of draws at one address.

use super::draws::NORMALS;
use super::seed::{Purpose, Seed};
use super::sparse::Gaps;
use super::words::Words;
use super::{draws, sparse};
use crate::math::kernel::elementwise;
use crate::math::simd::{Isa, MAX_LANES, Simd, dispatch, skip, skip_mut, vector_starts};

/// One stream of random draws.
///
/// The same calls give the same draws on every instruction set, up to rounding.
#[derive(Clone, Debug)]
pub struct NoiseStream {
    words: Words,
    /// The last `spare` of these have not been handed out.
    normals: [f32; NORMALS],
    spare: usize,
    gaps: Gaps,
}

impl NoiseStream {
    /// The stream at an address. Those at different addresses are independent.
    pub fn new(isa: Isa, seed: Seed, purpose: Purpose, step: u64, block: u64) -> Self {
        let words = Words::new(isa, seed.key(purpose, step, block));
        Self { words, normals: [0.0; NORMALS], spare: 0, gaps: Gaps::new() }
    }

    /// Standard normal draws, by Box and Muller's method on uniforms of 24 bits.
    ///
    /// Cutting one call into several gives the same draws.
    pub fn normal(&mut self, out: &mut [f32]) {
        let (groups, rest) = self.hand_out_spare(out).as_chunks_mut();
        if !groups.is_empty() {
            fill_normals(&mut self.words, groups);
        }
        if !rest.is_empty() {
            fill_normals(&mut self.words, core::slice::from_mut(&mut self.normals));
            self.spare = NORMALS;
            self.hand_out_spare(rest);
        }
    }

    /// Nearly normal draws for whole lines of a block, which serve training and nothing else.
    #[cfg(feature = "alloc")]
    pub fn rough_normal(&mut self, out: &mut [f32]) {
        let seeds = [(); 4].map(|()| self.words.block());
        dispatch!(self.words.isa, |s| super::rough::fill(s, &seeds, out.as_chunks_mut().0))
    }

    /// Fills the start of `out` with spare normals, and returns the rest of it.
    fn hand_out_spare<'a>(&mut self, out: &'a mut [f32]) -> &'a mut [f32] {
        let (start, rest) = out.split_at_mut(self.spare.min(out.len()));
        for (out, &normal) in start.iter_mut().zip(skip(&self.normals, NORMALS - self.spare)) {
            *out = normal;
        }
        self.spare -= start.len();
        rest
    }

    /// Laplace draws of scale 1, from 32 bits each.
    pub fn laplace(&mut self, out: &mut [f32]) {
        dispatch!(self.words.isa, |s| fill::<_, 1>(
            s,
            &mut self.words,
            out,
            #[inline(always)]
            |word| draws::laplace(s, word)
        ))
    }

    /// Uniform draws strictly between 0 and 1.
    pub fn uniform(&mut self, out: &mut [f32]) {
        dispatch!(self.words.isa, |s| fill::<_, 1>(
            s,
            &mut self.words,
            out,
            #[inline(always)]
            |word| draws::uniform(s, word)
        ))
    }

    /// Zeros with probability `drop_rate`, rounded to a multiple of 2⁻¹⁶, and otherwise ones.
    pub fn keep_mask(&mut self, drop_rate: f32, out: &mut [f32]) {
        if drop_rate <= sparse::HIGHEST_RATE {
            out.fill(1.0);
            return self.drop_few(drop_rate, out);
        }
        dispatch!(self.words.isa, |s| fill::<_, 2>(
            s,
            &mut self.words,
            out,
            #[inline(always)]
            |word| draws::keep(s, word, drop_rate)
        ))
    }

    /// `values` times a [`keep_mask`](Self::keep_mask), which at a low rate is never written out.
    pub fn drop_out(&mut self, drop_rate: f32, values: &[f32], out: &mut [f32]) {
        if drop_rate <= sparse::HIGHEST_RATE {
            crate::base::slices::copy(values, out);
            return self.drop_few(drop_rate, out);
        }
        self.keep_mask(drop_rate, out);
        elementwise!(self.words.isa, |s| (value = values) -> (keep = out) [value * keep]);
    }

    fn drop_few(&mut self, drop_rate: f32, values: &mut [f32]) {
        self.gaps.set_rate(drop_rate);
        dispatch!(self.words.isa, |s| self.gaps.drop_out(s, &mut self.words, values))
    }

    /// −1 or 1 with equal probability, from one bit each.
    pub fn signs(&mut self, out: &mut [f32]) {
        // The compiler vectorises this itself, given the token's features.
        dispatch!(self.words.isa, |s| for out in out.chunks_mut(u32::BITS as usize) {
            draws::signs(self.words.word(), out);
        })
    }

    /// 32 random bits.
    pub fn word(&mut self) -> u32 {
        self.words.word()
    }

    /// The same stream, computed from here on with other instructions.
    pub fn set_isa(&mut self, isa: Isa) {
        self.words.isa = isa;
    }

    /// A number under `n`, each exactly as likely (Lemire, 2019); zero if `n` is.
    pub fn below(&mut self, n: u64) -> u64 {
        loop {
            let word = u64::from(self.words.word()) | u64::from(self.words.word()) << 32;
            let product = u128::from(word) * u128::from(n);
            let fraction = product as u64;
            if fraction >= n || fraction >= n.wrapping_neg() % n {
                return (product >> 64) as u64;
            }
        }
    }

    /// Puts `items` in a uniformly random order (Fisher and Yates). Model files depend on which.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last as u64 + 1) as usize);
        }
    }
}

#[inline(never)]
fn fill_normals(words: &mut Words, groups: &mut [[f32; NORMALS]]) {
    /// As many groups as stay in the first-level cache between passes.
    const CACHED: usize = 16;
    dispatch!(words.isa, |s| for groups in groups.chunks_mut(CACHED) {
        for group in groups.iter_mut() {
            draws::uniforms(s, &[words.block(), words.block(), words.block()], group);
        }
        draws::box_muller(s, groups.as_flattened_mut());
    })
}

/// Fills `out` with `PARTS` draws from each word: `draw` finds its share in the low bits.
///
/// What is left of the last block is dropped.
#[inline(always)]
fn fill<S: Simd, const PARTS: usize>(
    s: S,
    words: &mut Words,
    out: &mut [f32],
    draw: impl Fn(S::Int) -> S::F32,
) {
    let mut short = [[0.0; MAX_LANES]; PARTS];
    for out in out.chunks_mut(PARTS * MAX_LANES) {
        let block = words.block();
        let parts = out.as_chunks_mut().0.first_chunk_mut().unwrap_or(&mut short);
        for (i, part) in parts.iter_mut().enumerate() {
            for lane in vector_starts::<S>(MAX_LANES) {
                let share = s.shr(s.load_int(skip(&block, lane)), (32 / PARTS * i) as u32);
                s.store(draw(share), skip_mut(part, lane));
            }
        }
        if out.len() < PARTS * MAX_LANES {
            out.iter_mut().zip(short.as_flattened()).for_each(|(out, &draw)| *out = draw);
        }
    }
}
