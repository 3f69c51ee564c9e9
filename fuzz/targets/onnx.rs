//! Importing an ONNX file, and predicting with whatever model it gives.

#![no_main]

use certinet::{Engine, Importer, Predictor};

/// Larger networks are valid, but slow.
const MOST_SCRATCH: usize = 1 << 14;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let Ok(imported) = Importer::new().import_bytes(file) else { return };
    let model = imported.model.view();
    let needed = Engine::scratch_len(&model);
    if needed.max(model.inputs()) <= MOST_SCRATCH {
        let mut scratch = vec![f32::NAN; needed];
        let mut engine = Engine::new(&model, 0, &mut scratch).unwrap();
        let _ = engine.predict(&vec![0.5_f32; model.inputs()], Predictor::MeanWeights);
    }
});
