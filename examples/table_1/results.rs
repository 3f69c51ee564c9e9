//! The file of finished runs, one line each.

use certinet::Annealing;
use std::error::Error;
use std::fs::OpenOptions;
use std::io::{Read, Write};
use std::path::Path;

const HEADER: &str =
    "column,epochs,samples,rate,annealing,seed,loss,test_error,kl,bound,certificate\n";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setting {
    pub epochs: usize,
    pub samples: usize,
    pub rate: f32,
    pub annealing: Annealing,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub column: String,
    pub setting: Setting,
    pub seed: u64,
}

/// Errors are fractions. A network without noise has NaN for its `kl` and `bound`.
#[derive(Clone, Copy)]
pub struct Outcome {
    pub loss: f64,
    pub test_error: f64,
    pub kl: f64,
    /// The paper's kind of bound.
    pub bound: f64,
    pub certificate: f64,
}

impl Outcome {
    /// The paper chooses by the bound, or by the loss where the bound is missing or vacuous.
    pub fn rank(&self) -> f64 {
        if self.bound < 1.0 { self.bound } else { 1.0 + self.loss }
    }
}

pub struct Results {
    file: std::fs::File,
    finished: Vec<(Run, Outcome)>,
}

impl Results {
    pub fn open(path: &Path) -> Result<Self, Box<dyn Error>> {
        let (name, mut text) = (path.display(), String::new());
        let opened = OpenOptions::new().read(true).append(true).create(true).open(path);
        let mut file = opened.map_err(|error| format!("{name}: {error}"))?;
        file.read_to_string(&mut text).map_err(|error| format!("{name}: {error}"))?;
        if text.is_empty() {
            file.write_all(HEADER.as_bytes())?;
        } else if !text.starts_with(HEADER) {
            return Err(format!("{name} is not a file of results").into());
        }
        let lines = (1..).zip(text.split_inclusive('\n')).skip(1);
        let finished = lines.map(|(number, line)| {
            parse(line).ok_or_else(|| format!("line {number} of {name} is damaged; delete it"))
        });
        Ok(Self { file, finished: finished.collect::<Result<_, _>>()? })
    }

    pub fn get(&self, run: &Run) -> Option<Outcome> {
        self.finished.iter().find(|(finished, _)| finished == run).map(|&(_, outcome)| outcome)
    }

    pub fn add(&mut self, run: Run, outcome: Outcome) -> std::io::Result<()> {
        let Run { column, setting: Setting { epochs, samples, rate, annealing }, seed } = &run;
        let Outcome { loss, test_error, kl, bound, certificate } = outcome;
        let line = format!(
            "{column},{epochs},{samples},{rate},{annealing},{seed},\
             {loss},{test_error},{kl},{bound},{certificate}\n"
        );
        self.finished.push((run, outcome));
        self.file.write_all(line.as_bytes())
    }
}

fn parse(line: &str) -> Option<(Run, Outcome)> {
    let fields: Vec<_> = line.strip_suffix('\n')?.split(',').collect();
    let [column, epochs, samples, rate, annealing, seed, figures @ ..] = &fields[..] else {
        return None;
    };
    let figures: Vec<f64> = figures.iter().map(|text| text.parse().ok()).collect::<Option<_>>()?;
    let [loss, test_error, kl, bound, certificate] = figures[..] else { return None };
    let setting = Setting {
        epochs: epochs.parse().ok()?,
        samples: samples.parse().ok()?,
        rate: rate.parse().ok()?,
        annealing: annealing.parse().ok()?,
    };
    let run = Run { column: column.to_string(), setting, seed: seed.parse().ok()? };
    Some((run, Outcome { loss, test_error, kl, bound, certificate }))
}
