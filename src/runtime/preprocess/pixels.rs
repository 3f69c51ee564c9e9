//! An image as the features read it.

use super::row::Row;
use crate::base::error::InputError;

/// An image that is read one line at a time, so that a device never holds it as floats.
pub(super) struct Pixels<'a> {
    pub(super) row: Row<'a>,
    pub(super) size: [usize; 3],
    pub(super) divisor: f32,
}

impl Pixels<'_> {
    /// Fills `line` with one channel of line `y`. Below the image all is zero.
    pub(super) fn load(
        &self,
        y: usize,
        channel: usize,
        line: &mut [f32],
    ) -> Result<(), InputError> {
        let [height, width, channels] = self.size;
        if y >= height {
            line.fill(0.0);
            return Ok(());
        }
        self.row.load(y * width * channels + channel, channels, self.divisor, line)
    }
}
