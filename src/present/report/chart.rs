//! Charts: plots as inline SVG, and bars as table rows, whose names can wrap.

use super::html::{Html, drawing, element, scaled, text};
use crate::base::error::{Result, bail};
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;
use plotters::prelude::*;

const SIZE: (u32, u32) = (460, 290);

/// The colours of the style sheet.
#[derive(Clone, Copy)]
pub enum Ink {
    Blue,
    Orange,
    Green,
    Grey,
}

impl Ink {
    fn colour(self) -> RGBColor {
        match self {
            Self::Blue => RGBColor(0x25, 0x63, 0xa8),
            Self::Orange => RGBColor(0xd9, 0x73, 0x0d),
            Self::Green => RGBColor(0x2e, 0x8b, 0x6a),
            Self::Grey => RGBColor(0x8a, 0x94, 0xa0),
        }
    }

    fn span(self) -> &'static str {
        match self {
            Self::Blue => "span class=blue",
            Self::Orange => "span class=orange",
            Self::Green => "span class=green",
            Self::Grey => "span class=grey",
        }
    }

    /// A name behind a patch of this colour.
    pub fn key(self, name: &str) -> Html {
        element(self.span(), text(name))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    Line,
    Dashes,
    Dots,
    SmallDots,
    /// A circle around each point, which shows in grey print too.
    Ring,
    /// A stroke between each two points.
    Strokes,
}

pub struct Series {
    name: String,
    mark: Mark,
    ink: Ink,
    points: Vec<(f64, f64)>,
}

impl Series {
    pub fn new(
        name: &str,
        mark: Mark,
        ink: Ink,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        Self { name: name.into(), mark, ink, points: points.into_iter().collect() }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    /// A share, shown from 0 as a percentage.
    Share,
    /// A whole number.
    Count,
    /// A number that is shown from 0.
    Size,
    Number,
}

/// An axis's title and unit.
pub type Axis = (&'static str, Unit);

/// The series, on axes that fit them, under a legend if there are several.
pub fn plot(across: Axis, up: Axis, mut series: Vec<Series>) -> Result<Html> {
    series.retain(|one| !one.points.is_empty());
    let mut svg = String::new();
    if let Err(error) = draw(&mut svg, across, up, &series) {
        bail!(Numeric, "cannot draw a chart: {error}");
    }
    let keys = series.iter().filter(|_| series.len() > 1).map(|one| one.ink.key(&one.name));
    Ok(element("div class=legend", keys.collect()) + drawing(svg))
}

fn draw(
    svg: &mut String,
    across: Axis,
    up: Axis,
    series: &[Series],
) -> std::result::Result<(), DrawingAreaErrorKind<std::io::Error>> {
    let points = || series.iter().flat_map(|one| &one.points);
    let xs = extent(points().map(|point| point.0), across.1);
    let ys = extent(points().map(|point| point.1), up.1);
    let area = SVGBackend::with_string(svg, SIZE).into_drawing_area();
    let mut chart = ChartBuilder::on(&area)
        .margin_top(10)
        .margin_right(20)
        .x_label_area_size(44)
        .y_label_area_size(72)
        .build_cartesian_2d(xs.clone(), ys.clone())?;
    let font = ("sans-serif", 16).into_font().color(&RGBColor(0x5a, 0x65, 0x72));
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(RGBColor(0xe8, 0xec, 0xf0))
        .axis_style(Ink::Grey.colour())
        .label_style(font.clone())
        .axis_desc_style(font)
        .x_labels(7)
        .y_labels(7)
        .x_label_formatter(&|&value| tick(value, &xs, across.1))
        .y_label_formatter(&|&value| tick(value, &ys, up.1))
        .x_desc(across.0)
        .y_desc(up.0)
        .draw()?;
    for Series { mark, ink, points, .. } in series {
        let (colour, each) = (ink.colour(), points.iter().copied());
        match mark {
            Mark::Line if points.len() > 1 => {
                chart.draw_series(LineSeries::new(each, colour.stroke_width(2)))
            }
            Mark::Dashes => {
                chart.draw_series(DashedLineSeries::new(each, 6, 4, colour.stroke_width(2)))
            }
            Mark::Line | Mark::Dots | Mark::SmallDots => {
                let radius = if *mark == Mark::SmallDots { 2 } else { 4 };
                chart.draw_series(each.map(|point| Circle::new(point, radius, colour.filled())))
            }
            Mark::Ring => {
                chart.draw_series(each.map(|point| Circle::new(point, 7, colour.stroke_width(3))))
            }
            Mark::Strokes => {
                let style = colour.mix(0.45).stroke_width(2);
                chart.draw_series(points.chunks(2).map(|ends| PathElement::new(ends, style)))
            }
        }?;
    }
    area.present()
}

/// A finite range that holds the values, and is never empty.
fn extent(values: impl Iterator<Item = f64>, unit: Unit) -> Range<f64> {
    let widen = |(low, high): (f64, f64), value: f64| (low.min(value), high.max(value));
    let (low, high) = values.filter(|value| value.abs() < 1e300).fold((f64::MAX, f64::MIN), widen);
    match unit {
        _ if low > high => 0.0..1.0,
        Unit::Share => 0.0..(1.05 * high).clamp(0.001, 1.0),
        Unit::Size => 0.0..(1.05 * high).max(1e-12),
        Unit::Count => low..high.max(low + 1.0),
        Unit::Number => {
            let margin = (0.04 * (high - low)).max(1e-6 * high.abs()).max(1e-12);
            low - margin..high + margin
        }
    }
}

/// As many decimals as tell the ticks of `range` apart.
fn tick(value: f64, range: &Range<f64>, unit: Unit) -> String {
    let scale = if unit == Unit::Share { 100.0 } else { 1.0 };
    let (value, span) = (scale * value, scale * (range.end - range.start));
    let decimals = (-(span / 3.5).log10().floor()).max(0.0) as usize;
    match unit {
        Unit::Share => format!("{value:.decimals$} %"),
        Unit::Count if value.fract() != 0.0 => String::new(),
        Unit::Count => format!("{value}"),
        _ if decimals > 4 || value.abs() >= 1e6 => format!("{value:.1e}"),
        Unit::Size | Unit::Number => format!("{value:.decimals$}"),
    }
}

/// A name, the coloured parts of its bar, and the total in words.
pub type Bar = (String, Vec<(Ink, f64)>, String);

/// Bars to one scale.
pub fn bars(bars: Vec<Bar>) -> Html {
    let total = |bar: &Bar| bar.1.iter().map(|part| part.1).sum::<f64>();
    let longest = bars.iter().map(total).fold(f64::MIN_POSITIVE, f64::max);
    let row = |(name, parts, words): Bar| {
        let part = |(ink, size): (Ink, f64)| scaled(ink.span(), size / longest, Html::default());
        let bar = element("div class=bar", parts.into_iter().map(part).collect());
        element("tr", element("th", text(name)) + element("td", bar) + element("td", text(words)))
    };
    element("table class=bars", bars.into_iter().map(row).collect())
}
