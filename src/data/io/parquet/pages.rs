//! Unpacks a column's pages. The `parquet` crate would compile C for zstd, and would take as much
//! memory as a page claims to need.

use super::shared_file::SharedFile;
use crate::base::error::{Result, bail};
use bytes::Bytes;
use parquet::basic::Compression;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result as PageResult};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::serialized_reader::SerializedPageReader;
use std::io::{self, Read};
use std::sync::Arc;
use std::vec::Vec;
use zrip_decode::context::DecompressContext;

/// Appends what the bytes unpack to. It stops, or refuses, past the given size.
type Unpack = fn(&[u8], usize, &mut Vec<u8>) -> io::Result<()>;

pub(super) struct UnpackedPages {
    packed: SerializedPageReader<SharedFile>,
    unpack: Option<Unpack>,
    /// What remains of the size that the column claims to unpack to.
    left: usize,
}

impl UnpackedPages {
    pub(super) fn new(file: SharedFile, chunk: &ColumnChunkMetaData) -> Result<Self> {
        let unpack: Option<Unpack> = match chunk.compression() {
            Compression::UNCOMPRESSED => None,
            Compression::SNAPPY => Some(snappy),
            Compression::GZIP(_) => Some(|packed, most, out| {
                append(flate2::read::MultiGzDecoder::new(packed), most, out)
            }),
            Compression::ZSTD(_) => Some(zstd),
            _ => bail!(
                Data,
                "it is compressed with {:?}; write the file with snappy, zstd or gzip",
                chunk.compression_codec()
            ),
        };
        let as_stored =
            chunk.clone().into_builder().set_compression(Compression::UNCOMPRESSED).build();
        match as_stored.and_then(|chunk| SerializedPageReader::new(Arc::new(file), &chunk, 0, None))
        {
            Ok(packed) => {
                Ok(Self { packed, unpack, left: chunk.uncompressed_size().try_into().unwrap_or(0) })
            }
            Err(error) => bail!(Data, "{error}"),
        }
    }

    /// Unpacks all but the first `plain` bytes.
    fn unpack(&mut self, bytes: &mut Bytes, plain: usize) -> PageResult<()> {
        let (Some(unpack), Some((levels, packed @ [_, ..]))) =
            (self.unpack, bytes.split_at_checked(plain))
        else {
            return Ok(());
        };
        let mut out = levels.to_vec();
        unpack(packed, self.left, &mut out)?;
        self.left = self.left.checked_sub(out.len()).ok_or_else(too_large)?;
        *bytes = out.into();
        Ok(())
    }
}

fn too_large() -> io::Error {
    io::Error::other("a page unpacks to more than its column claims")
}

fn append(unpacked: impl Read, most: usize, out: &mut Vec<u8>) -> io::Result<()> {
    unpacked.take(most as u64 + 1).read_to_end(out).map(drop)
}

fn snappy(packed: &[u8], most: usize, out: &mut Vec<u8>) -> io::Result<()> {
    let (start, len) = (out.len(), snap::raw::decompress_len(packed)?);
    if len > most {
        return Err(too_large());
    }
    out.resize(start + len, 0);
    snap::raw::Decoder::new().decompress(packed, &mut out[start..])?;
    Ok(())
}

fn zstd(packed: &[u8], most: usize, out: &mut Vec<u8>) -> io::Result<()> {
    let unpacked = DecompressContext::new().decompress_into_with_limit(packed, out, most);
    unpacked.map(drop).map_err(io::Error::other)
}

impl PageReader for UnpackedPages {
    fn get_next_page(&mut self) -> PageResult<Option<Page>> {
        let Some(mut page) = self.packed.get_next_page()? else { return Ok(None) };
        match &mut page {
            Page::DataPage { buf, .. } => self.unpack(buf, 0)?,
            Page::DataPageV2 { is_compressed: false, .. } => {}
            Page::DataPageV2 { buf, def_levels_byte_len, rep_levels_byte_len, .. } => {
                self.unpack(buf, *def_levels_byte_len as usize + *rep_levels_byte_len as usize)?;
            }
            Page::DictionaryPage { buf, num_values, .. } => {
                self.unpack(buf, 0)?;
                // Room for the values is taken before they are read.
                if *num_values as usize > buf.len() + 2 {
                    return Err(ParquetError::General(
                        "a dictionary claims too many values".into(),
                    ));
                }
            }
        }
        Ok(Some(page))
    }

    fn peek_next_page(&mut self) -> PageResult<Option<PageMetadata>> {
        self.packed.peek_next_page()
    }

    fn skip_next_page(&mut self) -> PageResult<()> {
        self.packed.skip_next_page()
    }
}

impl Iterator for UnpackedPages {
    type Item = PageResult<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}
