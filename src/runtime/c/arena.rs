//! Places a network's values in one array, each where an earlier one is no longer needed.

use super::source::{CSource, place};
use crate::runtime::graph::ops::Rearrange;
use crate::runtime::graph::{Node, Op, Value, Window};
use alloc::format;
use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

pub(super) struct Arena {
    /// Where each hidden node's result starts.
    starts: Vec<usize>,
    pub len: usize,
}

impl Arena {
    pub(super) fn of(nodes: &[Node]) -> Self {
        let mut last_reader = vec![0; nodes.len() + 1];
        for (index, node) in nodes.iter().enumerate() {
            (last_reader[node.input.id], last_reader[node.other.id]) = (index, index);
        }
        let mut arena = Self { starts: Vec::new(), len: 0 };
        // In the order of their places, each with its last reader.
        let mut live: Vec<(Range<usize>, usize)> = Vec::new();
        for (index, Node { output, .. }) in nodes[..nodes.len() - 1].iter().enumerate() {
            live.retain(|&(_, reader)| reader >= index);
            let (mut start, mut slot) = (0, 0);
            while let Some((taken, _)) =
                live.get(slot).filter(|(taken, _)| taken.start < start + output.len())
            {
                (start, slot) = (taken.end, slot + 1);
            }
            live.insert(slot, (start..start + output.len(), last_reader[output.id]));
            arena.starts.push(start);
            arena.len = arena.len.max(start + output.len());
        }
        arena
    }

    /// The array that holds `value`, and where in it.
    fn locate(&self, value: Value) -> (&'static str, usize) {
        match value.id.checked_sub(1).map(|index| self.starts.get(index)) {
            None => ("features", 0),
            Some(Some(&start)) => ("values", start),
            Some(None) => ("outputs", 0),
        }
    }

    pub(super) fn address(&self, value: Value) -> String {
        let (array, start) = self.locate(value);
        place(array, start)
    }

    /// The item of `value` at an index that is spelt in C.
    pub(super) fn item(&self, value: Value, index: &str) -> String {
        match self.locate(value) {
            (array, 0) => format!("{array}[{index}]"),
            (array, start) => format!("{array}[{start} + {index}]"),
        }
    }

    /// Code that runs `step` on each patch of `input`, with the place for that patch's results.
    /// `lowest` is the border for a maximum.
    pub(super) fn on_patches(
        &self,
        source: &mut CSource,
        node: &Node,
        [input, lowest]: [&str; 2],
        step: impl Fn(&str, &str) -> String,
    ) -> String {
        let output = self.address(node.output);
        let Some(window) = node.op.window() else { return step(input, &output) };
        let name = format!("window_{}", node.output.id);
        let window = source.structure("window", &name, &window_fields(node, window));
        let step = step("patch", &format!("{output} + stop * {}", node.output.shape.channels));
        let head = each("stop", node.patches().count());
        let border = if matches!(node.op, Op::MaxPool(_)) { lowest } else { "0" };
        format!("{head} {{\n$_gather({window}, {input}, stop, {border}, patch);\n{step}\n}}")
    }
}

/// The fields of the C type `window`.
fn window_fields(node: &Node, Window { height, width }: Window) -> String {
    let (input, stops) = (node.input.shape, node.output.shape.width);
    let fields = [
        input.height,
        input.width,
        input.channels,
        height.size,
        width.size,
        height.stride,
        width.stride,
        height.padding[0],
        width.padding[0],
        stops,
    ];
    fields.map(|field| format!("{field}")).join(", ")
}

/// The head of a loop over `count` items.
pub(super) fn each(index: &str, count: usize) -> String {
    format!("for (int32_t {index} = 0; {index} < {count}; {index}++)")
}

/// Where in the input the result's value `i` is.
pub(super) fn rearranged(
    Rearrange { shape, start, strides: [down, across, deeper] }: Rearrange,
) -> String {
    let (width, channels) = (shape.width, shape.channels);
    format!(
        "{start} + i / {} * {down} + i / {channels} % {width} * {across} + i % {channels} * {deeper}",
        width * channels
    )
}
