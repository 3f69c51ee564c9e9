//! Small data sets, quick training, and edits to a model's bytes.

use crate::readings;
use certinet::audit::{Topic, Verification};
use certinet::data::Dataset;
use certinet::data::io::Reader;
use certinet::{Body, Trainer};
use rand_chacha::ChaCha8Rng;
use rand_core::{Rng, SeedableRng};
use std::ops::Range;

pub fn quick() -> Trainer {
    Trainer::new().body(Body::dense(&[6])).epochs(6).draws(8).prior_fraction(0.5)
}

/// Uniform numbers from 0 to 1.
pub fn uniform(count: usize, seed: u64) -> Vec<f32> {
    let mut generator = ChaCha8Rng::seed_from_u64(seed);
    (0..count).map(|_| (generator.next_u32() >> 8) as f32 / 16_777_216.0).collect()
}

/// Two features, and a number from 0 to 2.4 that they give up to noise.
fn noisy_sums(rows: usize, seed: u64) -> (Vec<f32>, Vec<f32>) {
    let mut features = uniform(3 * rows, seed);
    let noise = features.split_off(2 * rows);
    let sums = features.chunks(2).zip(noise).map(|(x, noise)| x[0] + x[1] + 0.4 * noise).collect();
    (features, sums)
}

pub fn classes(rows: usize, count: u8, seed: u64) -> Dataset {
    let (features, sums) = noisy_sums(rows, seed);
    let labels: Vec<u8> = sums.iter().map(|sum| (sum / 2.4 * f32::from(count)) as u8).collect();
    Dataset::classification(&features, 2, &labels).unwrap()
}

pub fn numbers(rows: usize, seed: u64) -> Dataset {
    let (features, sums) = noisy_sums(rows, seed);
    Dataset::regression(&features, 2, &sums).unwrap()
}

pub fn sensors(machines: Range<u64>) -> Dataset {
    let text = readings::csv(machines, 20);
    Reader::new().group("machine").read_from("sensors.csv", text.as_bytes()).unwrap()
}

#[track_caller]
pub fn assert_fails(found: &Verification, topic: Topic, cause: &str) {
    let fails = found.failures().any(|check| check.topic == topic && check.finding.contains(cause));
    assert!(fails && !found.stands(), "wanted {topic} to fail with {cause:?}: {found:#?}");
}

/// Where the safetensors header ends.
fn header_end(file: &[u8]) -> usize {
    8 + u64::from_le_bytes(file[..8].try_into().unwrap()) as usize
}

/// Where a tensor lies in a model file, by its header.
pub fn tensor(file: &[u8], name: &str) -> Range<usize> {
    let header: serde_json::Value = serde_json::from_slice(&file[8..header_end(file)]).unwrap();
    let offset = |end: usize| header[name]["data_offsets"][end].as_u64().unwrap() as usize;
    header_end(file) + offset(0)..header_end(file) + offset(1)
}

/// Replaces the first occurrence of `old` with as many other bytes.
pub fn replace(file: &mut [u8], old: &[u8], new: &[u8]) {
    let start = file.windows(old.len()).position(|window| window == old).unwrap();
    file[start..start + old.len()].copy_from_slice(new);
}

/// Writes the CRC-64/XZ of all other bytes where the plan keeps it.
pub fn repair_checksum(file: &mut [u8]) {
    let place = header_end(file) + 20;
    let crc = file[..place].iter().chain(&file[place + 8..]).fold(u64::MAX, |crc, &byte| {
        let step = |crc: u64, _| (crc >> 1) ^ (0xC96C_5795_D787_0F42 * (crc & 1));
        (0..8).fold(crc ^ u64::from(byte), step)
    });
    file[place..place + 8].copy_from_slice(&(!crc).to_le_bytes());
}
