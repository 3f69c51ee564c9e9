//! Every operation of every token that the machine has, against plain Rust.

use std::string::ToString;
use std::vec::Vec;

use super::scalar::software_sqrt;
use super::*;

const FLOATS: [f32; 17] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.1,
    -2.7,
    3.3e-41,
    1e-20,
    16_777_217.5,
    -7e30,
    2.0,
    1.000_000_1,
    0.999_999_9,
    f32::MAX,
    f32::INFINITY,
    f32::NEG_INFINITY,
    f32::NAN,
];

fn lanes<S: Simd>(s: S, vector: S::F32) -> Vec<f32> {
    let mut lanes = [f32::NAN; MAX_LANES];
    s.store(vector, &mut lanes);
    lanes[..S::LANES].to_vec()
}

#[track_caller]
fn assert_lanes<S: Simd>(s: S, vector: S::F32, expected: impl Fn(usize) -> f32) {
    for (i, lane) in lanes(s, vector).into_iter().enumerate() {
        let (want, token) = (expected(i), core::any::type_name::<S>());
        let same = lane.to_bits() == want.to_bits() || lane.is_nan() && want.is_nan();
        assert!(same, "{token}, lane {i}: {lane} for {want}");
    }
}

#[test]
fn float_operations_match_plain_arithmetic() {
    fn check<S: Simd>(s: S, fused: bool, [i, j]: [usize; 2]) {
        let [a, b, c] = [i, j, i + j].map(|from| {
            core::array::from_fn::<_, MAX_LANES, _>(|lane| FLOATS[(from + lane) % FLOATS.len()])
        });
        let [x, y, z] = [a, b, c].map(|values| s.load(&values));
        assert_lanes(s, s.splat(a[0]), |_| a[0]);
        assert_lanes(s, x + y, |i| a[i] + b[i]);
        assert_lanes(s, x - y, |i| a[i] - b[i]);
        assert_lanes(s, x * y, |i| a[i] * b[i]);
        assert_lanes(s, x / y, |i| a[i] / b[i]);
        assert_lanes(s, -x, |i| -a[i]);
        assert_lanes(s, s.abs(x), |i| a[i].abs());
        assert_lanes(s, s.sqrt(x), |i| a[i].sqrt());
        assert_lanes(s, s.flip_sign(x, s.bits(y)), |i| a[i] * 1_f32.copysign(b[i]));
        assert_lanes(s, s.min(x, y), |i| if a[i] < b[i] { a[i] } else { b[i] });
        assert_lanes(s, s.max(x, y), |i| if a[i] > b[i] { a[i] } else { b[i] });
        assert_lanes(s, s.select(s.lt(x, y), z, x), |i| if a[i] < b[i] { c[i] } else { a[i] });
        assert_lanes(s, s.select(s.le(x, y), z, x), |i| if a[i] <= b[i] { c[i] } else { a[i] });
        let lesser = (0..S::LANES).filter(|&i| a[i] < b[i]);
        assert_eq!(s.mask_bits(s.lt(x, y)), lesser.map(|i| 1 << i).sum::<u32>());
        assert_lanes(s, s.mul_add(x, y, z), |i| {
            if fused { a[i].mul_add(b[i], c[i]) } else { a[i] * b[i] + c[i] }
        });
    }
    for isa in Isa::under_test() {
        let fused = !matches!(isa.name(), InstructionSet::Portable | InstructionSet::Scalar);
        for i in 0..FLOATS.len() {
            (0..FLOATS.len()).for_each(|j| dispatch!(isa, |s| check(s, fused, [i, j])));
        }
    }
}

#[test]
fn integer_operations_match_plain_arithmetic() {
    fn check<S: Simd>(s: S, count: u32) {
        let [a, b] = [0x9e37_79b9_u32, 0x85eb_ca6b].map(|odd| {
            core::array::from_fn::<_, MAX_LANES, _>(|i| odd.wrapping_mul(16 * count + i as u32))
        });
        let (x, y) = (s.load_int(&a), s.load_int(&b));
        let assert_ints = |name: &str, vector, expected: &dyn Fn(usize) -> u32| {
            for (i, lane) in lanes(s, s.with_bits(vector)).into_iter().enumerate() {
                assert_eq!(lane.to_bits(), expected(i), "{name}, {} lanes", S::LANES);
            }
        };
        assert_ints("splat", s.splat_int(a[1]), &|_| a[1]);
        assert_ints("bits", s.bits(s.with_bits(x)), &|i| a[i]);
        assert_ints("add", s.add_int(x, y), &|i| a[i].wrapping_add(b[i]));
        assert_ints("and", s.and(x, y), &|i| a[i] & b[i]);
        assert_ints("xor", s.xor(x, y), &|i| a[i] ^ b[i]);
        assert_ints("shl", s.shl(x, count), &|i| a[i] << count);
        assert_ints("shr", s.shr(x, count), &|i| a[i] >> count);
        assert_lanes(s, s.to_float(x), |i| a[i] as i32 as f32);
    }
    for isa in Isa::under_test() {
        (0..32).for_each(|count| dispatch!(isa, |s| check(s, count)));
    }
}

#[test]
fn loads_and_stores_touch_the_right_values() {
    fn check<S: Simd>(s: S) {
        let values: [f32; 20] = core::array::from_fn(|i| (1 << i) as f32);
        assert_eq!(s.sum(s.load(&values)), ((1 << S::LANES) - 1) as f32);
        for length in 0..values.len() {
            let loaded = s.load_partial(&values[..length]);
            assert_lanes(s, loaded, |i| if i < length { values[i] } else { 0.0 });
            let mut stored = [-1.0; 20];
            s.store_partial(s.load(&values), &mut stored[..length]);
            let written = length.min(S::LANES);
            assert_eq!(stored[..written], values[..written]);
            assert!(stored[written..].iter().all(|&value| value == -1.0));
        }
        for offset in 0..4 {
            let mut bytes = std::vec![0; offset];
            bytes.extend(FLOATS.iter().flat_map(|value| value.to_le_bytes()));
            assert_lanes(s, s.load_le(bytes[offset..].as_chunks().0), |i| FLOATS[i]);
        }
        for bytes in Vec::from_iter(0..=u8::MAX).windows(S::LANES) {
            assert_lanes(s, s.load_i8(bytes), |i| f32::from(bytes[i] as i8));
        }
    }
    Isa::under_test().for_each(|isa| dispatch!(isa, |s| check(s)));
}

#[test]
fn software_square_root_is_correctly_rounded() {
    // Two binades hold every significand with both parities of the exponent.
    let dense = 1_f32.to_bits()..=4_f32.to_bits();
    let inputs = dense.chain((0..=u32::MAX).step_by(4099)).chain(0..1000).map(f32::from_bits);
    for x in inputs.chain(FLOATS) {
        let (got, want) = (software_sqrt(x), x.sqrt());
        assert!(got.to_bits() == want.to_bits() || got.is_nan() && want.is_nan(), "{x}: {got}");
    }
}

#[test]
fn a_view_never_reaches_outside_its_slice() {
    let data: [f32; 11] = core::array::from_fn(|i| i as f32 + 1.0);
    assert!(View::new(&data[..10], [3, 3], [4, 1]).is_none());
    assert!(View::new(&data, [3, 1], [usize::MAX / 2 + 1, 1]).is_none());
    assert!(View::new(&data, [2, 2], [usize::MAX, 1]).is_none());
    assert!(View::new(&[], [5, 0], [usize::MAX, 1]).unwrap().row(4).is_empty());
    assert!(View::new(&data, [3, 3], [1, 4]).unwrap().row(0).is_empty());

    let view = View::new(&data, [3, 3], [4, 1]).unwrap();
    assert_eq!([view.get(2, 2), view.get(3, 0), view.get(0, 3)], [11.0, 0.0, 0.0]);
    assert_eq!(view.part([1, 1], [2, 2]).unwrap().row(1), [10.0, 11.0]);
    assert!(view.part([3, 3], [0, 0]).unwrap().row(0).is_empty());
    assert!(view.row(3).is_empty());
    for (corner, shape) in [([1, 1], [3, 1]), ([1, 1], [1, 3]), ([usize::MAX, 0], [2, 1])] {
        assert!(view.part(corner, shape).is_none());
    }
}

#[test]
fn instruction_sets_are_named_and_ordered() {
    for name in ["avx512", "avx2", "neon", "portable", "scalar"] {
        let set: InstructionSet = name.parse().unwrap();
        assert_eq!(set.to_string(), name);
        assert_eq!(set.is_available(), InstructionSet::available().any(|other| other == set));
    }
    assert!("sse".parse::<InstructionSet>().unwrap_err().to_string().contains("avx2"));
    assert_eq!(InstructionSet::available().next(), Some(InstructionSet::best()));
    assert_eq!(InstructionSet::available().last(), Some(InstructionSet::Scalar));
}
