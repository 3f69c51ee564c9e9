//! Nothing of the bound's rows may reach the prior.

use super::*;
use crate::Trainer;
use crate::base::error::ErrorKind;

#[test]
fn another_split_is_refused() {
    let (data, other_rows) = (noise(40, 2), noise(40, 2).select(&[1, 0].repeat(20)).unwrap());
    let model = Trainer::new().prior_fraction(0.5).epochs(1).seed(3).train(&data).unwrap().model;
    assert!(certificate(&model, &Split::new(&data, 3, 20), &TERMS, 0).is_ok());
    for split in
        [Split::new(&data, 4, 20), Split::new(&data, 3, 19), Split::new(&other_rows, 3, 20)]
    {
        let error = certificate(&model, &split, &TERMS, 0).unwrap_err();
        assert!(error.kind() == ErrorKind::Model && error.to_string().contains("another split"));
    }
}

#[test]
fn a_prior_that_has_seen_the_bound_s_rows_certifies_noise() {
    const COLUMNS: usize = 1000;
    let (data, values) = (noise(300, COLUMNS), normals(300 * COLUMNS, 1));
    let split = Split::new(&data, 0, 150);
    // The weights add up the rows of class 1, less those of class 0.
    let bound_after_seeing = |rows: &[u32]| {
        let term = |row: u32, column: usize| {
            values[row as usize * COLUMNS + column] * if row % 2 == 1 { 1.0 } else { -1.0 }
        };
        let weight = |column| rows.iter().map(|&row| term(row, column)).sum();
        let means: Vec<f32> = (0..COLUMNS).map(weight).collect();
        let last = Layer::dense(1).without_bias();
        let prior = network(&Body::new(), COLUMNS, last, &means, &[3.0; COLUMNS]);
        let terms = Terms { delta: 1e-6, draws: Some(100), ..TERMS };
        certificate(&model(&prior, &split), &split, &terms, 0).unwrap().bound
    };
    assert!(bound_after_seeing(split.prior().indices()) > 0.5);
    assert!(bound_after_seeing(split.bound().indices()) < 0.3);
}

#[test]
fn row_numbers_are_skipped_or_else_refused() {
    let train = |rows: usize, step: f32| {
        let pairs = (0..rows).zip(normals(rows, 6)).map(|(row, x)| [x, 7.0 + step * row as f32]);
        let labels: Vec<_> = (0..rows).map(|row| row % 2).collect();
        let data = Dataset::classification(pairs.collect::<Vec<_>>().as_flattened(), 2, &labels);
        let model = Trainer::new().body(Body::new()).epochs(0).draws(1).train(&data?)?.model;
        Result::<_>::Ok(model.view().columns().any(|column| column.reading().is_skipped()))
    };
    assert_eq!([train(100, 1.0), train(40, 1.5)].map(Result::unwrap), [true, false]);
    let error = train(40, 1.0).unwrap_err().to_string();
    assert!(error.contains("column 2 counts the rows"), "{error}");
}
