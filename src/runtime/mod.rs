//! What a device needs: operations, preprocessing, the model file, the certificate, inference.

pub(crate) mod assessed;
#[cfg(feature = "alloc")]
pub(crate) mod c;
pub(crate) mod certificate;
pub(crate) mod format;
pub(crate) mod graph;
pub(crate) mod infer;
pub(crate) mod integer;
#[cfg(feature = "alloc")]
pub(crate) mod model;
pub(crate) mod preprocess;
pub(crate) mod stream;
