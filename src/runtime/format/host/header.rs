//! The JSON header, which other programs read: writing it, and checking it against the plan.

use crate::base::bytes::ByteReader;
use crate::runtime::certificate::JsonText;
use crate::runtime::format::ModelView;
use crate::runtime::format::envelope::plan_start;
use crate::runtime::format::table::{Location, RECORD_LEN};
use crate::runtime::graph::{Node, Shape, Weights};
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use alloc::{format, vec};

/// What a header may never leave out of a certificate.
const ESSENTIAL: &[&str] = &[
    "claim",
    "bound",
    "delta",
    "method",
    "predictor",
    "rows",
    "grouped",
    "class",
    "per_class",
    "subgroup",
    "per_subgroup",
    "threshold",
    "companion",
    "trained_elsewhere",
];

impl<'a> ModelView<'a> {
    /// Whether all that the header says is what the plan says. It may say less, since releases
    /// add members to the certificate.
    pub(crate) fn header_agrees(&self) -> bool {
        self.checked_metadata().is_some()
    }

    /// The header up to its list of tensors, if all of it agrees with the plan.
    pub(super) fn checked_metadata(&self) -> Option<&'a str> {
        let (file, parts) = (self.as_bytes(), &self.parts);
        let start = plan_start(file).ok()?;
        let header = core::str::from_utf8(&file[8..start]).ok()?.trim_end_matches(' ');
        let (plan_len, nodes) = (file.len() - start - parts.tensors.len(), self.nodes());
        let tables = [parts.posterior, parts.prior];
        let list = tensor_list(plan_len, &nodes.collect::<Vec<_>>(), tables, parts.tensors)?;
        let stored = header.strip_suffix(&list)?;
        let bare = metadata(self.format_version(), None);
        let rest = stored.strip_prefix(bare.trim_end_matches('}'))?;
        let agrees = match self.certificate_json() {
            Some(own) => strip_value(rest.strip_prefix(r#","certificate":""#)?, &own)? == r#""}"#,
            None => rest == "}",
        };
        agrees.then_some(stored)
    }
}

/// The header up to its list of tensors.
pub(super) fn metadata(version: u32, certificate: Option<&str>) -> String {
    let certificate = certificate.map(|json| format!(r#","certificate":{}"#, JsonText(json)));
    format!(r#"{{"__metadata__":{{"certinet":"{version}"{}}}"#, certificate.unwrap_or_default())
}

/// The rest of the header: the plan, and then each tensor that the tables point to.
pub(super) fn tensor_list(
    plan_len: usize,
    nodes: &[Node],
    tables: [&[u8]; 2],
    data: &[u8],
) -> Option<String> {
    let entry = |name: &str, dtype: &str, shape: &[usize], start: usize, len: usize| {
        let offsets = [start, start + len];
        format!(r#","{name}":{{"dtype":"{dtype}","shape":{shape:?},"data_offsets":{offsets:?}}}"#)
    };
    let (mut list, mut floats_end) = (entry("certinet.plan", "U8", &[plan_len], 0, plan_len), 0);
    for (prefix, table) in ["", "prior."].into_iter().zip(tables) {
        let records = nodes.iter().zip(table.chunks(RECORD_LEN));
        let layers = records.filter_map(|(node, record)| Some((named_shapes(node)?, record)));
        for (number, (tensors, record)) in layers.enumerate() {
            let record = &mut ByteReader::new(record);
            for (name, shape) in tensors {
                let Location { step, offset, len } = Location::read(record).ok()?;
                let is_shared = len == 1 && !name.ends_with("mean");
                let shape = if is_shared { vec![1] } else { shape };
                let name = format!("{prefix}layers.{number}.{name}");
                if let Some(step) = step {
                    // A tensor's step lies where its floats would.
                    data.get(floats_end..)?.starts_with(&step.to_le_bytes()).then_some(())?;
                    list += &entry(&name, "I8", &shape, plan_len + offset, len);
                    list += &entry(&(name + ".step"), "F32", &[1], plan_len + floats_end, 4);
                    floats_end += 4;
                } else if len > 0 {
                    list += &entry(&name, "F32", &shape, plan_len + offset, 4 * len);
                    floats_end = offset + 4 * len;
                }
            }
        }
    }
    Some(list + "}")
}

/// The names and shapes of a node's four tensors.
fn named_shapes(node: &Node) -> Option<[(String, Vec<usize>); 4]> {
    let own = node.parameters()?;
    let (units, Shape { height, width, channels }) = (own.units, own.patch);
    let weights = match node.op.window() {
        Some(_) => vec![units, height, width, channels],
        None => vec![units, own.fan_in()],
    };
    let spread = if own.family == Weights::Laplace { "scale" } else { "std" };
    Some([
        ("weight.mean".into(), weights.clone()),
        (format!("weight.{spread}"), weights),
        ("bias.mean".into(), vec![units]),
        (format!("bias.{spread}"), vec![units]),
    ])
}

/// Takes the JSON value `own`, less any inessential members, off the front of `stored`, where it is
/// escaped. Only `own` is taken apart, so no spelling in a file can mislead the comparison.
fn strip_value<'s>(stored: &'s str, own: &str) -> Option<&'s str> {
    let escaped = |text: &str| {
        let quoted = JsonText(text).to_string();
        quoted[1..quoted.len() - 1].to_string()
    };
    if !own.starts_with(['{', '[']) {
        return stored.strip_prefix(&escaped(own));
    }
    let (inside, close) = own[1..].split_at(own.len() - 2);
    let (mut stored, mut comma) = (stored.strip_prefix(&own[..1])?, "");
    for item in items(inside) {
        // Our names have no colon.
        let name_len = if close == "}" { item.find(':')? + 1 } else { 0 };
        let (name, value) = item.split_at(name_len);
        match stored.strip_prefix(&escaped(&format!("{comma}{name}"))) {
            Some(rest) => (stored, comma) = (strip_value(rest, value)?, ","),
            None if name.is_empty() || ESSENTIAL.contains(&name.trim_matches(['"', ':'])) => {
                return None;
            }
            None => {}
        }
    }
    stored.strip_prefix(close)
}

/// What lies between the commas of one object or array.
fn items(inside: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut is_quoted, mut is_escaped) = (0, false, false);
    inside.split_terminator(move |character| {
        match character {
            _ if core::mem::take(&mut is_escaped) => {}
            '\\' => is_escaped = true,
            '"' => is_quoted = !is_quoted,
            '{' | '[' if !is_quoted => depth += 1,
            '}' | ']' if !is_quoted => depth -= 1,
            _ => {}
        }
        character == ',' && depth == 0 && !is_quoted
    })
}
