//! Where the weights start, which is also the prior that has seen no data.

use super::Layer;
use crate::base::bytes::{ByteReader, ByteWriter};
use crate::base::error::{ModelError, Result, bail};
use crate::learn::tape::Variables;
use crate::math::noise::{NoiseStream, Purpose, Seed};
use crate::math::real;
use crate::math::simd::Isa;
use crate::runtime::format::Distribution;
use crate::runtime::graph::{Activation, Node, Weights};

/// What a layer is when it does not say.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LayerDefaults {
    pub activation: Activation,
    pub weights: Weights,
    pub scale: Scale,
    pub learns_spreads: bool,
}

impl LayerDefaults {
    /// Section 6 of Biggs and Guedj.
    pub(crate) const PAPER: Self = Self {
        activation: Activation::Relu,
        weights: Weights::Gaussian,
        scale: Scale::Paper,
        learns_spreads: false,
    };
}

/// A rule for the sizes of a layer's first means and spreads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Scale {
    /// Unit spreads, and means of variance 0.05 cut at two deviations.
    Paper,
    /// Spreads of `1/√fan-in` on hidden activations and of 1 on the features. Hidden means are so
    /// many spreads wide, and the last layer's are 0.
    BySpread { hidden_means: f32 },
    /// Glorot's means, of variance `2/(fan-in + units)`, and spreads far smaller.
    Ordinary,
    /// Spreads of `0.6/√fan-in` in every layer. Hidden means are 2.5 spreads wide, and the last
    /// layer's are 0.
    ByFanIn,
}

/// How one tensor starts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct TensorInit {
    /// The deviation of the means, which are drawn around 0.
    pub deviation: f32,
    pub spread: f32,
    /// What the learning rate is multiplied by for the means.
    pub step: f32,
}

/// How one layer starts. With the seed it determines the weights, the same on every machine.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Init {
    pub weight: TensorInit,
    pub bias: TensorInit,
    /// Whether means beyond two deviations are drawn again.
    pub is_truncated: bool,
}

impl Scale {
    /// For a node of a finished graph, as if it were a hidden one that says nothing of its weights.
    pub(crate) fn init_of(self, node: &Node) -> Result<Init> {
        let layer = Layer::shape_keeping();
        match (node.linear(), node.parameters()) {
            (Some(_), _) => self.init(node, false, layer),
            (None, Some(_)) => self.init(node, false, layer.initial_deviation(0.0)),
            (None, None) => Ok(Init::default()),
        }
    }

    pub(super) fn init(self, node: &Node, is_head: bool, layer: Layer) -> Result<Init> {
        let per_input = real::sqrt(1.0 / node.patches().len() as f64) as f32;
        let in_units = |unit: f32, means: f32| TensorInit {
            deviation: means * unit,
            spread: unit,
            step: unit,
        };
        let mut starts = match self {
            Self::Paper => [in_units(1.0, real::sqrt(0.05) as f32); 2],
            Self::BySpread { hidden_means } => {
                let means = if is_head { 0.0 } else { hidden_means };
                [if node.input.is_learnt { per_input } else { 1.0 }, 1.0]
                    .map(|unit| in_units(unit, means))
            }
            Self::ByFanIn => {
                let deviation = if is_head { 0.0 } else { 1.5 * per_input };
                [TensorInit { deviation, spread: 0.6 * per_input, step: per_input }; 2]
            }
            Self::Ordinary => {
                let fans = node.patches().len() + node.output.shape.channels;
                [real::sqrt(2.0 / fans as f64) as f32, 0.0].map(|deviation| TensorInit {
                    deviation,
                    spread: per_input / 16.0,
                    step: 1.0,
                })
            }
        };
        for start in &mut starts {
            start.spread = layer.spread.unwrap_or(start.spread);
            start.deviation = layer.initial_deviation.unwrap_or(start.deviation);
            let range = Distribution::SPREADS;
            if !range.contains(&start.spread) || !(0.0..=*range.end()).contains(&start.deviation) {
                bail!(
                    Settings,
                    "a spread must lie in {range:?}, and so must an initial deviation or be 0"
                );
            }
        }
        Ok(Init { weight: starts[0], bias: starts[1], is_truncated: self == Self::Paper })
    }
}

impl Init {
    /// Draws the weights of node `index`. How a seed gives them is frozen with the file format.
    pub(super) fn apply(&self, variables: &mut Variables, index: usize, seed: Seed) {
        let place = variables.places[index].clone();
        for (part, (range, start)) in
            (0..).zip([(place.weights, self.weight), (place.biases, self.bias)])
        {
            let mut noise =
                NoiseStream::new(Isa::scalar(), seed, Purpose::Initialise, index as u64, part);
            let means = &mut variables.values[range.clone()];
            noise.normal(means);
            for mean in means {
                while self.is_truncated && mean.abs() > 2.0 {
                    noise.normal(core::slice::from_mut(mean));
                }
                *mean *= start.deviation;
            }
            range.for_each(|index| variables.set_spread(index, start.spread));
        }
    }

    pub(crate) fn read(reader: &mut ByteReader) -> Result<Self, ModelError> {
        let mut start = || {
            Ok(TensorInit { deviation: reader.f32()?, spread: reader.f32()?, step: reader.f32()? })
        };
        Ok(Self { weight: start()?, bias: start()?, is_truncated: reader.flag()? })
    }

    pub(crate) fn write(&self, writer: &mut ByteWriter) {
        for start in [self.weight, self.bias] {
            writer.f32(start.deviation).f32(start.spread).f32(start.step);
        }
        writer.flag(self.is_truncated);
    }
}
