//! One HTML page on a model and its certificate.

mod chart;
mod claim;
mod html;
mod page;
mod rows;
mod training;

pub use page::Report;
