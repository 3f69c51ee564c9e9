//! Training: objectives, the optimiser, schedules and recipes.

mod choice;
mod descent;
mod epoch_loop;
mod examples;
mod feature_rows;
mod fitting;
mod history;
mod plan;
mod prior_training;
mod progress;
mod recipe;
mod run;
mod schedule;
mod setup;
mod test_set;
mod tradeoff;
mod trained;
mod trainer;
mod verify;

pub use progress::{Epoch, Progress, Stage};
pub use schedule::{Annealing, Objective};
pub use trained::Trained;
pub use trainer::{Recipe, Trainer};
