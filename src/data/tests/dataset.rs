use super::table;
use crate::data::{Dataset, Split};
use crate::runtime::preprocess::{Field, Row};
use std::collections::BTreeSet;
use std::string::ToString;
use std::vec::Vec;

fn rows(count: usize) -> Dataset {
    let values: Vec<f32> = (0..count).map(|row| row as f32).collect();
    Dataset::regression(&values, 1, &values).unwrap()
}

#[test]
fn the_split_and_the_fingerprints_are_frozen() {
    let data = rows(10);
    let split = Split::by_seed_alone(&data, 7, 4);
    let mixed = table(["a,b,y", "0.5,Red,yes", ",blue,2"]);
    let found = (
        split.prior().indices(),
        split.bound().indices(),
        split.fingerprint(),
        mixed.fingerprint(),
    );
    assert_eq!(
        found,
        (&[6, 7, 4, 8][..], &[9, 5, 3, 1, 2, 0][..], 0xFDF9_7DE0_C33E_83BC, 0x2993_CA6A_B6C4_D611)
    );
}

#[test]
fn at_one_seed_the_split_favours_no_position() {
    let mut in_prior = [0; 8];
    for file in 0..4000 {
        let mut values = [1.0; 8];
        values[7] = file as f32;
        let data = Dataset::classification(&values, 1, &[0, 0, 0, 0, 1, 1, 1, 1]).unwrap();
        Split::new(&data, 0, 2)
            .prior()
            .indices()
            .iter()
            .for_each(|&row| in_prior[row as usize] += 1);
    }
    // Bernstein's inequality at 1e-9, for a variance of 750.
    assert!(in_prior.iter().all(|count| (805..=1195).contains(count)), "{in_prior:?}");
}

#[test]
fn groups_stay_whole_and_adjacent() {
    let groups: Vec<usize> = (0..100).map(|row| row * row % 19).collect();
    let data = rows(100).with_groups(&groups).unwrap();
    let split = Split::new(&data, 1, 6);
    let (fit, validate) = split.prior().split_off(1.0 / 3.0);
    assert_eq!([data.units(), fit.units(), validate.units(), split.bound().units()], [10, 4, 2, 4]);
    let sides = [fit.indices(), validate.indices(), split.bound().indices()];
    assert_eq!(sides.concat().into_iter().collect::<BTreeSet<_>>().len(), 100);
    let runs =
        sides.map(|rows| rows.chunk_by(|&a, &b| groups[a as usize] == groups[b as usize]).count());
    assert_eq!(runs, [4, 2, 4]);
    let sample = split.bound().first(3);
    assert_eq!(data.unit_spans(sample.indices()).count(), 3);
    assert!(split.bound().indices().starts_with(sample.indices()));
}

#[test]
fn fingerprints_follow_the_contents_alone() {
    let bytes = Dataset::images(&[1, 2, 3, 4], [1, 2, 1], &["a", "B"]).unwrap();
    let numbers = Dataset::classification(&[1.0, 2.0, 3.0, 4.0], 2, &["A ", "b"]).unwrap();
    let fields = table(["p,q,y", "1,2,a", "3,4,b"]);
    assert_eq!([bytes.fingerprint(), numbers.fingerprint()], [fields.fingerprint(); 2]);
    assert!(fields.select(&[1]).unwrap().row_fingerprints().eq(bytes.row_fingerprints().skip(1)));
    let changed = [
        table(["p,q,y", "1,2,a", "3,4.5,b"]),
        table(["p,q,y", "1,2,a", "3,4,a"]),
        fields.select(&[1, 0]).unwrap(),
        fields.clone().with_groups(&[0, 0]).unwrap(),
        fields.clone().with_groups(&[0, 1]).unwrap(),
        fields,
    ];
    assert_eq!(changed.iter().map(Dataset::fingerprint).collect::<BTreeSet<_>>().len(), 6);
}

#[test]
fn columns_are_aligned_by_name() {
    let model = table(["Max speed,colour,y", "1,red,a"]);
    let other = table(["Y,extra,COLOUR,max_speed", "b,9,blue,2.5"]);
    let aligned = other.aligned(model.layout()).unwrap();
    assert_eq!(
        aligned.row(0, &mut Vec::new()),
        Row::Fields(&[Field::Number(2.5), Field::Text("blue")])
    );
    assert_eq!(aligned.target(0), Field::Text("b"));
    assert!(!table(["colour,max speed", "red,1"]).aligned(model.layout()).unwrap().has_targets());
    let error = table(["colour,y", "red,a"]).aligned(model.layout()).unwrap_err().to_string();
    assert!(error.contains("needs \"Max speed\""), "{error}");
}

#[test]
fn constructors_name_what_is_wrong() {
    let cases = [
        (Dataset::classification(&[0.0; 5], 2, &[0, 1]), "5 values do not make whole rows of 2"),
        (Dataset::classification(&[0.0; 4], 2, &[0]), "2 rows but 1 targets"),
        (Dataset::classification(&[], 0, &[0]), "no column"),
        (Dataset::regression(&[0.0, f32::INFINITY], 1, &[0.0; 2]), "row 2, column 1"),
        (Dataset::regression(&[0.0], 1, &[f32::INFINITY]), "row 1: the target is infinite"),
        (Dataset::images(&[], [usize::MAX, 2, 1], &[0]), "an image has 1 to"),
        (Dataset::table(&["a", "a", "y"], &[], Some("y")), "several columns are named"),
        (rows(2).with_groups(&["a", ""]), "row 2: the group is missing"),
        (rows(2).with_image_shape([2, 1, 1]), "not images of shape"),
        (rows(2).select(&[2]), "no row at position 2"),
    ];
    for (result, cause) in cases {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
