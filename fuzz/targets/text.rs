//! Text tables, gzipped or not.

#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| certinet_fuzz::read_and_fit(file));
