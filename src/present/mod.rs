//! Results as people and other programs read them: words, JSON, CSV and the HTML report.
//!
//! The command prints these and adds nothing of its own, so another front end can say the same.
//!
//! | For | Use |
//! |---|---|
//! | A run, a certificate, a verification, a model or an export | [`Description`] |
//! | Predictions, a chunk at a time | [`PredictionWriter`] |
//! | A page for a reviewer, with the `report` feature | `Report` |
//!
//! ```
//! use certinet::present::{Description, Style};
//! use certinet::{Trainer, data::Dataset};
//!
//! let rows: Vec<f32> = (0..400).map(|i| (i as f32 * 12.9898).sin()).collect();
//! let labels: Vec<bool> = rows.chunks(2).map(|row| row[0] > row[1]).collect();
//! let model = Trainer::new().draws(20).train(&Dataset::classification(&rows, 2, &labels)?)?.model;
//!
//! let description = Description::of_model(&model)?;
//! assert!(description.to_text(Style::new()).starts_with("Input: 2 columns"));
//! assert!(description.to_json(Style::new()).contains(r#""inputs":2"#));
//! # Ok::<(), certinet::Error>(())
//! ```

mod certificate;
mod columns;
mod description;
mod export;
mod figures;
mod file;
#[cfg(feature = "onnx")]
mod import;
mod model;
mod monitoring;
mod page;
mod predictions;
#[cfg(feature = "report")]
mod report;
mod reuse;
mod run;
mod score;
mod style;
mod text;
mod verification;

pub use description::Description;
pub use file::write_file;
pub use page::Page;
pub use predictions::PredictionWriter;
#[cfg(feature = "report")]
pub use report::Report;
pub use run::TrainingRun;
pub use style::Style;
