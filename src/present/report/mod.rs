//! One HTML page on a model and its certificate.

mod assumptions;
mod breakdown;
mod chart;
mod claim;
mod curves;
mod html;
mod importance;
mod json;
mod measure;
mod measured;
mod mistakes;
mod page;
mod rates;
mod record;
mod training;

pub use page::Report;
