//! `certinet demo`

mod glyphs;

use crate::command::failure::Result;
use crate::command::flags::Running;
use crate::command::output::Output;
use crate::command::prelude::*;
use crate::command::progress;
use crate::present::{Description, Page, TrainingRun};
use crate::runtime::preprocess::Features;
use crate::{PercentUp, Trainer};
use clap::Args;
use glyphs::{Glyphs, LETTERS, SIDE};
use std::time::Instant;

const IMAGES: usize = 12_000;
const FRESH_IMAGES: usize = 20_000;
const EPOCHS: usize = 15;
const DRAWS: u32 = 50;

/// Train, certify and test on generated images, without files
#[derive(Args)]
#[command(after_help = "Examples:\n  certinet demo\n  certinet demo --seed random --json")]
pub struct Demo {
    #[command(flatten)]
    running: Running,
}

impl Demo {
    pub fn run(self, output: &mut Output) -> Result {
        let (compute, seed) = (self.running.compute()?, self.running.seed);
        let (start, mut glyphs) = (Instant::now(), Glyphs::new(seed));
        let data = glyphs.dataset(IMAGES)?;
        let load = start.elapsed().as_secs_f64();
        let trainer = Trainer::new()
            .features(Features::Gradients)
            .epochs(EPOCHS)
            .draws(DRAWS)
            .seed(seed)
            .compute(&compute);
        let (trained, seconds) = progress::train(&trainer, &data)?;
        let fresh = glyphs.dataset(FRESH_IMAGES)?;
        let run = TrainingRun::new(&trained).seconds(seconds.train, seconds.certify);
        let run = run.test(&fresh, &compute)?;
        let mut description = Description::of_run(&run)?.seconds("load", load);

        let mut page = Page::new();
        page.heading(format!(
            "Data: {IMAGES} noisy images of {} letters, like these",
            LETTERS.len()
        ));
        let samples = [(); 4].map(|()| glyphs.draw());
        for line in 0..SIDE / 2 {
            page.line(samples.each_ref().map(|glyph| glyph.line(line)).join("   "));
        }
        page.line(samples.map(|glyph| format!("{:^SIDE$}", glyph.letter)).join("   "));
        page.append(description.page_mut());
        let bound = PercentUp(trained.certificate.bound());
        page.paragraph(format!(
            "These images were made after the certificate, whose bound is {bound}."
        ));
        *description.page_mut() = page;
        output.finish(description)
    }
}
