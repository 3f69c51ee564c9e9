//! A network's trainable numbers as one list, which is how optimisers and gradients see them.

use super::Network;
use crate::base::error::{Result, bail};
use crate::learn::tape::Variables;
use crate::math::{Kernels, ShapeError, kernel};
use alloc::vec::Vec;
use core::ops::Range;

/// Parameters that share a learning rate: a layer's weights, or its biases.
///
/// ```
/// use certinet::{Body, Layer, Network};
///
/// let network = Network::new(&Body::dense(&[3]), 2, Layer::dense(1), 0)?;
/// let places: Vec<_> = network.parameter_groups().into_iter().map(|group| group.range).collect();
/// assert_eq!(places, [0..6, 6..9, 9..12, 12..13]);
/// # Ok::<(), certinet::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParameterGroup {
    /// Where their means lie among the [parameters](Network::parameters).
    pub range: Range<usize>,
    /// What [`Trainer`](crate::Trainer) multiplies the learning rate by. It is 1, unless a recipe
    /// has scaled the layer to its fan-in; and 0 for a fixed layer that a posterior must not move.
    pub rate_factor: f32,
}

impl Network {
    /// All that training moves: the [means](Self::means), and then the logarithm of each
    /// [spread](Self::spreads) if those are [learnt](Self::learn_spreads).
    pub fn parameters(&self) -> &[f32] {
        &self.variables.values[..self.variables.gradient_len()]
    }

    /// Lets `change` write to the [parameters](Self::parameters), as an optimiser does, and returns
    /// its result.
    pub fn update<R>(&mut self, change: impl FnOnce(&mut [f32]) -> R) -> R {
        let len = self.variables.gradient_len();
        let result = change(&mut self.variables.values[..len]);
        self.variables.refresh();
        result
    }

    /// Sets every [parameter](Self::parameters). Nothing changes unless all are finite.
    pub fn set_parameters(&mut self, parameters: &[f32]) -> Result<()> {
        ShapeError::check_length(
            "the list of parameters",
            parameters.len(),
            self.parameters().len(),
        )?;
        self.check_values(parameters)?;
        self.update(|own| own.copy_from_slice(parameters));
        Ok(())
    }

    /// Sets every [mean](Self::means). Nothing changes unless all are finite.
    pub fn set_means(&mut self, means: &[f32]) -> Result<()> {
        ShapeError::check_length("the list of means", means.len(), self.means().len())?;
        self.check_values(means)?;
        self.means_mut().copy_from_slice(means);
        Ok(())
    }

    /// Whether each weight's spread is a parameter, as it is in a new network. If not, a layer has
    /// one spread for its weights and one for its biases, as in the paper, and steps are faster.
    ///
    /// # Errors
    ///
    /// If spreads that are to be shared differ.
    pub fn learn_spreads(&mut self, learn: bool) -> Result<()> {
        if !learn && !self.has_one_for_each_tensor(self.spreads()) {
            bail!(
                Settings,
                "spreads that are not learnt must be alike within a layer's weights, and within its biases"
            );
        }
        let mut variables = Variables::new(&self.nodes, learn);
        variables.isa = self.variables.isa;
        variables.values[..self.means().len()].copy_from_slice(self.means());
        for (index, &spread) in self.spreads().iter().enumerate() {
            variables.set_spread(index, spread);
        }
        self.variables = variables;
        Ok(())
    }

    /// The weights and the biases of each layer in turn.
    pub fn parameter_groups(&self) -> Vec<ParameterGroup> {
        let tensors = self.variables.places.iter().zip(&self.inits).flat_map(|(place, init)| {
            [(place.weights.clone(), init.weight.step), (place.biases.clone(), init.bias.step)]
        });
        let tensors = tensors.filter(|(range, _)| !range.is_empty());
        tensors.map(|(range, rate_factor)| ParameterGroup { range, rate_factor }).collect()
    }

    /// Computes its spreads and its [`Divergence`](crate::learn::Divergence) with these kernels,
    /// and not the fastest.
    pub fn set_kernels(&mut self, kernels: Kernels) {
        self.variables.isa = kernels.0;
    }

    /// Whether `spreads` are alike within each layer's weights, and within its biases.
    pub(super) fn has_one_for_each_tensor(&self, spreads: &[f32]) -> bool {
        let places = self.variables.places.iter().filter(|place| place.has_spread);
        let mut tensors = places.flat_map(|place| [&place.weights, &place.biases]);
        tensors.all(|range| spreads[range.clone()].windows(2).all(|pair| pair[0] == pair[1]))
    }

    /// Fails, and says where, if a parameter is NaN or infinite. A ReLU or a sign would hide that.
    pub(crate) fn check_finite(&self) -> Result<()> {
        self.check_values(self.parameters())
    }

    /// `values` are laid out as the parameters are.
    fn check_values(&self, values: &[f32]) -> Result<()> {
        // Every step comes here, so one fast sum clears the usual case.
        if kernel::dot(self.variables.isa, values, values).is_finite() {
            return Ok(());
        }
        let Some(index) = values.iter().position(|value| !value.is_finite()) else { return Ok(()) };
        let (value, len) = (values[index], self.variables.len());
        let (what, index) = if index < len { ("mean", index) } else { ("log spread", index - len) };
        let places = self.variables.places.iter().filter(|place| !place.all().is_empty());
        for (layer, place) in places.enumerate() {
            for (name, range) in [("weight", &place.weights), ("bias", &place.biases)] {
                if range.contains(&index) {
                    let own = index - range.start;
                    bail!(Numeric, "the {what} of {name} {own} in layer {layer} is {value}");
                }
            }
        }
        Ok(())
    }
}
