//! Training: objectives, the optimiser, schedules and recipes.

mod choice;
mod descent;
mod examples;
mod history;
mod lesson;
mod objective;
mod plan;
mod progress;
mod recipe;
mod run;
mod stage;
mod test_set;
mod trained;
mod trainer;

pub use history::Epoch;
pub(crate) use lesson::{Lesson, Material};
pub use objective::Objective;
pub use plan::Annealing;
pub use progress::{Progress, Stage};
pub use recipe::Recipe;
pub use trained::Trained;
pub use trainer::Trainer;
