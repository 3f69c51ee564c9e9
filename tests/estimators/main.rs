//! The estimators and propositions of Biggs and Guedj (2021), and the numerics library that they
//! are made of, through the public interface.

mod exact;
mod kernels;
mod laplace;
mod oracle;
mod own_loop;
mod own_parts;
mod propositions;
mod refusals;
mod samples;
mod training;
mod unbiased;
