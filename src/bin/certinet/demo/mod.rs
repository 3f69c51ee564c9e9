//! `certinet demo`

mod glyphs;

use crate::failure::Result;
use crate::flags::Running;
use crate::output::{Output, Page};
use crate::train::Run;
use crate::{describe, progress};
use certinet::Trainer;
use clap::Args;
use glyphs::{Glyphs, LETTERS, SIDE};
use std::time::Instant;

const IMAGES: usize = 12_000;
const FRESH_IMAGES: usize = 20_000;
const EPOCHS: usize = 15;
const DRAWS: u32 = 50;

/// Train on generated images, certify, and check the bound on fresh ones. It uses no files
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
        let trainer = Trainer::new().epochs(EPOCHS).draws(DRAWS).seed(seed).compute(&compute);
        let (trained, seconds) = progress::train(&trainer, &data)?;
        let fresh = glyphs.dataset(FRESH_IMAGES)?;
        let run = Run::new(trained, seconds, Some(&fresh), &compute, output)?;

        let mut page = Page::default();
        page.heading(&format!(
            "Data: {IMAGES} noisy images of {} letters, like these",
            LETTERS.len()
        ));
        let samples = [(); 4].map(|()| glyphs.draw());
        for line in 0..SIDE / 2 {
            page.line(&samples.each_ref().map(|glyph| glyph.line(line)).join("   "));
        }
        page.line(&samples.map(|glyph| format!("{:^SIDE$}", glyph.letter)).join("   "));
        run.describe(&mut page);
        page.heading(&format!("On {FRESH_IMAGES} fresh images, made after the certificate"));
        let classes = run.score.iter().flat_map(|score| &score.classification);
        let measured = classes.map(|classes| ("measured error", describe::percent(classes.error)));
        let certified = ("certified bound", describe::bound(run.trained.certificate.bound()));
        page.pairs(measured.chain([certified]));
        output.finish(&page, run.to_json(load, seed, &compute))
    }
}
