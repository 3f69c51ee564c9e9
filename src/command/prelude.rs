//! What the standard prelude gives to a crate that is not `no_std`. Clap's derives expect it.

pub use std::borrow::ToOwned;
pub use std::boxed::Box;
pub use std::string::{String, ToString};
pub use std::vec::Vec;
pub use std::{format, vec};
