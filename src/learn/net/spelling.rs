//! The built-in bodies as text.

use super::{Body, Layer};
use crate::base::error::{Error, Result, bail};
use crate::runtime::graph::Pooling;
use core::str::FromStr;

/// Reads `none`, or operations between commas:
///
/// | Text | Operation |
/// |---|---|
/// | `100` | a dense layer of 100 units |
/// | `conv8x5`, `conv8x5s2p2` | 8 filters of 5×5 pixels; with stride 2 and padding 2 |
/// | `pool2`, `meanpool2` | the largest value, or the mean, of each 2×2 tile |
/// | `conv8x1x5s1x2p0x2`, `pool1x2` | the same, with a height and a width in place of one size |
/// | `globalpool` | the mean of each channel over the whole image |
/// | `rescale` | a learnt [factor and shift](Body::rescale) for each channel |
/// | `res` | a [residual block](Body::residual) |
impl FromStr for Body {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut body = Self::new();
        if text.trim() == "none" {
            return Ok(body);
        }
        for word in text.split(',').map(str::trim) {
            let input = body.output();
            let size_after = |prefix| sides(word.strip_prefix(prefix)?);
            if let Some(layer) = word.parse().ok().map(Layer::dense).or_else(|| convolution(word)) {
                body.layer(input, layer);
            } else if let Some(size) = size_after("pool") {
                body.pool_tiles(input, Pooling::Max, size);
            } else if let Some(size) = size_after("meanpool") {
                body.pool_tiles(input, Pooling::Mean, size);
            } else if word == "globalpool" {
                body.global_mean_pool(input);
            } else if word == "rescale" {
                body.rescale(input);
            } else if word == "res" {
                body.residual(input);
            } else {
                bail!(
                    Settings,
                    "{word:?} is not a layer; write none, or a list such as 100,100 or \
                     conv8x5s1p2,pool2,meanpool2,res,100"
                );
            }
        }
        Ok(body)
    }
}

fn convolution(word: &str) -> Option<Layer> {
    let (filters, rest) = word.strip_prefix("conv")?.split_once('x')?;
    let (rest, padding) = rest.split_once('p').unwrap_or((rest, "0"));
    let (size, stride) = rest.split_once('s').unwrap_or((rest, "1"));
    let layer = Layer::filters(filters.parse().ok()?, sides(size)?);
    Some(layer.strides(sides(stride)?).paddings(sides(padding)?))
}

/// A height and a width, as in `1x5`, or one number for both.
fn sides(text: &str) -> Option<[usize; 2]> {
    let (height, width) = text.split_once('x').unwrap_or((text, text));
    Some([height.parse().ok()?, width.parse().ok()?])
}
