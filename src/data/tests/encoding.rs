use super::{fit_on_all, generated, labels, table};
use crate::base::error::InputError;
use crate::data::{Dataset, Encoding, EncodingOptions, Split};
use crate::runtime::preprocess::Field::{Missing, Number, Text};
use crate::runtime::preprocess::{Features, Field, Outcome, Preprocess, Reading, Row};
use std::string::{String, ToString};
use std::vec::Vec;
use std::{format, vec};

const NAMES: &str = "size,colour,day,serial,site,y";

fn ordinary(row: usize) -> String {
    let (size, colour) = (row * 7 % 13, ["red", "Blue", "green"][row % 3]);
    format!("{size},{colour},2024-03-{:02},{},north,{}", row % 28 + 1, row + 1000, row % 3)
}

fn features(encoding: &Encoding, fields: &[Field<'_>]) -> Result<Vec<f32>, InputError> {
    let preprocess = Preprocess::parse(&encoding.preprocess).unwrap();
    let mut out = vec![f32::NAN; preprocess.width()];
    preprocess.apply(Row::Fields(fields), &mut out, &mut []).map(|()| out)
}

/// Checks that changing the bound's rows changes no stored byte, and changing the prior's does.
fn assert_no_leak(options: &EncodingOptions, make: impl Fn(&dyn Fn(usize) -> bool) -> Dataset) {
    let fit = |data: &Dataset| {
        let encoding =
            Encoding::fit(&Split::by_seed_alone(data, 3, data.units() / 2).prior(), options)
                .unwrap();
        (encoding.preprocess, encoding.outcome)
    };
    let original = make(&|_| false);
    let split = Split::by_seed_alone(&original, 3, original.units() / 2);
    assert_eq!(fit(&make(&|row| split.bound().indices().contains(&(row as u32)))), fit(&original));
    assert_ne!(
        fit(&make(&|row| split.prior().indices()[..8].contains(&(row as u32)))),
        fit(&original)
    );
}

#[test]
fn no_stored_byte_depends_on_the_bounds_rows() {
    let strange = ["1e9,RED,,5,south,-4", ",BLUE,soon,x,,0.5", "word,pink,13/01/2020,5,NORTH,77"];
    let line =
        |row: usize, changed: bool| if changed { strange[row % 3].into() } else { ordinary(row) };
    let groups: Vec<usize> = (0..200).map(|row| row % 40).collect();
    for options in [
        EncodingOptions { ramps: 4, ..EncodingOptions::default() },
        EncodingOptions { regress: true, ..EncodingOptions::default() },
    ] {
        let make =
            |changed: &dyn Fn(usize) -> bool| generated(NAMES, 200, |row| line(row, changed(row)));
        assert_no_leak(&options, make);
        assert_no_leak(&options, |changed| make(changed).with_groups(&groups).unwrap());
    }
    assert_no_leak(&EncodingOptions::default(), |changed| {
        let pixels: Vec<f32> =
            (0..400).map(|i| if changed(i / 4) { 999.5 } else { (i % 17) as f32 }).collect();
        let labels: Vec<usize> = (0..100).map(|row| row % 2).collect();
        Dataset::classification(&pixels, 4, &labels).unwrap().with_image_shape([2, 2, 1]).unwrap()
    });
}

/// In a file sorted by `x`, the bound's values decide where the prior's rows stand.
#[test]
fn no_stored_byte_depends_on_where_the_priors_rows_stand() {
    let consecutive = generated("x,z,y", 40, |row| format!("{row},{},{}", row % 3, row % 2));
    let split = Split::by_seed_alone(&consecutive, 3, 20);
    let (here, there) = (split.prior().indices(), Split::by_seed_alone(&consecutive, 4, 20));
    let mut rows = vec![0; 40];
    for (&from, &to) in here.iter().zip(there.prior().indices()) {
        rows[to as usize] = from as usize;
    }
    let moved = consecutive.select(&rows).unwrap();
    let fit = |split: &Split| {
        Encoding::fit(&split.prior(), &EncodingOptions::default()).unwrap().preprocess
    };
    assert_eq!(fit(&split), fit(&Split::by_seed_alone(&moved, 4, 20)));
}

#[test]
fn each_column_gets_its_reading() {
    let names = "size,colour,day,serial,site,y,note,customer_id,when,weight,z";
    let line = |row: usize| {
        let (id, weight) = (row * row * 977, row * row * 31 + 5);
        format!("{},n{row},{id},{}/2/2024,{weight},{}", ordinary(row), row % 9 + 1, row % 2)
    };
    let encoding = fit_on_all(&generated(names, 90, line), &EncodingOptions::default());
    let preprocess = Preprocess::parse(&encoding.preprocess).unwrap();
    use Reading::{AmbiguousDate, Category, Constant, Date, Identifier as Id, Number};
    let expected = [Number, Category, Date, Id, Constant, Number, Id, Id, AmbiguousDate, Number];
    assert_eq!(preprocess.columns().map(|column| column.reading()).collect::<Vec<_>>(), expected);
    let colour = preprocess.columns().nth(1).unwrap();
    assert_eq!((colour.name(), colour.to_string().as_str()), ("colour", "3 categories"));
    assert_eq!(colour.categories().collect::<Vec<_>>(), ["Blue", "green", "red"]);
}

#[test]
fn a_table_gives_the_features_worked_out_by_hand() {
    // The sizes have mean 3 and deviation 2.
    let data = table(["size,doors,y", "1,2,a", "5,2,b", "1,more,a", "5,More,b", "NA,4,a"]);
    let encoding = fit_on_all(&data, &EncodingOptions::default());
    let row = |size, doors| features(&encoding, &[size, doors]);
    assert_eq!(row(Number(4.0), Number(2.0)).unwrap(), [0.5, 0.0, 1.0, 0.0, 0.0]);
    assert_eq!(row(Missing, Text(" MORE")).unwrap(), [0.0, 1.0, 0.0, 1.0, 0.0]);
    assert_eq!(row(Number(f64::NAN), Text("2")).unwrap(), [0.0, 1.0, 1.0, 0.0, 0.0]);
    assert_eq!(row(Text("n/a"), Number(4.0)).unwrap(), [0.0, 1.0, 0.0, 0.0, 1.0]);
    assert_eq!(row(Number(-29.0), Missing).unwrap(), [-8.0, 0.0, 0.0, 0.0, 1.0]);
    assert_eq!(row(Number(f64::MAX), Missing).unwrap()[0], 16.0);
    assert_eq!(row(Number(f64::INFINITY), Missing), Err(InputError::NotFinite { column: 0 }));
    assert_eq!(row(Text("big"), Missing), Err(InputError::NotANumber { column: 0 }));
}

#[test]
fn a_wild_value_or_a_huge_offset_does_not_flatten_a_column() {
    for (offset, unit) in [(0.0, 1.0), (1.7e12, 1.0), (0.0, 1e290), (0.0, 1e-290)] {
        let value = |row: usize| offset + unit * if row == 0 { 1e12 } else { (row % 2) as f64 };
        let data = generated("x,y", 100, |row| format!("{:e},{}", value(row), row % 2));
        let encoding = fit_on_all(&data, &EncodingOptions::default());
        let [low, high] = [2, 1].map(|row| features(&encoding, &[Number(value(row))]).unwrap()[0]);
        assert!((low + 1.0).abs() < 0.05 && (high - 1.0).abs() < 0.05, "{low} and {high}");
    }
}

#[test]
fn dates_repeat_by_day_week_and_year() {
    let data = generated("day,y", 28, |row| format!("{}/3/2024,{}", row + 1, row % 2));
    let encoding = fit_on_all(&data, &EncodingOptions::default());
    let at = |date| features(&encoding, &[Text(date)]).unwrap();
    assert_eq!(at("02/03/2024"), at("2024-03-02"));
    assert_eq!(at("2024-03-02 06:00")[3..], at("2024-03-09 06:00")[3..]);
    assert_eq!(at("2024-03-02 06:00")[5..], [0.0, -1.0]);
    assert_eq!(at("2024-03-14 12:00")[0], 0.0);
    assert!((at("2020-07-01")[1] - at("2031-07-01")[1]).abs() < 0.02);
    assert_eq!(features(&encoding, &[Number(45_000.0)]), Err(InputError::NotADate { column: 0 }));
}

#[test]
fn outcomes_speak_in_the_users_labels() {
    let data = table(["x,Grade", "1,10", "2,none", "4,9", "8,-1"]);
    let encoding = fit_on_all(&data, &EncodingOptions::default());
    let outcome = Outcome::parse(&encoding.outcome).unwrap();
    let names: Vec<_> = (0..5).map_while(|class| outcome.label(class)).collect();
    assert_eq!((outcome.name(), names), ("Grade", vec!["-1", "9", "10", "none"]));
    let targets = [Number(10.0), Text("10"), Text("NONE "), Number(8.0), Missing];
    assert_eq!(
        targets.map(|target| outcome.class_of(target)),
        [Some(2), Some(2), Some(3), None, None]
    );

    let encoding = fit_on_all(
        &data,
        &EncodingOptions { positive: labels(&["10.0"]), ..EncodingOptions::default() },
    );
    let outcome = Outcome::parse(&encoding.outcome).unwrap();
    assert_eq!((outcome.classes(), outcome.label(1)), (2, Some("1")));
    assert_eq!(
        [0, 2, 3, 4].map(|at| outcome.class_of(targets[at])),
        [Some(1), Some(0), Some(0), None]
    );

    let data = table(["x,y", "1,7", "2,13"]);
    let encoding =
        fit_on_all(&data, &EncodingOptions { regress: true, ..EncodingOptions::default() });
    let outcome = Outcome::parse(&encoding.outcome).unwrap();
    assert_eq!((outcome.classes(), outcome.shift(), outcome.scale()), (0, 10.0, 3.0));
}

#[test]
fn byte_images_with_listed_labels_need_no_rows() {
    let data = Dataset::images(&[0, 51], [1, 1, 1], &[3, 7]).unwrap();
    let (split, options) = (
        Split::new(&data, 0, 0),
        EncodingOptions { classes: labels(&["7", "3"]), ..EncodingOptions::default() },
    );
    assert!(
        !options.needs_rows(data.has_byte_images())
            && EncodingOptions::default().needs_rows(data.has_byte_images())
    );
    assert!(Encoding::fit(&split.prior(), &EncodingOptions::default()).is_err());
    let encoding = Encoding::fit(&split.prior(), &options).unwrap();
    assert_eq!(features(&encoding, &[Number(51.0)]).unwrap(), [0.2]);
    assert_eq!(Outcome::parse(&encoding.outcome).unwrap().class_of(Number(7.0)), Some(0));
}

#[test]
fn damaged_bytes_are_refused_or_still_give_finite_features() {
    let images = Dataset::images(&[9; 40], [4, 5, 1], &[0, 1]).unwrap();
    let with =
        |features| (images.clone(), EncodingOptions { features, ..EncodingOptions::default() });
    let cases = [
        with(Features::Dct),
        with(Features::Gradients),
        (generated(NAMES, 30, ordinary), EncodingOptions::default()),
    ];
    for (data, options) in cases {
        let Encoding { preprocess, outcome, .. } = fit_on_all(&data, &options);
        assert!((0..preprocess.len()).all(|len| Preprocess::parse(&preprocess[..len]).is_err()));
        assert!((0..outcome.len()).all(|len| Outcome::parse(&outcome[..len]).is_err()));
        for bit in 0..preprocess.len() * 8 {
            let mut bytes = preprocess.clone();
            bytes[bit / 8] ^= 1 << (bit % 8);
            let Ok(parsed) = Preprocess::parse(&bytes) else { continue };
            let (mut out, mut scratch) =
                (vec![0.0; parsed.width()], vec![0.0; parsed.scratch_len()]);
            let result = parsed.apply(data.row(0, &mut Vec::new()), &mut out, &mut scratch);
            assert!(result.is_err() || out.iter().all(|value| value.is_finite()), "bit {bit}");
        }
    }
}
