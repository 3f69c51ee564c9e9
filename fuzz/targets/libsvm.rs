//! LIBSVM's sparse rows.

#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| certinet_fuzz::read_and_fit_as(
    b"1 1:1 2:1\n1 1:1 2:1\n1 1:1 2:1\n1 1:1 2:1\n1 1:1 2:1\n",
    file
));
