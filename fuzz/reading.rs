//! What the targets for data files share.

use certinet::data::Dataset;
use certinet::data::io::Reader;
use certinet::{BatchEngine, Body, Predictor, Trainer};

/// Rows that are larger than this are read, but not trained on.
const MOST_CELLS: usize = 1 << 12;

/// Reads a file whole and as a stream, fits preprocessing to it, and predicts it. Any step may
/// refuse, but a stream that ends well has lost no row, and its rows do not depend on its pieces.
pub fn read_and_fit(file: &[u8]) {
    let Ok(data) = Reader::new().read_from("file", file) else { return };
    let aligned = Reader::new().aligned_to(data.layout());
    let stream = |rows| -> Result<Vec<Dataset>, certinet::Error> {
        aligned.chunks_from("file", file, rows)?.collect()
    };
    if let (Ok(chunks), Ok(whole)) = (stream(7), aligned.read_from("file", file)) {
        let streamed: usize = chunks.iter().map(Dataset::len).sum();
        assert!(streamed >= whole.len(), "{streamed} of {} rows were streamed", whole.len());
        let at_once = stream(usize::MAX).unwrap();
        for (first, chunk) in (0..).step_by(7).zip(&chunks) {
            let same = at_once[0].select(&Vec::from_iter(first..first + chunk.len())).unwrap();
            assert_eq!((chunk.place(0), chunk.fingerprint()), (same.place(0), same.fingerprint()));
        }
    }
    if data.len() * data.inputs() > MOST_CELLS {
        return;
    }
    let trainer = Trainer::new().body(Body::new()).epochs(0).draws(1);
    if let Ok(trained) = trainer.train(&data) {
        assert!((0.0..=1.0).contains(&trained.certificate.bound()));
        if let Ok(predictions) =
            BatchEngine::new(&trained.model, 0).predict(&data, Predictor::Gibbs)
        {
            assert_eq!(predictions.len(), data.len());
        }
    }
}

/// The same for a file that starts with `magic`, so that one reader gets every mutation.
pub fn read_and_fit_as(magic: &[u8], file: &[u8]) {
    read_and_fit(&[magic, file.get(magic.len()..).unwrap_or_default()].concat());
}
