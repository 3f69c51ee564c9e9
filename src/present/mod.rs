//! Results as people and other programs read them.
//!
//! With the `report` feature, `Report` writes the page for a reviewer. The words, JSON and CSV that
//! the command and the Python package print are made here too, but are no part of the library's API.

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
mod run;
mod score;
mod style;
mod text;
mod verification;

#[cfg(feature = "report")]
pub use report::Report;
pub use style::Style;
#[doc(hidden)]
pub use {
    description::Description, file::write_file, page::Page, predictions::PredictionWriter,
    run::TrainingRun,
};
