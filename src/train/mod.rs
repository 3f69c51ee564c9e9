//! Training: objectives, the optimiser, schedules and recipes.

mod choice;
mod course;
mod descent;
mod examples;
mod fitting;
mod history;
mod lesson;
mod plan;
mod progress;
mod recipe;
mod run;
mod schedule;
mod setup;
mod test_set;
mod tradeoff;
mod trained;
mod trainer;

pub(crate) use lesson::{Lesson, Material};
pub use progress::{Epoch, Progress, Stage};
pub use schedule::{Annealing, Objective};
pub use trained::Trained;
pub use trainer::{Recipe, Trainer};
