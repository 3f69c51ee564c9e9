//! Whatever a device is given, it gets an error value or a right answer.

use crate::{machine, machines, predict, table, trainer};
use certinet::data::Dataset;
use certinet::{
    BatchEngine, Engine, Features, Field, InputError, Model, ModelError, ModelView, Predictor,
    Quantization, Seed,
};
use std::sync::LazyLock;

static EXPORTS: LazyLock<[Model; 2]> = LazyLock::new(|| {
    [trainer(), trainer().quantize(Quantization::Int8)]
        .map(|trainer| trainer.train(&machines()).unwrap().model.export())
});

#[test]
fn a_model_that_is_cut_anywhere_is_refused() {
    for file in EXPORTS.iter().map(Model::as_bytes) {
        for len in 0..file.len() {
            let expected = if len < 9 { ModelError::NotAModel } else { ModelError::Truncated };
            assert_eq!(ModelView::new(&file[..len]).err(), Some(expected), "at {len}");
        }
    }
}

#[test]
fn a_model_with_any_bit_flipped_is_refused() {
    for mut file in EXPORTS.iter().map(|model| model.as_bytes().to_vec()) {
        for bit in 0..8 * file.len() {
            file[bit / 8] ^= 1 << (bit % 8);
            assert!(ModelView::new(&file).is_err(), "bit {bit}");
            file[bit / 8] ^= 1 << (bit % 8);
        }
        assert!(ModelView::new(&file).is_ok());
    }
}

#[test]
fn erased_flash_is_no_model() {
    for byte in [0, 0xFF] {
        assert_eq!(ModelView::new(&[byte; 4096]).err(), Some(ModelError::NotAModel));
    }
}

#[test]
fn a_model_at_any_address_gives_the_same_answer() {
    for (model, offset) in EXPORTS.iter().flat_map(|model| (0..8).map(move |at| (model, at))) {
        let shifted = [&vec![0; offset], model.as_bytes()].concat();
        let (view, row) = (ModelView::new(&shifted[offset..]).unwrap(), &machine(1)[..3]);
        assert_eq!(predict(&view, row).unwrap(), predict(&model.view(), row).unwrap());
        assert_eq!(view.certificate(), model.view().certificate());
    }
}

#[test]
fn short_scratch_is_refused_with_the_length_needed() {
    let model = EXPORTS[0].view();
    let needed = Engine::scratch_len(&model);
    for len in [0, 1, needed - 1] {
        let refusal = Engine::new(&model, Seed::from(0), &mut vec![0.0; len]).err();
        assert_eq!(refusal, Some(InputError::Scratch { needed }));
    }
}

#[test]
fn a_bad_row_is_refused_and_the_engine_goes_on() {
    use Field::{Number, Text};
    let model = EXPORTS[1].view();
    let mut scratch = vec![0.0; Engine::scratch_len(&model)];
    let mut engine = Engine::new(&model, Seed::from(0), &mut scratch).unwrap();
    let good = [Number(79.0), Text("valve"), Number(0.9)];
    for (row, error) in [
        (&[][..], InputError::Length { expected: 3, found: 0 }),
        (&machine(1), InputError::Length { expected: 3, found: 4 }),
        (&[Number(f64::INFINITY), good[1], good[2]], InputError::NotFinite { column: 0 }),
        (&[good[0], good[1], Number(f64::NEG_INFINITY)], InputError::NotFinite { column: 2 }),
        (&[Text("hot"), good[1], good[2]], InputError::NotANumber { column: 0 }),
    ] {
        assert_eq!(engine.predict(row, Predictor::Gibbs), Err(error));
        let next = engine.predict(&good, Predictor::MeanWeights).unwrap();
        assert_eq!(next.class().unwrap().label, "failed");
    }
    assert_eq!(engine.predict(&good, Predictor::Vote { draws: 0 }), Err(InputError::Predictor));
}

#[test]
fn an_image_that_is_not_finite_or_overflows_is_refused() {
    let pixels: Vec<u8> = (0..100 * 144_u32).map(|at| (at * at % 251) as u8).collect();
    let labels: Vec<_> = (0..100).map(|row| row % 3).collect();
    let data = Dataset::images(&pixels, [12, 12, 1], &labels).unwrap();
    for features in [Features::Raw, Features::Dct, Features::Gradients] {
        let model = trainer().epochs(1).features(features).train(&data).unwrap().model;
        for bad in [f32::INFINITY, f32::NEG_INFINITY, f32::NAN] {
            let mut image = [0.0; 144];
            image[100] = bad;
            assert_eq!(predict(&model.view(), &image), Err(InputError::NotFinite { column: 100 }));
        }
        assert_eq!(predict(&model.view(), &[f32::MAX; 144]), Err(InputError::Overflow));
        let short = InputError::Length { expected: 144, found: 143 };
        assert_eq!(predict(&model.view(), &pixels[..143]), Err(short));
    }
}

#[test]
fn missing_values_and_unseen_categories_are_read_as_on_the_host() {
    let mut rows: Vec<_> = (0..200).map(machine).collect();
    rows.iter_mut().step_by(5).for_each(|row| row[1] = Field::Text("turbine"));
    for model in &*EXPORTS {
        let on_host = BatchEngine::new(model, 3).predict(&table(&rows), Predictor::Gibbs).unwrap();
        let view = model.view();
        let mut scratch = vec![0.0; Engine::scratch_len(&view)];
        let mut engine = Engine::new(&view, Seed::from(3), &mut scratch).unwrap();
        for (number, row) in rows.iter().enumerate() {
            assert_eq!(engine.predict(&row[..3], Predictor::Gibbs).ok(), on_host.get(number));
        }
    }
}
