//! The arithmetic of certificates: confidence limits and PAC-Bayes bounds.
//!
//! | To bound | Use |
//! |---|---|
//! | A mean of independent terms in [0, 1], such as a Monte Carlo estimate | [`mean_upper`] |
//! | The error of a posterior, from the rows that it was trained on | [`maurer`], [`catoni`] |
//! | The same, if the error can be guessed beforehand | [`catoni_fixed`] |
//! | The error of a fixed predictor, from held-out rows | [`binomial_upper`] |
//! | The same from held-out groups, whose errors vary little | [`betting_upper`] |
//!
//! Upper limits are rounded up and lower limits down, so floating-point error cannot make a claim
//! false; this costs less than 1e-12. Limits lie in [0, 1]. An argument that is out of range or
//! not finite is a [`BoundError`], and is never clamped.
//!
//! ```
//! use certinet::bound::{maurer, mean_upper};
//!
//! // 50 draws on each of 60,000 rows erred 6.35 % of the time. Of δ = 0.05, spend 0.001 on the
//! // noise in that estimate and the rest on the step from these rows to new ones.
//! let error = mean_upper(0.0635, 60_000 * 50, 0.001)?;
//! let bound = maurer(error, 2400.0, 60_000, 0.049)?;
//! assert!(0.1565 < bound && bound < 0.1566);
//! # Ok::<(), certinet::bound::BoundError>(())
//! ```

mod betting;
mod binomial;
mod check;
mod divergence;
mod pac_bayes;
mod rounding;
mod search;

pub use betting::betting_upper;
pub use binomial::{binomial_lower, binomial_upper, rows_for_coverage};
pub use check::BoundError;
pub use divergence::{kl, kl_inverse, kl_inverse_lower, mean_lower, mean_upper};
pub use pac_bayes::{
    CATONI_ALPHA, catoni, catoni_fixed, catoni_fixed_lambda, catoni_lambda, maurer,
};
#[cfg(feature = "alloc")]
pub(crate) use pac_bayes::{catoni_log_lambda_slope, maurer_lambda};
pub(crate) use rounding::{add_up, after_roundings, divide_down, subtract_down};
#[cfg(feature = "alloc")]
pub(crate) use search::furthest_count;
