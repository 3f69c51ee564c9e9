//! Rows as a network takes them.

pub(crate) mod feature_rows;

use crate::base::error::{Result, bail};
use crate::math::{MatrixView, ShapeError, Tensor};
use alloc::vec;
use alloc::vec::Vec;
use feature_rows::FeatureRows;

/// Rows to train on: each one's features, its targets, and what it counts for.
///
/// What the targets mean is up to the [`Loss`](super::Loss). To train a network that is to be
/// certified, get the examples from a [`PriorStage`](crate::PriorStage), which preprocesses them as
/// the model will.
///
/// ```
/// use certinet::{learn::Examples, math::Tensor};
///
/// let features = Tensor::new([3, 2], &[0.0, 1.0, 1.0, 0.0, 1.0, 1.0])?;
/// let classes = Tensor::new([3], &[1.0, 1.0, 0.0])?;
/// let examples = Examples::new(&features, &classes)?.weighted(&[0.75, 0.75, 1.5])?;
/// assert_eq!((examples.len(), examples.inputs()), (3, 2));
/// assert_eq!(examples.features(&[2, 0])?[..], [1.0, 1.0, 0.0, 1.0]);
/// # Ok::<(), certinet::Error>(())
/// ```
#[derive(Clone)]
pub struct Examples {
    features: FeatureRows,
    /// `[row][target]`.
    targets: Vec<f32>,
    targets_per_row: usize,
    weights: Vec<f32>,
    /// The largest target, if all are whole numbers from 0, and so may be classes.
    pub(crate) last_class: Option<usize>,
    units: u64,
}

impl Examples {
    /// Copies two matrices that have a row for each example. Every row counts alike.
    pub fn new<'a, 'b>(
        features: impl Into<MatrixView<'a>>,
        targets: impl Into<MatrixView<'b>>,
    ) -> Result<Self> {
        let (features, targets) = (features.into(), targets.into());
        let ([rows, width], [_, targets_per_row]) = (features.shape(), targets.shape());
        ShapeError::check_matrix(
            "the matrix of targets",
            targets.shape(),
            [rows, targets_per_row],
        )?;
        if rows == 0 || width == 0 {
            bail!(Data, "examples need at least one row and one feature, not {rows} and {width}");
        }
        let features = FeatureRows::Dense { width, features: finite_values(features, "feature")? };
        Ok(Self::from_parts(
            features,
            finite_values(targets, "target")?,
            vec![1.0; rows],
            rows as u64,
        ))
    }

    /// `targets` and `weights` have as many rows as `features`.
    pub(crate) fn from_parts(
        features: FeatureRows,
        targets: Vec<f32>,
        weights: Vec<f32>,
        units: u64,
    ) -> Self {
        let class = |&target: &f32| Some(target as usize).filter(|&class| class as f32 == target);
        let last_class = targets.iter().try_fold(0, |last, target| Some(class(target)?.max(last)));
        let targets_per_row = targets.len() / weights.len().max(1);
        Self { features, targets, targets_per_row, weights, last_class, units }
    }

    /// Multiplies each row's cost by its weight. With a mean weight of 1, the loss keeps its scale.
    pub fn weighted(self, weights: &[f32]) -> Result<Self> {
        ShapeError::check_length("the list of weights", weights.len(), self.len())?;
        if let Some(row) = weights.iter().position(|weight| !(0.0..f32::INFINITY).contains(weight))
        {
            bail!(
                Data,
                "the weight of row {row} is {}; it must be finite, and 0 or more",
                weights[row]
            );
        }
        Ok(Self { weights: weights.to_vec(), ..self })
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.weights.len()
    }

    /// How many independent units a bound on them would count, the m of its formula: the rows, or
    /// their groups. With a certificate for each class, it is the harmonic mean over the classes.
    pub fn units(&self) -> u64 {
        self.units
    }

    /// Whether there are none, as for a prior that sees no data.
    pub fn is_empty(&self) -> bool {
        self.weights.is_empty()
    }

    /// The number of features in a row.
    pub fn inputs(&self) -> usize {
        self.features.width()
    }

    /// A copy of the features of these rows, `[row, feature]`.
    pub fn features(&self, rows: &[usize]) -> Result<Tensor> {
        self.check_rows(rows)?;
        let (mut features, mut buffer) = (Tensor::zeros([rows.len(), self.inputs()]), Vec::new());
        features
            .rows_mut()
            .zip(self.features.get(rows, &mut buffer))
            .for_each(|(to, from)| to.copy_from_slice(from));
        Ok(features)
    }

    /// All the targets, row after row.
    pub fn targets(&self) -> &[f32] {
        &self.targets
    }

    /// What each row counts for.
    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    pub(crate) fn targets_per_row(&self) -> usize {
        self.targets_per_row
    }

    pub(crate) fn check_rows(&self, rows: &[usize]) -> Result<()> {
        match rows.iter().find(|&&row| row >= self.len()) {
            Some(row) => bail!(
                Data,
                "there is no row {row} among {} examples, which count from 0",
                self.len()
            ),
            None => Ok(()),
        }
    }

    /// The features, targets and weight of each of these rows. `buffer` may be used to hold them.
    pub(crate) fn get<'a>(
        &'a self,
        rows: &'a [usize],
        buffer: &'a mut Vec<f32>,
    ) -> impl Iterator<Item = (&'a [f32], &'a [f32], f32)> {
        let (features, count) = (self.features.get(rows, buffer), self.targets_per_row);
        features.zip(rows).map(move |(features, &row)| {
            (features, &self.targets[row * count..][..count], self.weights[row])
        })
    }
}

fn finite_values(matrix: MatrixView, name: &str) -> Result<Vec<f32>> {
    let (values, [_, width]) = (Tensor::from(matrix).to_vec(), matrix.shape());
    match values.iter().position(|value| !value.is_finite()) {
        Some(index) => {
            bail!(Data, "{name} {} of row {} is {}", index % width, index / width, values[index])
        }
        None => Ok(values),
    }
}

impl core::fmt::Debug for Examples {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Examples")
            .field("rows", &self.len())
            .field("inputs", &self.inputs())
            .finish_non_exhaustive()
    }
}
