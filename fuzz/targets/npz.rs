//! NPZ archives.

#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| certinet_fuzz::read_and_fit_as(b"PK\x03\x04", file));
