//! Keeps a small compressed file from filling the memory.

use super::limits::{EXPANDED_BYTES, EXPANSION};
use crate::base::error::{Result, bail};
use std::cell::Cell;
use std::io::{self, Read};
use std::rc::Rc;
use std::string::String;

/// A file, or an array in one.
#[derive(Clone)]
pub(super) struct Source {
    pub(super) name: String,
    /// How many of the file's own bytes have been read, before any unpacking.
    read: Rc<Cell<u64>>,
}

impl Source {
    /// The source, and the file's bytes in a form that it counts.
    pub(super) fn new(name: String, file: impl Read) -> (Self, impl Read) {
        let read = Rc::new(Cell::new(0));
        (Self { name, read: read.clone() }, Counted { file, read })
    }

    pub(super) fn part(&self, name: String) -> Self {
        Self { name, read: self.read.clone() }
    }

    /// Counts bytes of the file that are read some other way.
    #[cfg(feature = "parquet")]
    pub(super) fn count(&self, bytes: u64) {
        self.read.set(self.read.get() + bytes);
    }

    /// Refuses to hold this many bytes, if they are out of all proportion to the file.
    pub(super) fn afford(&self, bytes: usize) -> Result<()> {
        if bytes as u64 > EXPANDED_BYTES.max(self.read.get().saturating_mul(EXPANSION)) {
            bail!(
                Data,
                "{} would take over {} GiB of memory and over {EXPANSION} times the file's size, \
                 the limit; if you expect that, unpack it first, or save it as CSV",
                self.name,
                EXPANDED_BYTES >> 30
            );
        }
        Ok(())
    }
}

struct Counted<R> {
    file: R,
    read: Rc<Cell<u64>>,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.file.read(buffer)?;
        self.read.set(self.read.get() + len as u64);
        Ok(len)
    }
}

#[cfg(all(test, target_pointer_width = "64"))]
mod tests {
    use super::Source;
    use std::io::{self, Read};

    #[test]
    fn a_file_may_take_a_gibibyte_or_a_hundred_times_its_size() {
        for (size, most) in [(0, 1 << 30), (10_000_000, 1 << 30), (20_000_000, 2_000_000_000)] {
            let (source, mut file) = Source::new("f".into(), io::repeat(0).take(size));
            io::copy(&mut file, &mut io::sink()).unwrap();
            let array = source.part("f, array x".into());
            assert!(array.afford(most).is_ok() && array.afford(most + 1).is_err(), "{size}");
        }
    }
}
