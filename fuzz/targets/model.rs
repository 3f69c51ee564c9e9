//! Opening a model and predicting with it. The checksum is repaired, so that mutations get past it.

#![no_main]

use certinet::{Engine, Field, ModelView, Predictor, Seed};
use std::hint::black_box;

/// The magic, the version and the file's length come before the checksum.
const CHECKSUM_OFFSET: usize = 20;
/// Larger networks are valid, but slow.
const MOST_SCRATCH: usize = 1 << 14;

fn repair(file: &mut [u8]) -> Option<()> {
    let header_len = usize::try_from(u64::from_le_bytes(*file.first_chunk()?)).ok()?;
    let (before, rest) = file.split_at_mut_checked(header_len.checked_add(8 + CHECKSUM_OFFSET)?)?;
    let (checksum, after) = rest.split_first_chunk_mut()?;
    static CRC: crc::Crc<u64> = crc::Crc::<u64>::new(&crc::CRC_64_XZ);
    let mut digest = CRC.digest();
    digest.update(before);
    digest.update(after);
    *checksum = digest.finalize().to_le_bytes();
    Some(())
}

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let mut file = file.to_vec();
    repair(&mut file);
    let Ok(model) = ModelView::new(&file) else { return };
    black_box((model.certificate_json(), model.epochs()));
    model.certificates().for_each(|one| drop(black_box((one.to_string(), one.breakdown()))));
    model.columns().for_each(|column| drop(black_box(column.to_string())));
    let needed = Engine::scratch_len(&model);
    if needed.max(model.inputs()) > MOST_SCRATCH {
        return;
    }
    let mut scratch = vec![f32::NAN; needed];
    let mut engine = Engine::new(&model, Seed::from(0), &mut scratch).unwrap();
    let draws = 2;
    for predictor in [
        Predictor::Gibbs,
        Predictor::Vote { draws },
        Predictor::Average { draws },
        Predictor::MeanWeights,
    ] {
        for field in [Field::Number(0.5), Field::Missing, Field::Text("2024-02-29")] {
            let row = vec![field; model.inputs()];
            if let Ok(Some(class)) =
                engine.predict(&row[..], predictor).map(|answer| answer.class())
            {
                assert!(class.index < model.classes());
                assert!((class.probabilities.iter().sum::<f32>() - 1.0).abs() < 1e-3);
            }
        }
    }
});
