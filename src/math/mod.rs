//! Tensors, SIMD kernels, noise and the inequalities.
//!
//! | To | Use |
//! |---|---|
//! | Hold values | `Tensor`, which needs the `alloc` feature |
//! | See a slice as a matrix | [`MatrixView`], [`MatrixViewMut`] |
//! | Multiply matrices; apply erf, Φ, exp or softmax | [`Kernels`] |
//! | Draw normals and other noise | [`Generator`] |
//! | Compute a PAC-Bayes or binomial bound | [`bound`] |
//!
//! A wrong shape is a [`ShapeError`], in every build.
//!
//! ```
//! use certinet::math::{Addend, Generator, Kernels, MatrixView, MatrixViewMut};
//!
//! // Three sign units with random means, on two rows, and all without a heap.
//! let (kernels, mut means, mut outputs) = (Kernels::best(), [0.0; 3 * 2], [0.0; 2 * 3]);
//! Generator::new(7).normal(&mut means);
//! let rows = MatrixView::new(&[0.6, 0.8, 1.0, 0.0], [2, 2])?;
//! let weights = MatrixView::new(&means, [3, 2])?.transposed();
//! kernels.gemm(rows, weights, MatrixViewMut::new(&mut outputs, [2, 3])?, Addend::Zero)?;
//! kernels.normal_cdf(&mut outputs); // each unit's chance of +1, under weights of variance 1
//! assert!(outputs.iter().all(|chance| (0.0..=1.0).contains(chance)));
//! # Ok::<(), certinet::math::ShapeError>(())
//! ```

pub mod bound;
#[cfg(feature = "alloc")]
pub(crate) mod compute;
pub(crate) mod kernel;
mod kernels;
mod matrix;
pub(crate) mod noise;
mod platform;
pub(crate) mod real;
mod shape;
pub(crate) mod simd;
#[cfg(feature = "alloc")]
pub(crate) mod tensor;

pub use kernel::Addend;
pub use kernels::{Factor, Kernels};
pub use matrix::{MatrixView, MatrixViewMut};
pub use noise::Generator;
pub use shape::ShapeError;
#[cfg(feature = "alloc")]
pub use tensor::Tensor;
