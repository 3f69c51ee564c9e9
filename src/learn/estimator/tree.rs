//! What PBGNet has of its own, beside its estimator: its divergence and its bound.

use super::{Estimator, Tree};
use crate::base::error::{Result, bail};
use crate::learn::net::{Network, divergence};
use crate::learn::tape::loss::AnyLoss;
use crate::learn::tape::{GradientRule, Scheme, StandardLoss};
use crate::math::bound::{CATONI_ALPHA, catoni, catoni_lambda};
use crate::math::simd::Isa;
use alloc::vec;

impl Tree {
    /// The tree's mean output without sampling, for hidden layers of at most
    /// [`Exact::MAX_WIDTH`](super::Exact::MAX_WIDTH) units.
    pub const fn exact() -> Self {
        Self(Scheme { rule: GradientRule::Tree { is_exact: true }, ..Self::new().0 })
    }

    /// The KL divergence of the tree of `posterior` from that of `prior`. Each layer counts once
    /// for every path from it through the hidden layers above.
    pub fn divergence(posterior: &Network, prior: &Network) -> Result<f64> {
        let scheme = Self::new().0;
        scheme.check_value(&posterior.nodes, &AnyLoss::new(StandardLoss::Linear), 1)?;
        if posterior.nodes != prior.nodes {
            bail!(Settings, "the prior and the posterior have different layers");
        }
        let mut unused = vec![0.0; posterior.variables.gradient_len()];
        let kl = divergence(Isa::best(), posterior, &prior.variables, scheme, 0.0, &mut unused);
        if !kl.is_finite() {
            bail!(Numeric, "the divergence is {kl}: a weight is too large, or not a number");
        }
        Ok(kl.max(0.0))
    }

    /// PBGNet's bound on the error of `sign(F(x))`: twice Catoni's bound on the linear loss of `F`,
    /// which is evaluated exactly. A label is true for +1.
    ///
    /// The prior must not depend on the `rows`. This is the formula, and not a
    /// [`Certificate`](crate::Certificate): it pays nothing for rounding in `f32`.
    pub fn bound(
        posterior: &Network,
        prior: &Network,
        rows: &[f32],
        labels: &[bool],
        delta: f64,
    ) -> Result<f64> {
        let kl = Self::divergence(posterior, prior)?;
        let outputs = Self::exact().on(posterior, 1, 0)?.outputs(rows)?;
        if posterior.outputs() != 1 || !posterior.ends_in_sign() {
            bail!(Settings, "the bound is for a network with one sign output");
        } else if outputs.len() != labels.len() {
            bail!(Data, "there are {} labels for {} rows", labels.len(), outputs.len());
        }
        let linear =
            |(&f, &label): (&f32, &bool)| 0.5 * f64::from(1.0 + if label { -f } else { f });
        let loss = outputs.iter().zip(labels).map(linear).sum::<f64>() / labels.len() as f64;
        let (loss, count) = (loss.clamp(0.0, 1.0), labels.len() as u64);
        let lambda = catoni_lambda(loss, kl, count, delta, CATONI_ALPHA)?;
        Ok((2.0 * catoni(loss, kl, count, delta, lambda, CATONI_ALPHA)?).min(1.0))
    }
}
