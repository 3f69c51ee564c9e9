//! The rooms that hold every SIMD kernel.

#![no_std]
#![allow(unused)]

extern crate alloc;
extern crate std;

#[path = "../../src/base/mod.rs"]
mod base;
#[path = "../../src/math/mod.rs"]
mod math;

use base::error::{Error, ErrorKind};
