//! A convolutional network without noise, learnt from augmented images.
//!
//! Short trials on the prior's rows choose the augmentation. One network then learns from all but a
//! few of those rows, and the few calibrate it.

mod run;
mod trials;

use super::Epoch;
use super::progress::Watcher;
use super::schedule::Schedule;
use super::validated::Validation;
use crate::base::error::Result;
use crate::guarantee::audit::Learnt;
use crate::math::real;
use alloc::vec::Vec;
pub(super) use run::ConvolutionalRun;

/// Of n units, this many times √n calibrate, but a fifth at most. Each is one less to learn from.
const CALIBRATING: f64 = 6.0;

impl ConvolutionalRun<'_> {
    pub(super) fn train(
        &self,
        validation: Validation,
        schedule: &Schedule,
        (watcher, history): (&mut Watcher, &mut Vec<Epoch>),
    ) -> Result<Learnt> {
        let rows = self.inputs.rows;
        let share = (CALIBRATING / real::sqrt(rows.units() as f64)).min(0.2);
        let (training, left_out) = rows.split_off(share);
        let schedule =
            &Schedule { augmentation: trials::choose(self, schedule, watcher)?, ..*schedule };
        let mut network = self.fit(schedule, &self.examples(&training)?, watcher, history)?;

        let held_out = &self.examples(if left_out.len() > 0 { &left_out } else { &training })?;
        let sums = &self.sums(&network, held_out);
        let validated = self.validated(sums, held_out);
        let fit = validated.fit(1.0);
        let last = network.variables.places[network.nodes.len() - 1].all();
        network.means_mut()[last].iter_mut().for_each(|mean| *mean *= fit.factor);
        validation.conclude(network, (validated, fit), self.per_class)
    }
}
