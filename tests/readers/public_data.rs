//! The public data sets read as they are.

use crate::shown;
use certinet::data::io::Reader;
use std::path::PathBuf;

fn path(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("CERTINET_DATA").expect("CERTINET_DATA is set")).join(name)
}

#[test]
#[ignore = "needs CERTINET_DATA"]
fn tables_have_their_published_sizes() {
    let sizes = [
        ("adult/adult.data", 32_561, 14),
        ("adult/adult.test", 16_281, 14),
        ("uci/concrete.txt", 1030, 8),
        ("uci/energy.txt", 768, 8),
        ("uci/kin8nm.txt", 8192, 8),
        ("uci/wine.txt", 1599, 11),
        ("uci/yacht.txt", 308, 6),
    ];
    for (name, rows, columns) in sizes {
        let data = Reader::new().read(path(name)).unwrap();
        assert_eq!((data.len(), data.inputs()), (rows, columns), "{name}");
    }
    let adult = shown(&Reader::new().read(path("adult/adult.data")).unwrap());
    assert_eq!(adult.iter().filter(|row| !row.contains("NaN")).count(), 30_162);
}

#[test]
#[ignore = "needs CERTINET_DATA"]
fn mnist_has_its_two_parts() {
    let train = Reader::new().read(path("mnist")).unwrap();
    let test = Reader::new().read_test(path("mnist")).unwrap().unwrap();
    assert_eq!((train.len(), test.len(), train.image_shape()), (60_000, 10_000, Some([28, 28, 1])));
    assert_eq!([train.target(0), test.target(0)], [5.0, 7.0].map(certinet::Field::Number));
}
