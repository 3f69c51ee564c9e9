//! Histograms of oriented gradients, as [`preprocess`](crate::runtime::preprocess) has them, on
//! integers. Shares and angles are in 256ths.

/// Two squared gradients of pixels up to this size fit 31 bits.
const BRIGHTEST: i32 = 4095;
/// The Euclidean length of the features: 8.
const LENGTH: i32 = 8 * super::channel::ONE;
/// The sum of so many roots fits 32 bits.
pub(super) const MOST_FEATURES: usize = 1 << 16;
/// A pixel's place on a side of this length fits 32 bits, in 256ths of any cell.
pub(super) const LONGEST_SIDE: usize = 2048;

/// Fills `out` from the z-scores of an image's `pixels`. `sums` is scratch, as long as `out`.
pub(super) fn apply(
    [height, width, channels]: [usize; 3],
    [down, across, _]: [usize; 3],
    pixels: &[i16],
    sums: &mut [u32],
    out: &mut [i16],
) {
    let ([height, width], channels) = ([height.max(1), width.max(1)], channels.max(1));
    sums.fill(0);
    for at in 0..pixels.len() {
        let (y, x, channel) = (at / channels / width, at / channels % width, at % channels);
        let (mut dx, mut dy) = (0, 0);
        for (line, column) in (0..9).map(|near| (near / 3, near % 3)) {
            let (y, x) = ((y + line).wrapping_sub(1), (x + column).wrapping_sub(1));
            let pixel =
                (y < height && x < width).then(|| pixels.get((y * width + x) * channels + channel));
            let pixel =
                pixel.flatten().map_or(0, |&pixel| i32::from(pixel).clamp(-BRIGHTEST, BRIGHTEST));
            // Sobel's weights.
            dx += (pixel * (column as i32 - 1)) << (line % 2);
            dy += (pixel * (line as i32 - 1)) << (column % 2);
        }
        if (dx, dy) == (0, 0) {
            continue;
        }
        let (size, angle) = (root((dx * dx + dy * dy) as u32), eighths(dx, dy));
        let [row, column] =
            [(2 * y + 1) * down * 128 / height + 128, (2 * x + 1) * across * 128 / width + 128];
        for corner in 0..8 {
            let side = |place: usize, bit: usize| match corner >> bit & 1 {
                0 => (place / 256, (place % 256) as u32),
                _ => ((place / 256).wrapping_sub(1), 256 - (place % 256) as u32),
            };
            let [(v, a), (u, b), (direction, c)] =
                [side(row, 0), side(column, 1), side(angle as usize + 256, 2)];
            let cell =
                (v < down && u < across).then(|| ((v * across + u) * channels + channel) * 8);
            if let Some(sum) = cell.and_then(|cell| sums.get_mut(cell + direction % 8)) {
                *sum = sum.saturating_add((size * (a * b * c / 256)) >> 12);
            }
        }
    }
    normalise(sums, out);
}

/// Takes the roots, centres them and scales them to [`LENGTH`].
fn normalise(sums: &mut [u32], out: &mut [i16]) {
    sums.iter_mut().for_each(|sum| *sum = root(*sum));
    let mean = sums.iter().sum::<u32>() / (sums.len() as u32).max(1);
    let mut squares: u64 = sums.iter().map(|sum| u64::from(sum.abs_diff(mean).pow(2))).sum();
    let mut doublings = 0;
    while squares > u32::MAX.into() {
        (squares, doublings) = (squares / 4, doublings + 1);
    }
    let norm = (root(squares as u32) << doublings).max(1);
    for (out, &sum) in out.iter_mut().zip(&*sums) {
        let size = (sum.abs_diff(mean) * LENGTH as u32 / norm).min(i16::MAX as u32) as i16;
        *out = if sum < mean { -size } else { size };
    }
}

/// The square root, rounded down. That of `core` has a table, which a device would rather not hold.
fn root(value: u32) -> u32 {
    (0..16).rev().fold(0, |root, bit| {
        let larger = root | 1 << bit;
        if larger * larger <= value { larger } else { root }
    })
}

/// The angle of `(x, y)` in 256ths of an eighth of a turn, by a parabola in each eighth.
fn eighths(x: i32, y: i32) -> u32 {
    let (across, up) = (x.unsigned_abs(), y.unsigned_abs());
    let ratio = across.min(up) * 256 / across.max(up).max(1);
    let angle = ratio + ((ratio * (256 - ratio) * 89) >> 16);
    let angle = if up > across { 512 - angle } else { angle };
    let angle = if x < 0 { 1024 - angle } else { angle };
    if y < 0 { 2048 - angle } else { angle }
}
