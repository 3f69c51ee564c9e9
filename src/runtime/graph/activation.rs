//! The activations. [`infer`](crate::runtime::infer) computes them.

use crate::base::named::named;

named! {
    /// What a layer applies to each of its outputs.
    pub enum Activation {
        /// `z`
        Identity = (0, "identity"),
        /// `max(0, z)`
        Relu = (1, "relu"),
        /// `1 / (1 + exp(−z))`
        Sigmoid = (2, "sigmoid"),
        /// `tanh z`
        Tanh = (3, "tanh"),
        /// +1 if `z > 0`, and otherwise −1. So `sign(0) = −1`, here and everywhere.
        Sign = (4, "sign"),
        /// `Φ(z)`, the normal distribution function. For the last layer only.
        Probit = (5, "probit"),
    }
}
