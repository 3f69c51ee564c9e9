//! How one stage trains, and the form in which a model file keeps that.

use crate::base::bytes::{Reader, Writer};
use crate::base::error::{ModelError, Result, bail};
use crate::base::named::named;
use crate::learn::net::{Network, decay_prior};
use crate::learn::tape::{Loss, Rule, Scheme, Variables};
use crate::runtime::graph::{Node, Weights};

/// The dropout family's length scale, unless the caller sets it: Gal's.
const LENGTH_SCALE: f32 = 0.01;

named! {
    /// What training minimises.
    pub enum Objective {
        /// `error + KL/λ` for one λ, by default the number of rows (Equation 12).
        FixLambda = (0, "fix-lambda"),
        /// The same, while `ln λ` descends Catoni's bound.
        OptimLambda = (1, "optim-lambda"),
        /// Maurer's bound itself.
        Kl = (2, "kl"),
        /// Minus the evidence lower bound: the negative log-likelihood, plus KL over the rows.
        Elbo = (3, "elbo"),
        /// The cross-entropy or half the squared error, plus a weight decay times the sum of the
        /// squared weights and biases. For the dropout family it is the ELBO in other units.
        L2 = (4, "l2"),
    }
}

named! {
    /// How the learning rate falls.
    pub enum Annealing {
        /// By half, whenever an evaluation is no better than either of the two before it.
        Halving = (0, "halving"),
        /// Along half a cosine, to 0 at the last step.
        Cosine = (1, "cosine"),
        /// Not at all.
        Constant = (2, "constant"),
    }
}

/// What training on the prior's rows pulls the weights towards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Anchor {
    /// The distribution that they start with.
    Start,
    /// A prior around 0, with the inverse of this for its spread.
    LengthScale(f32),
    /// 0, by this multiple of their squares.
    WeightDecay(f32),
}

impl Anchor {
    /// The distribution from which the objective measures `network`'s divergence.
    pub(super) fn variables(self, network: &Network) -> Result<Variables> {
        let mut families = network.nodes.iter().filter_map(Node::family);
        Ok(match self {
            Self::Start if Weights::without_divergence(families.clone()).is_none() => {
                network.variables.clone()
            }
            Self::Start => decay_prior(network, |_| LENGTH_SCALE),
            Self::LengthScale(length_scale) => decay_prior(network, |_| length_scale),
            Self::WeightDecay(_) if families.any(Weights::has_spread) => bail!(
                Settings,
                "weight decay is for the dropout family; Gaussian and Laplace weights take the \
                 elbo objective and a length scale"
            ),
            // At this length scale the divergence is the sum of the squares.
            Self::WeightDecay(_) => decay_prior(network, |weights| {
                crate::math::real::sqrt(2.0 / f64::from(weights.second_moment())) as f32
            }),
        })
    }
}

/// How one stage trains.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Schedule {
    pub objective: Objective,
    pub loss: Loss,
    pub scheme: Scheme,
    pub samples: usize,
    pub epochs: usize,
    pub batch: usize,
    pub rate: f32,
    /// The learning rate of the log spreads, as a multiple of `rate`.
    pub spread_rate: f32,
    pub annealing: Annealing,
    /// λ, or where it starts. By default it is the number of rows over `kl_discount`.
    pub lambda: Option<f64>,
    pub kl_discount: f64,
    /// What a learnt prior's spreads are multiplied by at the end. Noise regularises training, but
    /// only adds to the error of what is certified.
    pub narrowing: f32,
    pub anchor: Anchor,
}

impl Schedule {
    /// For regression, τ in the network's units.
    pub(super) fn precision(&self) -> Option<f32> {
        if let Loss::Squared { precision } = self.loss { Some(precision) } else { None }
    }

    pub(super) fn check(&self, nodes: &[Node]) -> Result<()> {
        if self.batch == 0 {
            bail!(Settings, "a batch needs at least one row");
        } else if !(self.rate > 0.0 && self.rate.is_finite()) {
            bail!(Settings, "the learning rate must be a positive number, not {}", self.rate);
        } else if let Some(lambda) =
            self.lambda.filter(|&lambda| !(lambda > 1.0 && lambda.is_finite()))
        {
            bail!(Settings, "lambda must be a number above 1, not {lambda}");
        }
        self.scheme.check_value(nodes, self.loss, self.samples)?;
        self.scheme.check_gradient(nodes, self.loss)
    }

    pub(super) fn read(reader: &mut Reader) -> Result<Self, ModelError> {
        let size = |reader: &mut Reader| Ok(usize::try_from(reader.u64()?).unwrap_or(usize::MAX));
        Ok(Self {
            objective: reader.choice()?,
            loss: match reader.u8()? {
                0 => Loss::Error,
                1 => Loss::Outputs,
                2 => Loss::Softmax,
                3 => Loss::Squared { precision: reader.f32()? },
                _ => return Err(ModelError::Malformed),
            },
            scheme: Scheme {
                aggregates: reader.flag()?,
                sampling: reader.choice()?,
                rule: match reader.u8()? {
                    0 => Rule::Pathwise,
                    1 => Rule::WeightScores,
                    2 => Rule::SignScores { baseline: reader.flag()?, summed: reader.flag()? },
                    3 => Rule::Exact,
                    4 => Rule::Tree { is_exact: reader.flag()? },
                    _ => return Err(ModelError::Malformed),
                },
            },
            samples: size(reader)?,
            epochs: size(reader)?,
            batch: size(reader)?,
            rate: reader.f32()?,
            spread_rate: reader.f32()?,
            annealing: reader.choice()?,
            lambda: reader.optional(Reader::f64)?,
            kl_discount: reader.f64()?,
            narrowing: reader.f32()?,
            anchor: match reader.u8()? {
                0 => Anchor::Start,
                1 => Anchor::LengthScale(reader.f32()?),
                2 => Anchor::WeightDecay(reader.f32()?),
                _ => return Err(ModelError::Malformed),
            },
        })
    }

    pub(super) fn write(&self, writer: &mut Writer) {
        writer.u8(self.objective as u8);
        match self.loss {
            Loss::Error => writer.u8(0),
            Loss::Outputs => writer.u8(1),
            Loss::Softmax => writer.u8(2),
            Loss::Squared { precision } => writer.u8(3).f32(precision),
        };
        writer.flag(self.scheme.aggregates).u8(self.scheme.sampling as u8);
        match self.scheme.rule {
            Rule::Pathwise => writer.u8(0),
            Rule::WeightScores => writer.u8(1),
            Rule::SignScores { baseline, summed } => writer.u8(2).flag(baseline).flag(summed),
            Rule::Exact => writer.u8(3),
            Rule::Tree { is_exact } => writer.u8(4).flag(is_exact),
        };
        writer.u64(self.samples as u64).u64(self.epochs as u64).u64(self.batch as u64);
        writer.f32(self.rate).f32(self.spread_rate).u8(self.annealing as u8);
        writer.optional(self.lambda, Writer::f64).f64(self.kl_discount).f32(self.narrowing);
        match self.anchor {
            Anchor::Start => writer.u8(0),
            Anchor::LengthScale(scale) => writer.u8(1).f32(scale),
            Anchor::WeightDecay(decay) => writer.u8(2).f32(decay),
        };
    }
}
