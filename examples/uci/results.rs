//! A file of results, a line for each split, and the table of their means.

use crate::Result;
use crate::sets::Set;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Write};

pub struct Results {
    file: File,
    columns: &'static [&'static str],
    lines: BTreeMap<(String, usize), Vec<f64>>,
}

impl Results {
    pub fn open(path: &str, columns: &'static [&'static str]) -> Result<Self> {
        let mut file = File::options().read(true).append(true).create(true).open(path)?;
        let (mut text, header) = (String::new(), format!("set,split,{}\n", columns.join(",")));
        file.read_to_string(&mut text)?;
        if text.is_empty() {
            file.write_all(header.as_bytes())?;
        } else if !text.starts_with(&header) {
            return Err(format!("{path} holds something other than this mode's results").into());
        }
        let parse = |line: &str| {
            let mut fields = line.strip_suffix('\n')?.split(',');
            let key = (fields.next()?.to_owned(), fields.next()?.parse().ok()?);
            let figures: Vec<f64> =
                fields.map(|field| field.parse().ok()).collect::<Option<_>>()?;
            (figures.len() == columns.len()).then_some((key, figures))
        };
        let lines = text.split_inclusive('\n').zip(1..).skip(1).map(|(line, number)| {
            Ok(parse(line).ok_or(format!("{path}: line {number} is damaged; delete it"))?)
        });
        Ok(Self { lines: lines.collect::<Result<_>>()?, file, columns })
    }

    pub fn has(&self, set: &str, split: usize) -> bool {
        self.lines.contains_key(&(set.to_owned(), split))
    }

    pub fn add(&mut self, set: &str, split: usize, figures: Vec<f64>) -> Result<()> {
        let fields: Vec<_> = figures.iter().map(f64::to_string).collect();
        self.file.write_all(format!("{set},{split},{}\n", fields.join(",")).as_bytes())?;
        self.lines.insert((set.to_owned(), split), figures);
        Ok(())
    }

    /// Each column's mean over the splits, with its standard error.
    pub fn print(&self, sets: &[&Set]) {
        println!("| set | Gal's RMSE | Gal's log-likelihood | {} |", self.columns.join(" | "));
        println!("{}|", "|---".repeat(3 + self.columns.len()));
        for set in sets {
            print!("| {} | {} | {} |", set.name, set.published[0], set.published[1]);
            for column in 0..self.columns.len() {
                let lines = self.lines.iter().filter(|((name, _), _)| name == set.name);
                let figures: Vec<f64> = lines.map(|(_, figures)| figures[column]).collect();
                let count = figures.len() as f64;
                let mean = figures.iter().sum::<f64>() / count;
                let squares: f64 = figures.iter().map(|figure| (figure - mean).powi(2)).sum();
                print!(" {mean:.4} ± {:.4} |", (squares / (count - 1.0) / count).sqrt());
            }
            println!();
        }
    }
}
