//! A folder to work in, and data to put there.

use rand_chacha::ChaCha8Rng;
use rand_core::{Rng, SeedableRng};
use serde_json::Value;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_certinet");
/// Flags that keep a run to a few milliseconds.
pub const QUICK: &str = "--epochs 5 --draws 5 --layers 8";
/// A little longer, for a model that has learnt the [`table`].
pub const THOROUGH: &str = "--epochs 100 --draws 5 --layers 8";

/// A temporary folder that holds a [`table`] as `data.csv`.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("data.csv", table(400, 1));
        folder
    }

    /// The same, with a model of the table as `model`.
    pub fn with_model() -> Self {
        let folder = Self::new();
        folder.train("data.csv");
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let entries = self.0.path().read_dir().unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Writes the four files of an MNIST-style folder of [`images`].
    pub fn write_images(&self, name: &str) {
        for (part, count, seed) in [("train", 300, 1), ("t10k", 200, 2)] {
            let [images, labels] = images(count, seed);
            self.write(&format!("{name}/{part}-images-idx3-ubyte"), images);
            self.write(&format!("{name}/{part}-labels-idx1-ubyte"), labels);
        }
    }

    fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.0).env_remove("CERTINET_INSTRUCTION_SET");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// `certinet` with these arguments, which are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(BINARY);
        command.args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> Ended {
        Ended::of(&mut self.command(arguments))
    }

    /// Runs a shell script in which `certinet` is the binary.
    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Ended {
        let script = format!("certinet() {{ \"$0\" \"$@\"; }}; {script}");
        Ended::of(self.program("sh").args(["-c", &script, BINARY]))
    }

    /// The subcommands that the help lists.
    pub fn subcommands(&self) -> Vec<String> {
        let overview = self.run("--help");
        let listed = overview.text().lines().skip_while(|&line| line != "Commands:").skip(1);
        let names = listed.map_while(|line| line.split_whitespace().next());
        names.filter(|&name| name != "help").map(String::from).collect()
    }

    /// Trains `model` quickly, and returns the JSON.
    pub fn train(&self, arguments: &str) -> Value {
        self.run(&format!("train {arguments} -o model --json {QUICK}")).json()
    }
}

/// What a finished process left.
#[derive(Debug)]
pub struct Ended {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<std::process::Output> for Ended {
    fn from(output: std::process::Output) -> Self {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|s| String::from_utf8(s).unwrap());
        Self { status: output.status.code(), stdout, stderr }
    }
}

impl Ended {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    /// The output of a run that must have succeeded.
    #[track_caller]
    pub fn text(&self) -> &str {
        assert_eq!(self.status, Some(0), "{self:#?}");
        &self.stdout
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        self.text().parse().unwrap()
    }

    /// The rows of the CSV, without its header.
    #[track_caller]
    pub fn rows(&self) -> Vec<Vec<&str>> {
        self.text().lines().skip(1).map(|line| line.split(',').collect()).collect()
    }

    #[track_caller]
    pub fn assert_refused(&self, cause: &str) {
        assert!(self.stderr.contains(cause), "{cause:?} is not named: {self:#?}");
        assert_eq!((self.status, self.stdout.as_str()), (Some(2), ""), "{self:#?}");
    }
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

/// Uniform numbers from 0 to 1.
fn uniform(seed: u64) -> impl FnMut() -> f64 {
    let mut generator = ChaCha8Rng::seed_from_u64(seed);
    move || f64::from(generator.next_u32()) / 2_f64.powi(32)
}

/// `size,load,colour,outcome`: mostly `fault` where the load exceeds the size, and else `ok`.
pub fn table(rows: usize, seed: u64) -> String {
    let mut next = uniform(seed);
    let row = |_| {
        let (size, load, colour) =
            (next(), next(), ["red", "green", "blue"][(3.0 * next()) as usize]);
        let outcome = if load + 0.2 * next() > size + 0.1 { "fault" } else { "ok" };
        format!("{size:.4},{load:.4},{colour},{outcome}\n")
    };
    "size,load,colour,outcome\n".to_owned() + &(0..rows).map(row).collect::<String>()
}

/// `area,price`: a line from 1000 to 2000, with noise of ±50.
pub fn prices(rows: usize, seed: u64) -> String {
    let mut next = uniform(seed);
    let row = |_| {
        let area = next();
        format!("{area:.4},{:.2}\n", 950.0 + 1000.0 * area + 100.0 * next())
    };
    "area,price\n".to_owned() + &(0..rows).map(row).collect::<String>()
}

/// `person,take,level,state`: 120 recordings of 16 samples, which are larger when `busy`.
pub fn samples(seed: u64) -> String {
    let mut next = uniform(seed);
    let row = |row: usize| {
        let (take, (size, state)) = (row / 16, [(1.0, "idle"), (3.0, "busy")][row / 16 % 2]);
        format!("{},{take},{:.3},{state}\n", take / 2, size * (next() - 0.5))
    };
    "person,take,level,state\n".to_owned() + &(0..1920).map(row).collect::<String>()
}

/// The last cell of each row under the header.
pub fn targets(table: &str) -> Vec<&str> {
    table.lines().skip(1).map(|line| line.rsplit(',').next().unwrap()).collect()
}

/// The header of an IDX file of bytes.
pub fn idx_header(shape: &[u32]) -> Vec<u8> {
    [0, 0, 8, shape.len() as u8]
        .into_iter()
        .chain(shape.iter().flat_map(|n| n.to_be_bytes()))
        .collect()
}

/// IDX files of noisy 6×6 images, and of their labels: which third of the image is brighter.
pub fn images(count: u32, seed: u64) -> [Vec<u8>; 2] {
    let (mut images, mut labels) = (idx_header(&[count, 6, 6]), idx_header(&[count]));
    let mut next = uniform(seed);
    for _ in 0..count {
        let label = (3.0 * next()) as u8;
        labels.push(label);
        images.extend((0..36).map(|at| (150.0 * next()) as u8 + 100 * u8::from(at / 12 == label)));
    }
    [images, labels]
}
