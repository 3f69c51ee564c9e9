//! Reproduces Table 1 of Biggs and Guedj (2021) on binary MNIST.
//!
//! ```text
//! cargo run --release --features io --example table_1 -- MNIST_FOLDER results.csv
//! ```

mod columns;
mod noise;
mod results;

use certinet::Annealing;
use certinet::data::io::Reader;
use columns::{COLUMNS, Column};
use results::{Outcome, Results, Run, Setting};
use std::error::Error;
use std::process::ExitCode;
use std::str::FromStr;

const USAGE: &str = "\
usage: table_1 MNIST_FOLDER RESULTS.csv [OPTION]...
       table_1 MNIST_FOLDER --noise

Each finished run is added to RESULTS.csv, and no run that is there is repeated.

  --columns A,B,...   the columns to run (default: all ten)
  --seeds N           the seeds of each column (default: 3)
  --epochs N,...      in place of each column's own; of several settings, the best on
  --samples T,...     seed 0 gets the other seeds
  --rates R,...
  --halving           the paper's halving of the rate, in place of a cosine decay
  --paper             that, with the paper's grid: 200 epochs, rates 0.1,0.01,0.001,
                      samples 1,10,50,100, and 10 seeds
  --print             print what the file has, and run nothing
  --noise             measure the gradient's noise under reinforce and under aggregation";

/// An empty list stands for each column's own choice.
#[derive(Default)]
struct Options {
    paths: Vec<String>,
    columns: Vec<&'static Column>,
    seeds: u64,
    epochs: Vec<usize>,
    samples: Vec<usize>,
    rates: Vec<f32>,
    halves: bool,
    only_prints: bool,
    measures_noise: bool,
}

impl Options {
    fn parse(mut words: impl Iterator<Item = String>) -> Result<Self, String> {
        let mut options = Self { columns: COLUMNS.iter().collect(), seeds: 3, ..Self::default() };
        while let Some(word) = words.next() {
            match word.as_str() {
                "--columns" => {
                    let names = list::<String>(&word, words.next())?;
                    options.columns =
                        names.iter().map(|name| column(name)).collect::<Result<_, _>>()?;
                }
                "--seeds" => match list(&word, words.next())?[..] {
                    [seeds @ 1..=u64::MAX] => options.seeds = seeds,
                    _ => return Err("--seeds takes one number, at least 1".into()),
                },
                "--epochs" => options.epochs = list(&word, words.next())?,
                "--samples" => options.samples = list(&word, words.next())?,
                "--rates" => options.rates = list(&word, words.next())?,
                "--paper" => {
                    (options.seeds, options.epochs, options.halves) = (10, vec![200], true);
                    (options.samples, options.rates) =
                        (vec![1, 10, 50, 100], vec![0.1, 0.01, 0.001]);
                }
                "--halving" => options.halves = true,
                "--noise" => options.measures_noise = true,
                "--print" => options.only_prints = true,
                _ if word.starts_with('-') => return Err(USAGE.into()),
                _ => options.paths.push(word),
            }
        }
        Ok(options)
    }

    fn settings(&self, column: &Column) -> Vec<Setting> {
        fn or_usual<T: Copy>(chosen: &[T], usual: T) -> Vec<T> {
            if chosen.is_empty() { vec![usual] } else { chosen.to_vec() }
        }
        let samples = if column.is_stochastic() { &self.samples[..] } else { &[] };
        let annealing = if self.halves { Annealing::Halving } else { column.usual.annealing };
        let mut settings = Vec::new();
        for epochs in or_usual(&self.epochs, column.usual.epochs) {
            for samples in or_usual(samples, column.usual.samples) {
                let rates = or_usual(&self.rates, column.usual.rate);
                settings.extend(rates.into_iter().map(|rate| Setting {
                    epochs,
                    samples,
                    rate,
                    annealing,
                }));
            }
        }
        settings
    }

    /// The best of the column's settings that seed 0 has finished.
    fn best_setting(&self, column: &Column, results: &Results) -> Option<Setting> {
        let rank = |setting| Some((results.get(&run(column, setting, 0))?.rank(), setting));
        let ranked = self.settings(column).into_iter().filter_map(rank);
        ranked.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, setting)| setting)
    }
}

fn list<T: FromStr>(flag: &str, text: Option<String>) -> Result<Vec<T>, String> {
    let text = text.ok_or_else(|| format!("{flag} needs a value"))?;
    let parse = |item: &str| item.parse().map_err(|_| format!("{flag} cannot be {item:?}"));
    text.split(',').map(parse).collect()
}

fn column(name: &str) -> Result<&'static Column, String> {
    COLUMNS.iter().find(|column| column.name == name).ok_or_else(|| {
        format!("{name:?} is none of {}", COLUMNS.map(|column| column.name).join(", "))
    })
}

fn run(column: &Column, setting: Setting, seed: u64) -> Run {
    Run { column: column.name.into(), setting, seed }
}

/// Goes seed by seed, so that an interrupted table has every column.
fn run_missing(
    options: &Options,
    folder: &str,
    results: &mut Results,
) -> Result<(), Box<dyn Error>> {
    let test = Reader::new().read_test(folder)?.ok_or("the folder has no t10k files")?;
    let data = [Reader::new().read(folder)?, test];
    for seed in 0..options.seeds {
        for column in &options.columns {
            let settings = match seed {
                0 => options.settings(column),
                _ => options.best_setting(column, results).into_iter().collect(),
            };
            for run in settings.into_iter().map(|setting| run(column, setting, seed)) {
                if results.get(&run).is_none() {
                    eprintln!("{}, seed {seed}: {:?}", column.name, run.setting);
                    let outcome = column.measure(&run, &data)?;
                    results.add(run, outcome)?;
                }
            }
        }
    }
    Ok(())
}

/// The mean in per cent, with the deviation over the seeds.
fn summary(outcomes: &[Outcome], figure: fn(&Outcome) -> f64) -> String {
    let (count, figures) = (outcomes.len() as f64, outcomes.iter().map(|run| 100.0 * figure(run)));
    let mean = figures.clone().sum::<f64>() / count;
    let squares = figures.map(|figure| (figure - mean).powi(2)).sum::<f64>();
    match outcomes.len() {
        _ if mean.is_nan() => "–".into(),
        1 => format!("{mean:.2}"),
        _ => format!("{mean:.2} ± {:.2}", (squares / (count - 1.0)).sqrt()),
    }
}

fn print_table(options: &Options, results: &Results) {
    println!(
        "| Column | Epochs | T | Rate | Seeds | Train linear | paper | Test 0-1 | paper | Bound | \
         paper | Certificate |\n|---|{}",
        "--:|".repeat(11)
    );
    for column in &options.columns {
        let Some(setting) = options.best_setting(column, results) else { continue };
        let runs: Vec<_> = (0..options.seeds)
            .filter_map(|seed| results.get(&run(column, setting, seed)))
            .collect();
        let (Setting { epochs, samples, rate, .. }, [loss, error, bound]) = (setting, column.paper);
        println!(
            "| {} | {epochs} | {samples} | {rate} | {} | {} | {loss} | {} | {error} | {} | {bound} | {} |",
            column.name,
            runs.len(),
            summary(&runs, |run| run.loss),
            summary(&runs, |run| run.test_error),
            summary(&runs, |run| run.bound),
            summary(&runs, |run| run.certificate),
        );
    }
}

fn reproduce() -> Result<(), Box<dyn Error>> {
    let options = Options::parse(std::env::args().skip(1))?;
    if let ([folder], true) = (&options.paths[..], options.measures_noise) {
        return Ok(noise::print_table(&Reader::new().read(folder)?)?);
    }
    let [folder, path] = &options.paths[..] else { return Err(USAGE.into()) };
    let mut results = Results::open(path.as_ref())?;
    if !options.only_prints {
        run_missing(&options, folder, &mut results)?;
    }
    print_table(&options, &results);
    Ok(())
}

fn main() -> ExitCode {
    match reproduce() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::from(2)
        }
    }
}
