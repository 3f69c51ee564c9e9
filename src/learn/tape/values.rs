//! The values inside a network without noise.

use super::block_tape::{BlockTape, span};
use super::loss::{AnyLoss, Cost, StandardLoss};
use super::streams::Streams;
use crate::learn::estimator::MonteCarlo;
use crate::learn::examples::Examples;
use crate::learn::net::Network;
use crate::math::kernel::BLOCK;
use crate::math::noise::{Purpose, Seed};
use crate::math::simd::Isa;
use crate::runtime::graph::Value;
use alloc::vec::Vec;

impl Network {
    /// `value` on each of these rows, `[row][feature]`. No layer before it may have noise. The last
    /// layer's value is its sums, before any activation.
    pub(crate) fn values(
        &self,
        value: Value,
        (examples, rows): (&Examples, &[usize]),
        isa: Isa,
    ) -> Vec<f32> {
        let cost = Cost::new(AnyLoss::new(StandardLoss::CrossEntropy), &self.nodes);
        let scheme = MonteCarlo::new().0;
        let mut tape = BlockTape::new(isa, &self.nodes, &self.variables, scheme, cost, 1);
        let mut streams = Streams::new(isa, Seed::from(0), Purpose::Evaluate, 0, 0);
        let (mut values, mut buffer) = (Vec::with_capacity(rows.len() * value.len()), Vec::new());
        for rows in rows.chunks(BLOCK) {
            tape.load(examples.get(rows, &mut buffer));
            tape.forward(&self.variables, &mut streams, true);
            let block = &tape.current.values[span(value)];
            (0..rows.len()).for_each(|lane| values.extend(block[lane..].iter().step_by(BLOCK)));
        }
        values
    }

    /// The last layer's sums on each of these rows.
    pub(crate) fn sums(&self, rows: (&Examples, &[usize]), isa: Isa) -> Vec<f32> {
        self.values(self.nodes[self.nodes.len() - 1].output, rows, isa)
    }
}
