//! Training: objectives, the optimiser, schedules and recipes.

mod adaptation;
mod choice;
mod convert;
mod descent;
mod epoch_loop;
mod examples;
mod fitting;
mod history;
mod objective;
mod plan;
mod posterior_stage;
mod prior_stage;
mod prior_training;
mod progress;
mod recipe;
mod record;
mod resume;
mod run;
mod schedule;
mod setup;
mod signal;
mod stored;
mod test_set;
mod tradeoff;
mod trained;
mod trainer;
mod tries;
mod verify;

pub use objective::{Annealing, Objective};
pub use posterior_stage::PosteriorStage;
pub use prior_stage::PriorStage;
pub use progress::{Epoch, Progress, Stage};
pub use trained::Trained;
pub use trainer::{Recipe, Trainer};
