//! The built-in losses, and what each asks of a network and its targets.

use crate::base::error::{Result, bail};
use crate::runtime::graph::{Activation, Node};

/// The losses that [`Trainer`](crate::Trainer) uses. A class is a target of 0, 1, 2 and so on.
///
/// ```
/// use certinet::estimator::Exact;
/// use certinet::learn::{Examples, StandardLoss, Tape};
/// use certinet::{Body, Layer, Network, math::Tensor};
///
/// let mut network = Network::new(&Body::new(), 2, Layer::dense(1).without_bias(), 0)?;
/// network.set_means(&[1.0, 0.5])?;
/// let examples = Examples::new(&Tensor::new([1, 2], &[3.0, 4.0])?, &Tensor::new([1], &[1.0])?)?;
/// let mut tape = Tape::new(&network, Exact::new(), 1, StandardLoss::ZeroOne, 0)?;
/// assert!((tape.value(&network, &examples, &[0])? - 0.158_655).abs() < 1e-5); // Φ(−5/5)
/// # Ok::<(), certinet::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum StandardLoss {
    /// The 0-1 error of a sign output, where class 1 is +1, or of the largest of several outputs.
    ///
    /// With y = ±1, the aggregate of one output of mean M and deviation s is Φ(−y·M/s), as in
    /// Equation 11 of Biggs and Guedj (2021). That of several draws one normal ε, and is
    /// 1 − ∏ Φ((M_y + s_y·ε − M_k)/s_k) over the wrong classes k.
    ///
    /// For one tanh, sigmoid or probit output it is the linear loss: the output's distance from the
    /// right end of its range, as a share of that range.
    ZeroOne,
    /// Σ target_k · output_k, after the last layer's activation. It has a target for each output.
    Linear,
    /// −ln softmax(sums)\[class\]. A single sum is the logit of class 1.
    CrossEntropy,
    /// precision · (sum − target)²/2, for one output.
    Squared {
        /// The inverse variance of the noise on the targets.
        precision: f32,
    },
}

impl StandardLoss {
    /// Fails unless the loss suits a network that ends in `head`.
    pub(crate) fn check_head(self, head: &Node) -> Result<()> {
        let (outputs, activation) = (head.output.len(), head.activation);
        let is_bounded =
            matches!(activation, Activation::Tanh | Activation::Sigmoid | Activation::Probit);
        match self {
            Self::ZeroOne if activation != Activation::Sign && !(is_bounded && outputs == 1) => {
                bail!(
                    Settings,
                    "the 0-1 loss needs sign outputs, or one tanh, sigmoid or probit output; the network \
                 has {outputs} {activation}"
                )
            }
            Self::Squared { .. } if outputs != 1 => {
                bail!(Settings, "the squared loss needs one output, and the network has {outputs}")
            }
            Self::Squared { precision } if !(precision > 0.0 && precision.is_finite()) => {
                bail!(Settings, "the precision must be a positive number, not {precision}")
            }
            _ => Ok(()),
        }
    }

    /// Fails unless rows with `count` targets suit so many `outputs`. `last_class` is the largest
    /// target, if all are whole numbers from 0.
    pub(crate) fn check_targets(
        self,
        outputs: usize,
        count: usize,
        last_class: Option<usize>,
    ) -> Result<()> {
        let (needed, classes) = (if self == Self::Linear { outputs } else { 1 }, outputs.max(2));
        if count != needed {
            bail!(Data, "each row has {count} targets, and the loss takes {needed}");
        } else if matches!(self, Self::ZeroOne | Self::CrossEntropy)
            && last_class.is_none_or(|last| last >= classes)
        {
            bail!(Data, "the targets must be classes: whole numbers from 0 to {}", classes - 1);
        }
        Ok(())
    }
}
