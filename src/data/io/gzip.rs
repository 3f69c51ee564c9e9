//! Unpacks gzip as `gunzip` does: member after member, and zeros after the last are padding.

use flate2::bufread::GzDecoder;
use std::io::{self, BufRead, BufReader, Read};

pub(super) struct Members<R> {
    /// `None` after the last.
    current: Option<GzDecoder<BufReader<R>>>,
}

impl<R: Read> Members<R> {
    pub(super) fn new(file: R) -> Self {
        Self { current: Some(GzDecoder::new(BufReader::with_capacity(1 << 15, file))) }
    }
}

impl<R: Read> Read for Members<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.current {
            let len = member.read(buffer)?;
            if len > 0 || buffer.is_empty() {
                return Ok(len);
            }
            let has_more = skip_zeros(member.get_mut())?;
            let rest = self.current.take().filter(|_| has_more).map(GzDecoder::into_inner);
            self.current = rest.map(GzDecoder::new);
        }
        Ok(0)
    }
}

/// Whether anything follows them.
fn skip_zeros(bytes: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let buffer = bytes.fill_buf()?;
        match buffer.iter().take_while(|&&byte| byte == 0).count() {
            0 => return Ok(!buffer.is_empty()),
            zeros => bytes.consume(zeros),
        }
    }
}
