//! Trains stochastic neural networks and proves how often they will be wrong.
//!
//! A `Trainer` takes a `data::Dataset` and returns a `Model` with its [`Certificate`]: with
//! probability at least 1 − δ, a named [`Predictor`] is wrong on at most so many of the new rows
//! from the same distribution. A [`ModelView`] opens that model's bytes and an [`Engine`] predicts
//! with it, without a heap, on a server or a microcontroller.
//!
//! ```
//! use certinet::{Engine, Predictor, Trainer, data::Dataset};
//! use std::hash::{BuildHasher, RandomState};
//!
//! let rows: Vec<f32> = (0..2000).map(|i| (i as f32 * 12.9898).sin()).collect();
//! let labels: Vec<bool> = rows.chunks(2).map(|row| row[0] > row[1]).collect();
//! let trained = Trainer::new().train(&Dataset::classification(&rows, 2, &labels)?)?;
//! println!("{}", trained.certificate);
//!
//! let model = trained.model.view();
//! let mut scratch = vec![0.0; Engine::scratch_len(&model)];
//! // The certificate is about fresh noise, so no two engines may have the same seed.
//! let seed = RandomState::new().hash_one(());
//! let mut engine = Engine::new(&model, seed, &mut scratch)?;
//! let answer = engine.predict(&[0.9_f32, -0.3], Predictor::Gibbs)?;
//! assert_eq!(answer.class().map(|class| class.label), Some("true"));
//! # Ok::<(), certinet::Error>(())
//! ```
//!
//! # From a tensor to a certificate
//!
//! The trainer is made of public parts: the tensors, kernels and noise of [`math`], and the tape,
//! losses and optimisers of `learn`. A loop of your own ends in the same certificate.
//!
//! ```
//! use certinet::estimator::PartialAggregate;
//! use certinet::learn::{Adam, Divergence, KlTerm, Optimizer, StandardLoss, Tape};
//! use certinet::math::{Generator, Tensor};
//! use certinet::{Body, Recipe, Trainer, audit::Verifier, data::Dataset};
//!
//! // Random rows, whose class is the side of a plane.
//! let mut rows = Tensor::zeros([4000, 3]);
//! Generator::new(7).normal(&mut rows);
//! let sides = Tensor::product(&rows, &Tensor::new([3], &[1.0, -2.0, 0.5])?)?;
//! let labels: Vec<bool> = sides.iter().map(|&side| side > 0.0).collect();
//! let data = Dataset::classification(&rows, 3, &labels)?;
//!
//! // The prior is frozen first. Only then does the stage offer the bound's rows.
//! let trainer = Trainer::new().recipe(Recipe::Paper).body(Body::dense(&[8]));
//! let stage = trainer.prior_stage(&data)?.train()?;
//! let (mut posterior, examples) = (stage.posterior().clone(), stage.examples()?);
//!
//! // Adam on the error plus KL/m, with ten draws of the hidden layer for each row.
//! let mut tape = Tape::new(&posterior, PartialAggregate::new(), 10, StandardLoss::ZeroOne, 7)?;
//! let (kl, mut adam) = (Divergence::new(stage.prior())?, Adam::new());
//! let mut gradient = Tensor::zeros([posterior.parameters().len()]);
//! for batch in Vec::from_iter(0..examples.len()).chunks(100).cycle().take(500) {
//!     tape.gradient(&posterior, &examples, batch, &mut gradient)?;
//!     kl.add_gradient(&posterior, 1.0 / examples.units() as f32, &mut gradient)?;
//!     posterior.update(|parameters| adam.step(parameters, &gradient, 0.1))?;
//! }
//!
//! let trained = stage.certify(&posterior)?;
//! assert!(trained.certificate.bound() < 0.25);
//! assert!(Verifier::new(1).verify(&trained.model, &data)?.stands());
//! # Ok::<(), certinet::Error>(())
//! ```
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | none | `no_std` without an allocator: kernels and noise; open a model, predict, read its certificate |
//! | `alloc` | Tensors, the tape, estimators, training, certification and auditing |
//! | `std` (default) | Run-time choice of instruction set, and model files |
//! | `rayon` | Threads |
//! | `io` | Readers for CSV, ARFF, LIBSVM, NPY, NPZ, IDX and gzip |
//! | `parquet`, `excel`, `json` | Readers for these formats |
//! | `present` | Results in words, JSON and CSV |
//! | `report` | The HTML report |
//! | `onnx` | `Importer`, for networks in ONNX files |
//! | `cli` | The `certinet` command, with every format |
//! | `command` | The same, with only the formats that are added |

#![no_std]
#![cfg_attr(docsrs, feature(doc_cfg))]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

// Each room uses only those above it.

mod base;

pub mod math;

mod runtime;

#[cfg(feature = "alloc")]
pub mod learn;

#[cfg(feature = "alloc")]
pub mod data;

#[cfg(feature = "alloc")]
mod guarantee;

#[cfg(feature = "alloc")]
mod train;

#[cfg(feature = "onnx")]
mod import;

#[cfg(feature = "present")]
pub mod present;

#[cfg(feature = "command")]
pub mod command;

pub use base::error::{InputError, ModelError};
pub use base::named::UnknownName;
#[cfg(feature = "onnx")]
pub use import::{Imported, Importer};
pub use math::bound;
pub use math::noise::Seed;
pub use math::simd::InstructionSet;
pub use runtime::certificate::{
    Breakdown, Certificate, Claim, DecisionRule, Inequality, Method, PercentUp, Predictor, RuleKind,
};
pub use runtime::format::{Capabilities, ModelView};
pub use runtime::graph::{Activation, Pooling, Weights};
pub use runtime::infer::{ClassPrediction, Engine, Prediction, ValuePrediction};
#[cfg(feature = "std")]
pub use runtime::model::shared::SharedEngine;
pub use runtime::preprocess::{Column, Features, Field, Reading, Row};
pub use runtime::stream::Stream;
#[cfg(feature = "alloc")]
pub use {
    base::error::{Error, ErrorKind},
    base::message::Message,
    base::warning::{Warning, WarningKind},
    data::predict::{BatchEngine, ClassScore, Predictions, PredictorKind, Score, ValueScore},
    guarantee::audit,
    learn::net::{Body, Handle, Layer, Network, Quantization},
    learn::tape::Sampling,
    learn::{dropout, estimator},
    math::compute::Compute,
    runtime::c::CHeader,
    runtime::model::Model,
    train::{
        Annealing, Epoch, Objective, PosteriorStage, PriorStage, Progress, Recipe, Stage, Trained,
        Trainer,
    },
};

#[cfg(feature = "std")]
#[doc(hidden)]
pub mod internals;
