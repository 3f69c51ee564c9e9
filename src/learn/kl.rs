//! The term of an objective that holds the weights near their prior.

use super::estimator::{Estimator, MonteCarlo, sealed::Sealed};
use super::net::{Network, decay_prior, divergence, prior_grid};
use super::tape::{Scheme, Variables};
use crate::base::error::{Result, bail};
use crate::math::{ShapeError, real};
use crate::runtime::graph::{Node, Weights};
use alloc::vec::Vec;

/// A penalty on a network's weights: the KL of the objective `loss + KL/λ`, or what stands in for it.
///
/// It steers training alone. Certification computes the true divergence from the model's bytes.
///
/// ```
/// use certinet::learn::{KlTerm, check_gradient};
/// use certinet::{Body, Error, Layer, Network};
///
/// /// Σ μ⁴/4, over the means.
/// struct Quartic;
///
/// impl KlTerm for Quartic {
///     fn add_gradient(&self, network: &Network, weight: f32, sum: &mut [f32]) -> Result<f64, Error> {
///         sum.iter_mut().zip(network.means()).for_each(|(sum, mean)| *sum += weight * mean.powi(3));
///         Ok(network.means().iter().map(|&mean| f64::from(mean).powi(4) / 4.0).sum())
///     }
/// }
///
/// let mut network = Network::new(&Body::dense(&[3]), 2, Layer::dense(1), 0)?;
/// check_gradient(&network.parameters().to_vec(), |parameters, gradient| {
///     network.set_parameters(parameters)?;
///     Quartic.add_gradient(&network, 1.0, gradient)
/// })?;
/// # Ok::<(), Error>(())
/// ```
pub trait KlTerm {
    /// Returns the term's value, and adds `weight` times its gradient to `gradient`, which is laid
    /// out as [`Network::parameters`] is.
    fn add_gradient(&self, network: &Network, weight: f32, gradient: &mut [f32]) -> Result<f64>;
}

/// KL(network ‖ prior), summed over all weights and biases, in `f32`.
///
/// With Δ the difference of the means, s the spread and s₀ the prior's, each adds:
///
/// | Weights | Term |
/// |---|---|
/// | Gaussian | (Δ² + s²)/(2s₀²) − ½ − ln(s/s₀) |
/// | Laplace | (\|Δ\| + s·exp(−\|Δ\|/s))/s₀ − 1 − ln(s/s₀) |
/// | The dropout family | E\[w²\]/(2s₀²), the finite part (Gal and Ghahramani, 2015) |
///
/// ```
/// use certinet::learn::{Divergence, KlTerm};
/// use certinet::{Body, Layer, Network};
///
/// let prior = Network::new(&Body::new(), 2, Layer::dense(1), 0)?;
/// let mut posterior = prior.clone();
/// posterior.means_mut()[0] += 2.0;
/// let mut gradient = vec![0.0; posterior.parameters().len()];
/// let kl = Divergence::new(&prior)?.add_gradient(&posterior, 1.0, &mut gradient)?;
/// assert!((kl - 2.0).abs() < 1e-5 && (gradient[0] - 2.0).abs() < 1e-5);
/// # Ok::<(), certinet::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Divergence {
    nodes: Vec<Node>,
    prior: Variables,
    scheme: Scheme,
}

impl Divergence {
    /// From `prior` as it now stands. Its weights must be Gaussian or Laplace, though a hidden
    /// layer may be fixed.
    pub fn new(prior: &Network) -> Result<Self> {
        if let Some(family) = Weights::without_divergence(prior.families()) {
            let name = family.name();
            bail!(
                Settings,
                "{name} weights have no density, so they can be no prior; use a length scale"
            );
        }
        prior.check_finite()?;
        Ok(Self::of(prior, prior.variables.clone()))
    }

    /// From the prior of the evidence lower bound, for networks with the layers of `network`: every
    /// weight around 0, with spread `1/length_scale`.
    pub fn length_scale(network: &Network, length_scale: f32) -> Result<Self> {
        if !(length_scale > 0.0 && length_scale.is_finite()) {
            bail!(Settings, "the length scale must be a positive number, not {length_scale}");
        }
        Ok(Self::of(network, decay_prior(network, |_| length_scale)))
    }

    /// The sum of the squared weights and biases, for networks with the layers of `network`. They
    /// must be of the dropout family, for which this is the divergence at one length scale.
    pub fn weight_decay(network: &Network) -> Result<Self> {
        if network.families().any(Weights::has_spread) {
            bail!(
                Settings,
                "weight decay is for the dropout family; Gaussian and Laplace weights take the \
                 elbo objective and a length scale"
            );
        }
        let length_scale =
            |family: Weights| real::sqrt(2.0 / f64::from(family.second_moment())) as f32;
        Ok(Self::of(network, decay_prior(network, length_scale)))
    }

    /// The divergence of what `estimator` estimates. That differs for a
    /// [`Tree`](super::estimator::Tree) alone, in which a layer counts once for each of its copies.
    pub fn estimator(self, estimator: impl Estimator) -> Self {
        Self { scheme: estimator.kind().0, ..self }
    }

    /// Scales each Gaussian layer's spreads in the prior to where `posterior` is nearest to it.
    pub(crate) fn fit_spreads(&mut self, posterior: &Network) {
        for layer in prior_grid::gaussian_layers(posterior) {
            let factor = prior_grid::best_factor(&self.prior, &posterior.variables, layer.clone());
            self.prior.scale_spreads(layer, factor as f32);
        }
    }

    fn of(network: &Network, prior: Variables) -> Self {
        Self { nodes: network.nodes.clone(), prior, scheme: MonteCarlo::new().kind().0 }
    }
}

impl KlTerm for Divergence {
    fn add_gradient(&self, network: &Network, weight: f32, gradient: &mut [f32]) -> Result<f64> {
        if network.nodes != self.nodes {
            bail!(Settings, "the prior and the posterior have different layers");
        }
        ShapeError::check_length("the gradient", gradient.len(), network.parameters().len())?;
        let kl =
            divergence(network.variables.isa, network, &self.prior, self.scheme, weight, gradient);
        if !kl.is_finite() {
            bail!(Numeric, "the divergence is {kl}: a weight is too large, or not a number");
        }
        Ok(kl)
    }
}
