//! The data sets, their splits, and Gal's figures.

use crate::Result;
use certinet::data::Dataset;
use certinet::data::io::Reader;
use std::path::PathBuf;

pub const SPLITS: usize = 20;

pub struct Set {
    pub name: &'static str,
    /// Gal's grid for τ.
    pub precisions: [f64; 3],
    /// His RMSE and log-likelihood.
    pub published: [f64; 2],
}

/// From the smallest to the largest.
pub static SETS: [Set; 5] = [
    Set { name: "yacht", precisions: [0.25, 0.5, 0.75], published: [0.67, -1.25] },
    Set { name: "energy", precisions: [0.25, 0.5, 0.75], published: [0.54, -1.21] },
    Set { name: "concrete", precisions: [0.025, 0.05, 0.075], published: [4.83, -2.94] },
    Set { name: "wine", precisions: [2.5, 3.0, 3.5], published: [0.62, -0.93] },
    Set { name: "kin8nm", precisions: [150.0, 200.0, 250.0], published: [0.079, 1.14] },
];

pub struct Splits {
    data: Dataset,
    /// A line of row numbers for each split.
    test_rows: String,
}

pub struct Split {
    pub seed: u64,
    /// In a shuffled order, as Gal's are: some of the files are sorted.
    pub train: Dataset,
    pub test: Dataset,
}

impl Set {
    pub fn named(name: &str) -> Result<&'static Self> {
        Ok(SETS.iter().find(|set| set.name == name).ok_or(format!("no set is called {name:?}"))?)
    }

    pub fn read(&self) -> Result<Splits> {
        let folder = std::env::var_os("CERTINET_DATA").ok_or("CERTINET_DATA is not set")?;
        let file =
            |ending| PathBuf::from(&folder).join("uci").join(format!("{}.{ending}", self.name));
        let path = file("test-rows.txt");
        Ok(Splits {
            data: Reader::new().read(file("txt"))?,
            test_rows: std::fs::read_to_string(&path)
                .map_err(|error| format!("{}: {error}", path.display()))?,
        })
    }
}

impl Splits {
    pub fn get(&self, index: usize) -> Result<Split> {
        let line = self.test_rows.lines().nth(index).ok_or(format!("there is no split {index}"))?;
        let test = line.split_whitespace().map(|row| Ok(row.parse()?));
        let test: Vec<usize> = test.collect::<Result<_>>()?;
        let mut train: Vec<usize> =
            (0..self.data.len()).filter(|row| !test.contains(row)).collect();
        let seed = certinet::Seed::from(index as u64);
        train.sort_by_cached_key(|&row| seed.derive(row as u64).to_bytes());
        let (train, test) = (self.data.select(&train)?, self.data.select(&test)?);
        Ok(Split { seed: index as u64, train, test })
    }
}
