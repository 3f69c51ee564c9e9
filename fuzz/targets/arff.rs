//! Weka's ARFF.

#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| certinet_fuzz::read_and_fit_as(b"@relation r\n", file));
