//! The estimators and propositions of Biggs and Guedj (2021), through the public interface.

mod exact;
mod laplace;
mod oracle;
mod propositions;
mod refusals;
mod samples;
mod training;
mod unbiased;
