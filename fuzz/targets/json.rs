//! JSON Lines and arrays.

#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| certinet_fuzz::read_and_fit_as(
    if file.starts_with(b"[") { b"[{" } else { b"{\"" },
    file
));
