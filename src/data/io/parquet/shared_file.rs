//! A file's bytes, as the `parquet` crate asks for them.

use crate::base::error::{Error, ErrorKind};
use bytes::Bytes;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, Length};
use std::boxed::Box;
use std::format;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex};

pub(super) fn damaged(name: &str, error: &ParquetError) -> Error {
    Error::new(ErrorKind::Data, format!("{name} is damaged or cut short: {error}"))
}

pub(super) trait Seekable: Read + Seek + Send {}

impl<T: Read + Seek + Send> Seekable for T {}

/// A place in a file that several threads read. Clones of a `File` would share one position.
#[derive(Clone)]
pub(super) struct SharedFile {
    file: Arc<Mutex<Box<dyn Seekable>>>,
    len: u64,
    at: u64,
}

impl SharedFile {
    pub(super) fn new(file: Box<dyn Seekable>, len: u64) -> Self {
        Self { file: Arc::new(Mutex::new(file)), len, at: 0 }
    }
}

impl Read for SharedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.lock().map_err(|_| io::ErrorKind::Other)?;
        file.seek(SeekFrom::Start(self.at))?;
        let len = file.read(buffer)?;
        self.at += len as u64;
        Ok(len)
    }
}

impl Length for SharedFile {
    fn len(&self) -> u64 {
        self.len
    }
}

impl ChunkReader for SharedFile {
    type T = BufReader<Self>;

    fn get_read(&self, at: u64) -> Result<Self::T, ParquetError> {
        Ok(BufReader::with_capacity(512, Self { at, ..self.clone() }))
    }

    fn get_bytes(&self, at: u64, len: usize) -> Result<Bytes, ParquetError> {
        if at.saturating_add(len as u64) > self.len {
            return Err(ParquetError::EOF("a part of it lies past its end".into()));
        }
        let mut bytes = std::vec![0; len];
        Self { at, ..self.clone() }.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}
