//! A C file as a list of definitions, of which only those in use are written.
//!
//! `$_` stands for the model's prefix, and `$$_` for the same in capitals.

use super::text::{float, wrapped};
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec;
use alloc::vec::Vec;
use core::fmt::Display;

/// Blank lines separate their definitions, and each comes after those that it uses.
const ROUTINES: [&str; 7] = [
    include_str!("routines/math.c"),
    include_str!("routines/columns.c"),
    include_str!("routines/images.c"),
    include_str!("routines/layers.c"),
    include_str!("routines/noise.c"),
    include_str!("routines/integers.c"),
    include_str!("routines/signals.c"),
];

/// Bytes of Thumb-2 code for ten of a function's names, numbers and operators, and bytes of stack
/// for a call. `.ci/c_export.py` holds both to what gcc makes at `-Os`.
const CODE_FOR_TEN_TOKENS: usize = 17;
const FRAME_BYTES: usize = 56;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Section {
    Routines,
    Constants,
    Functions,
    Interface,
}

impl Section {
    fn title(self) -> &'static str {
        match self {
            Self::Routines => "Routines",
            Self::Constants => "The model's constants",
            Self::Functions => "The model",
            Self::Interface => "What to call",
        }
    }
}

struct CDefinition {
    section: Section,
    text: String,
    constant_bytes: usize,
    /// The size of its local arrays.
    stack_bytes: usize,
}

/// What a function takes on a 32-bit device, with all that it calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Footprint {
    pub constants: usize,
    pub code: usize,
    pub stack: usize,
}

#[derive(Default)]
pub(super) struct CSource {
    definitions: Vec<CDefinition>,
    by_name: BTreeMap<String, usize>,
}

impl CSource {
    /// `value` is the C type of a network's values.
    pub(super) fn new(value: &str) -> Self {
        let mut source = Self::default();
        source.routine(format!("typedef {value} $_value;"));
        ROUTINES.iter().flat_map(|file| file.split("\n\n")).for_each(|text| source.routine(text));
        source
    }

    pub(super) fn routine(&mut self, text: impl Into<String>) {
        self.add(Section::Routines, text.into(), 0, 0);
    }

    /// A function whose local arrays take `stack_bytes`.
    pub(super) fn function(&mut self, text: String, stack_bytes: usize) {
        self.add(Section::Functions, text, 0, stack_bytes);
    }

    /// The same, for the user to call.
    pub(super) fn public(&mut self, text: String, stack_bytes: usize) {
        self.add(Section::Interface, text, 0, stack_bytes);
    }

    /// Defines an array whose items take `item_bytes` each, and returns its name. For an empty one
    /// that is a null pointer.
    pub(super) fn array(
        &mut self,
        (kind, item_bytes): (&str, usize),
        name: &str,
        items: impl IntoIterator<Item = impl Display>,
    ) -> String {
        let items: Vec<_> = items.into_iter().map(|item| format!("{item},")).collect();
        if items.is_empty() {
            return "NULL".into();
        }
        let (len, lines) = (items.len(), wrapped("    ", &items));
        let text = format!("static const {kind} $_{name}[{len}] = {{\n{lines}\n}};");
        self.add_named(name, Section::Constants, text, len * item_bytes, 0);
        format!("$_{name}")
    }

    pub(super) fn floats(&mut self, name: &str, values: impl IntoIterator<Item = f32>) -> String {
        self.array(("float", 4), name, values.into_iter().map(float))
    }

    /// Defines a structure whose fields take four bytes each, and returns its address.
    pub(super) fn structure(&mut self, kind: &str, name: &str, fields: &str) -> String {
        let text = format!(
            "static const $_{kind} $_{name} = {{\n{}\n}};",
            wrapped("    ", fields.split(' '))
        );
        self.add_named(name, Section::Constants, text, 4 * fields.split(',').count(), 0);
        format!("&$_{name}")
    }

    /// A function's name stands before its first bracket, and a type's comes last.
    fn add(&mut self, section: Section, text: String, constant_bytes: usize, stack_bytes: usize) {
        let code = without_comment(&text);
        let head =
            if code.starts_with("typedef") { code } else { code.split('(').next().unwrap_or(code) };
        let name = names(head).last().unwrap_or_default().to_string();
        self.add_named(&name, section, text, constant_bytes, stack_bytes);
    }

    fn add_named(
        &mut self,
        name: &str,
        section: Section,
        text: String,
        constant_bytes: usize,
        stack_bytes: usize,
    ) {
        self.by_name.entry(name.into()).or_insert_with(|| {
            self.definitions.push(CDefinition { section, text, constant_bytes, stack_bytes });
            self.definitions.len() - 1
        });
    }

    /// The definitions that the one at `index` names.
    fn uses(&self, index: usize) -> impl Iterator<Item = usize> {
        let names = names(without_comment(&self.definitions[index].text));
        names.filter_map(|name| self.by_name.get(name).copied()).filter(move |&used| used != index)
    }

    /// Marks the definition at `index` and all that it needs, each with its deepest stack.
    fn visit(&self, index: usize, stacks: &mut [Option<usize>]) -> usize {
        if let Some(known) = stacks[index] {
            return known;
        }
        let below = self.uses(index).map(|used| self.visit(used, stacks)).max().unwrap_or(0);
        let own = &self.definitions[index];
        let frame = if own.is_function() { FRAME_BYTES + own.stack_bytes } else { 0 };
        *stacks[index].insert(frame + below)
    }

    pub(super) fn footprint(&self, function: &str) -> Footprint {
        let mut stacks = vec![None; self.definitions.len()];
        let stack = self.by_name.get(function).map_or(0, |&index| self.visit(index, &mut stacks));
        let used = || self.definitions.iter().zip(&stacks).filter(|(_, stack)| stack.is_some());
        let tokens: usize = used().map(|(definition, _)| definition.tokens()).sum();
        let constants = used().map(|(definition, _)| definition.constant_bytes).sum();
        Footprint { constants, code: tokens * CODE_FOR_TEN_TOKENS / 10, stack }
    }

    /// The interface and all that it needs, each definition after those that it uses.
    pub(super) fn text(&self) -> String {
        let mut stacks = vec![None; self.definitions.len()];
        let (mut text, mut is_written) = (String::new(), vec![false; stacks.len()]);
        let in_section = |section| {
            (0..self.definitions.len())
                .filter(move |&index| self.definitions[index].section == section)
        };
        for index in in_section(Section::Interface) {
            self.visit(index, &mut stacks);
        }
        for section in
            [Section::Routines, Section::Constants, Section::Functions, Section::Interface]
        {
            text.extend(["/* ---- ", section.title(), " ---- */\n\n"]);
            for index in in_section(section).filter(|&index| stacks[index].is_some()) {
                self.write(index, &mut is_written, &mut text);
            }
        }
        text
    }

    fn write(&self, index: usize, is_written: &mut [bool], text: &mut String) {
        if !core::mem::replace(&mut is_written[index], true) {
            self.uses(index).for_each(|used| self.write(used, is_written, text));
            text.extend([self.definitions[index].text.trim_end(), "\n\n"]);
        }
    }
}

impl CDefinition {
    fn is_function(&self) -> bool {
        self.section != Section::Constants && !without_comment(&self.text).starts_with("typedef")
    }

    /// The names, numbers and operators in a function's body.
    fn tokens(&self) -> usize {
        let body = without_comment(&self.text).split_once('{').filter(|_| self.is_function());
        let words = body.unwrap_or_default().1.split(|letter| " \n(){}[],;".contains(letter));
        words.filter(|word| !word.is_empty()).count()
    }
}

fn without_comment(text: &str) -> &str {
    text.split_once("*/\n").map_or(text, |(_, code)| code)
}

/// What follows each `$_`.
fn names(code: &str) -> impl Iterator<Item = &str> {
    let is_outside = |letter: char| !letter.is_ascii_alphanumeric() && letter != '_';
    code.split("$_").skip(1).filter_map(move |rest| rest.split(is_outside).next())
}

/// A function's body, a line at a time.
#[derive(Default)]
pub(super) struct FunctionBody {
    text: String,
    depth: usize,
    /// The size of the arrays that were declared.
    pub stack_bytes: usize,
}

impl FunctionBody {
    /// Indents by the braces that lines start and end with.
    pub(super) fn push(&mut self, lines: impl AsRef<str>) -> &mut Self {
        for line in lines.as_ref().lines().map(str::trim).filter(|line| !line.is_empty()) {
            self.depth -= usize::from(line.starts_with('}'));
            self.text.extend(core::iter::repeat_n("    ", self.depth + 1).chain([line, "\n"]));
            self.depth += usize::from(line.ends_with('{'));
        }
        self
    }

    /// Declares an array, unless it would be empty.
    pub(super) fn declare(
        &mut self,
        (kind, item_bytes): (&str, usize),
        name: &str,
        len: usize,
    ) -> &mut Self {
        self.stack_bytes += item_bytes * len;
        if len == 0 { self } else { self.push(format!("{kind} {name}[{len}];")) }
    }

    /// The whole function, under its comment and signature.
    pub(super) fn under(&self, head: &str) -> String {
        format!("{head} {{\n{}}}", self.text)
    }
}

pub(super) const FLOAT: (&str, usize) = ("float", 4);

/// The address `offset` items into an array.
pub(super) fn place(array: &str, offset: usize) -> String {
    if offset == 0 { array.into() } else { format!("{array} + {offset}") }
}
