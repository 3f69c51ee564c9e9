//! Reading an ONNX file, and the tensors that are stored in it or beside it.

use super::limits::{self, element_count};
use super::proto::{Census, GraphProto, ModelProto, TensorProto, data_type};
use super::tensor::{Elements, OnnxTensor};
use crate::base::error::{Error, ErrorKind, Result, bail};
use crate::data::quoted;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use prost::Message;
use prost::bytes::Bytes;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Component, Path, PathBuf};

/// A decoded file.
pub(super) struct OnnxFile {
    pub graph: GraphProto,
    /// The version of the standard operators; 0 if it uses none.
    pub opset: i64,
    /// The exporter's name and version.
    pub producer: String,
}

impl OnnxFile {
    pub(super) fn decode(bytes: Bytes) -> Result<Self> {
        check_size(bytes.len() as u64)?;
        let model: ModelProto = decode(bytes)?;
        // The operator sets come after the graph, so a file that is cut between fields lacks them.
        let Some(graph) = model.graph.filter(|_| !model.opset_import.is_empty()) else {
            return Err(not_onnx());
        };
        let Census { node, initializer, input, output } = decode(graph.clone())?;
        let most = node.len().max(initializer.len()).max(input.len()).max(output.len());
        if most > limits::ENTRIES {
            bail!(Model, "the graph has {most} nodes or tensors; the limit is {}", limits::ENTRIES);
        }
        let standard = model.opset_import.iter().find(|set| matches!(&*set.domain, "" | "ai.onnx"));
        let producer = format!("{} {}", model.producer_name, model.producer_version);
        Ok(Self {
            graph: decode(graph)?,
            opset: standard.map_or(0, |set| set.version),
            producer: producer.trim().chars().take(60).collect(),
        })
    }
}

pub(super) fn decode<M: Message + Default>(bytes: Bytes) -> Result<M> {
    M::decode(bytes).map_err(|_| not_onnx())
}

fn not_onnx() -> Error {
    Error::new(
        ErrorKind::Model,
        "this is not an ONNX file, or it is cut short; export the network as ONNX, as torch.onnx.export does",
    )
}

fn check_size(bytes: u64) -> Result<()> {
    if bytes > limits::FILE_BYTES {
        bail!(Model, "the file is larger than the limit of {} GiB", limits::FILE_BYTES >> 30);
    }
    Ok(())
}

pub(super) fn read(path: &Path) -> Result<Bytes> {
    let failed = |error: io::Error| Error::new(ErrorKind::Io, format!("cannot read it: {error}"));
    let file = File::open(path).map_err(failed)?;
    check_size(file.metadata().map_err(failed)?.len())?;
    let mut bytes = Vec::new();
    file.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes).map_err(failed)?;
    Ok(bytes.into())
}

/// Where stored tensors come from.
#[derive(Default)]
pub(super) struct Storage {
    /// The ONNX file's own folder, if it has one.
    folder: Option<PathBuf>,
    /// The files beside it that were read.
    pub files: Vec<PathBuf>,
    numbers: usize,
}

impl Storage {
    pub(super) fn beside(path: &Path) -> Self {
        Self { folder: path.parent().map(|folder| Path::new(".").join(folder)), ..Self::default() }
    }

    pub(super) fn load(&mut self, stored: &TensorProto) -> Result<OnnxTensor> {
        let dims = stored.dims.iter().map(|&dim| usize::try_from(dim).unwrap_or(usize::MAX));
        let dims: Vec<usize> = dims.collect();
        let len = element_count(&dims)?;
        self.numbers += len;
        if self.numbers > limits::STORED_NUMBERS {
            bail!(Model, "the file is past the limit of {} numbers", limits::STORED_NUMBERS);
        }
        let elements = match stored.data_type {
            data_type::STRING => Elements::Texts(stored.string_data.clone()),
            _ => Elements::Numbers(self.numbers(stored, len)?),
        };
        if elements.len() != len {
            bail!(Model, "its shape is {dims:?}, but it holds {} values", elements.len());
        }
        let is_integer = !matches!(stored.data_type, data_type::FLOAT | data_type::DOUBLE);
        Ok(OnnxTensor { dims, elements, is_integer })
    }

    fn numbers(&mut self, stored: &TensorProto, len: usize) -> Result<Vec<f64>> {
        macro_rules! read {
            ($type:ty, $listed:ident) => {
                match self.raw_bytes(stored, len * size_of::<$type>())? {
                    Some(raw) => {
                        let words = raw.as_chunks().0.iter();
                        words.map(|&word| <$type>::from_le_bytes(word) as f64).collect()
                    }
                    None => stored.$listed.iter().map(|&number| number as f64).collect(),
                }
            };
        }
        Ok(match stored.data_type {
            data_type::FLOAT => read!(f32, float_data),
            data_type::DOUBLE => read!(f64, double_data),
            data_type::INT64 => read!(i64, int64_data),
            data_type::INT32 => read!(i32, int32_data),
            data_type::UINT8 | data_type::BOOL => read!(u8, int32_data),
            other => bail!(
                Model,
                "its data type, {other}, is not supported; export the network in float32, and not \
                 quantised"
            ),
        })
    }

    /// The tensor's `len` bytes, unless its values are listed one by one.
    fn raw_bytes(&mut self, stored: &TensorProto, len: usize) -> Result<Option<Bytes>> {
        match &stored.raw_data {
            _ if stored.data_location == 1 => self.external_bytes(stored, len).map(Some),
            Some(raw) if raw.len() != len => {
                bail!(Model, "its shape takes {len} bytes, but it holds {}", raw.len())
            }
            raw => Ok(raw.clone()),
        }
    }

    fn external_bytes(&mut self, stored: &TensorProto, len: usize) -> Result<Bytes> {
        let entry = |key| stored.external_data.iter().find(|entry| entry.key == key);
        let number = |key, default| entry(key).map_or(Ok(default), |entry| entry.value.parse());
        let location = entry("location").map_or("", |entry| &entry.value);
        let name = quoted(location);
        let (Ok(offset), Ok(length)) = (number("offset", 0_u64), number("length", len as u64))
        else {
            bail!(Model, "its place in {name} is not a number")
        };
        if length != len as u64 {
            bail!(Model, "its shape takes {len} bytes, but it is said to have {length} in {name}");
        }
        let failed = |error: io::Error| {
            Error::new(ErrorKind::Io, format!("cannot read its weights in {name}: {error}"))
        };
        let Some(folder) = &self.folder else {
            bail!(Model, "its weights are in {name}, so the network must be imported by its path")
        };
        let Some(path) = file_inside(folder, location.as_ref()).map_err(failed)? else {
            bail!(Model, "its weights are in {name}, which is not a file in the network's folder")
        };
        let mut file = File::open(&path).map_err(failed)?;
        if offset.saturating_add(length) > file.metadata().map_err(failed)?.len() {
            bail!(Model, "{name}, which has its weights, is cut short");
        }
        let mut bytes = vec![0; len];
        file.seek(SeekFrom::Start(offset))
            .and_then(|_| file.read_exact(&mut bytes))
            .map_err(failed)?;
        if !self.files.contains(&path) {
            self.files.push(path);
        }
        Ok(bytes.into())
    }
}

/// The regular file at `location`, if neither its name nor a link leads out of `folder`.
fn file_inside(folder: &Path, location: &Path) -> io::Result<Option<PathBuf>> {
    let descends = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    if !location.components().all(descends) {
        return Ok(None);
    }
    let (folder, path) = (folder.canonicalize()?, folder.join(location).canonicalize()?);
    Ok((path.starts_with(folder) && path.is_file()).then_some(path))
}
