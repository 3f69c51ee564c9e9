//! Opens a source, unpacks gzip, and recognises the format.

use super::gzip::Members;
use super::limits;
use super::source::Source;
use crate::base::error::{Error, ErrorKind, Result, bail};
use std::boxed::Box;
use std::format;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::string::{String, ToString};
use std::vec::Vec;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Text,
    Idx,
    Npy,
    Zip,
    Json,
    Parquet,
    /// Excel's format up to 2003. Later workbooks are zip archives.
    Xls,
}

/// Files that people may hand us by mistake: how they begin, what they are, and what to do.
const FOREIGN: [(&[u8], &str); 9] = [
    (b"\x1F\x8B", "gzipped twice; unpack it first"),
    (b"\xFD7zXZ\0", "compressed with xz; unpack it first"),
    (b"BZh91AY", "compressed with bzip2; unpack it first"),
    (b"\x28\xB5\x2F\xFD", "compressed with zstd; unpack it first"),
    (b"\x89HDF", "an HDF5 file; save it as CSV or NPY"),
    (b"\x89PNG", "a single picture; save the images as one NPY array"),
    (b"\xFF\xD8\xFF", "a single picture; save the images as one NPY array"),
    (b"\xFF\xFE\0\0", "UTF-32 text; save it as UTF-8"),
    (b"\0\0\xFE\xFF", "UTF-32 text; save it as UTF-8"),
];

/// Unpacked bytes, from their start.
pub(super) struct Input<'a> {
    pub(super) source: Source,
    pub(super) format: Format,
    /// The first few bytes, which `bytes` also has.
    pub(super) head: Vec<u8>,
    pub(super) bytes: Box<dyn Read + 'a>,
    /// Whether these are the very bytes of a file on disk.
    pub(super) is_seekable: bool,
    pub(super) is_unpacked: bool,
}

impl<'a> Input<'a> {
    pub(super) fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Self::new("standard input".into(), io::stdin());
        }
        let name = name_of(path);
        let file = File::open(path).map_err(|error| failure(&name, &error))?;
        let is_file = file.metadata().is_ok_and(|about| about.is_file());
        let input = Self::new(name, file)?;
        Ok(Self { is_seekable: is_file && !input.is_unpacked, ..input })
    }

    pub(super) fn new(name: String, file: impl Read + 'a) -> Result<Self> {
        let (source, bytes) = Source::new(name, file);
        Self::unpack(source, Box::new(bytes))
    }

    pub(super) fn unpack(source: Source, bytes: Box<dyn Read + 'a>) -> Result<Self> {
        let mut input = Self::peek(source, bytes)?;
        if input.head.starts_with(b"\x1F\x8B") {
            input = Self::peek(input.source, Box::new(Capped::new(Members::new(input.bytes))))?;
            input.is_unpacked = true;
        }
        if let Some((_, what)) = FOREIGN.iter().find(|(magic, _)| input.head.starts_with(magic)) {
            bail!(Data, "{} is {what}", input.source.name);
        }
        Ok(input)
    }

    fn peek(source: Source, mut bytes: Box<dyn Read + 'a>) -> Result<Self> {
        let (name, mut head) = (&source.name, Vec::new());
        bytes.by_ref().take(64).read_to_end(&mut head).map_err(|error| failure(name, &error))?;
        let format = match head[..] {
            [] => bail!(Data, "{name} is empty"),
            [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => Format::Npy,
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Format::Zip,
            [0, 0, 0x08..=0x0E, ..] => Format::Idx,
            [b'P', b'A', b'R', b'1', 0x15, ..] => Format::Parquet,
            [0xD0, 0xCF, 0x11, 0xE0, ..] => Format::Xls,
            _ if begins_as_json(&head) => Format::Json,
            _ => Format::Text,
        };
        let bytes = Box::new(Cursor::new(head.clone()).chain(bytes));
        Ok(Self { source, format, head, bytes, is_seekable: false, is_unpacked: false })
    }

    /// Appends up to `len` bytes. Memory grows with what arrives, not with what is asked for.
    pub(super) fn append(&mut self, len: u64, buffer: &mut Vec<u8>) -> Result<usize> {
        const STEP: u64 = 1 << 20;
        let (start, mut wanted) = (buffer.len(), self.bytes.by_ref().take(len));
        loop {
            // On a full buffer, `read_to_end` may allocate in a way that aborts if it fails.
            let room = buffer.try_reserve(wanted.limit().min(STEP) as usize + 1);
            let step = room.map_err(io::Error::from);
            let step = step.and_then(|()| wanted.by_ref().take(STEP).read_to_end(buffer));
            if step.map_err(|error| failure(&self.source.name, &error))? < STEP as usize {
                return Ok(buffer.len() - start);
            }
            self.source.afford(buffer.len())?;
        }
    }

    /// All the bytes, for a format that cannot be read in order.
    pub(super) fn into_bytes(mut self) -> Result<(Source, Vec<u8>)> {
        let mut bytes = Vec::new();
        self.append(limits::UNPACKED_BYTES, &mut bytes)?;
        Ok((self.source, bytes))
    }

    /// The next `len` bytes of a header.
    pub(super) fn header(&mut self, len: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if self.append(len as u64, &mut bytes)? < len {
            bail!(Data, "{} is cut short within its header", self.source.name);
        }
        Ok(bytes)
    }
}

/// An object, or an array of objects or of arrays. A lone bracket also begins many a log.
pub(super) fn begins_as_json(head: &[u8]) -> bool {
    let mut signs = head.iter().filter(|byte| byte.is_ascii_graphic());
    matches!(
        [signs.next(), signs.next()],
        [Some(b'{'), Some(b'"')] | [Some(b'['), Some(b'{' | b'[' | b']')]
    )
}

/// Runs another crate's decoder, which may panic on a damaged file.
#[cfg(any(feature = "parquet", feature = "excel"))]
pub(super) fn guarded<T>(name: &str, decode: impl FnOnce() -> Result<T>) -> Result<T> {
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(decode)) {
        Ok(outcome) => outcome,
        Err(_) => bail!(Data, "{name} is damaged"),
    }
}

/// A path for messages, with control characters made harmless.
pub(super) fn name_of(path: &Path) -> String {
    path.display().to_string().replace(char::is_control, "\u{FFFD}")
}

pub(super) fn failure(name: &str, error: &io::Error) -> Error {
    use io::ErrorKind::{FileTooLarge, InvalidData, InvalidInput, OutOfMemory, UnexpectedEof};
    match error.kind() {
        UnexpectedEof => Error::new(ErrorKind::Data, format!("{name} is cut short")),
        InvalidData | InvalidInput => {
            Error::new(ErrorKind::Data, format!("{name} is damaged: {error}"))
        }
        FileTooLarge => Error::new(ErrorKind::Data, format!("{name} {error}")),
        OutOfMemory => Error::new(ErrorKind::Data, format!("{name} does not fit in memory")),
        _ => Error::new(ErrorKind::Io, format!("cannot read {name}: {error}")),
    }
}

/// Fails once more than the limit has been unpacked.
pub(super) struct Capped<R> {
    inner: R,
    left: u64,
}

impl<R> Capped<R> {
    pub(super) fn new(inner: R) -> Self {
        Self { inner, left: limits::UNPACKED_BYTES }
    }
}

impl<R: Read> Read for Capped<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.inner.read(buffer)?;
        self.left = self.left.checked_sub(len as u64).ok_or_else(|| {
            let message =
                format!("unpacks to more than {} GiB, the limit", limits::UNPACKED_BYTES >> 30);
            io::Error::new(io::ErrorKind::FileTooLarge, message)
        })?;
        Ok(len)
    }
}

#[cfg(test)]
mod tests {
    use super::{Capped, failure};
    use std::io;
    use std::string::ToString;

    #[test]
    fn unpacking_stops_just_past_the_limit() {
        let unpack = |left| io::copy(&mut Capped { inner: &[0; 100][..], left }, &mut io::sink());
        assert_eq!(unpack(100).unwrap(), 100);
        let message = failure("a.gz", &unpack(99).unwrap_err()).to_string();
        assert_eq!(message, "a.gz unpacks to more than 16 GiB, the limit");
    }
}
