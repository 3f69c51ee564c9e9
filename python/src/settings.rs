//! Keywords, which arrive as the text that their flags would have.

use crate::errors::{Result, SettingsError};
use crate::words::keyword;
use certinet::{Compute, InstructionSet, Model, Predictor};
use pyo3::prelude::*;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::num::NonZero;
use std::str::FromStr;

/// The keywords that were given, each with one text or a list of them.
#[derive(FromPyObject)]
pub struct Settings(BTreeMap<String, Vec<String>>);

impl Settings {
    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// Removes a setting that has one value.
    pub fn take<T: FromStr<Err: Display>>(&mut self, name: &str) -> Result<Option<T>> {
        self.0.remove(name).map(|texts| parse(name, &texts.join(","))).transpose()
    }

    /// Removes a setting that is a list.
    pub fn take_list<T: FromStr<Err: Display>>(&mut self, name: &str) -> Result<Option<Vec<T>>> {
        let parsed = |texts: Vec<String>| texts.iter().map(|text| parse(name, text)).collect();
        self.0.remove(name).map(parsed).transpose()
    }

    /// The settings that nothing has taken.
    pub fn rest(self) -> impl Iterator<Item = (String, String)> {
        self.0.into_iter().map(|(name, texts)| (name, texts.join(",")))
    }

    pub fn instruction_set(&mut self) -> Result<InstructionSet> {
        const VARIABLE: &str = "CERTINET_INSTRUCTION_SET";
        match (self.take("instruction_set")?, std::env::var(VARIABLE)) {
            (Some(given), _) => Ok(given),
            (None, Ok(name)) if !name.is_empty() => parse(VARIABLE, &name),
            (None, _) => Ok(InstructionSet::best()),
        }
    }

    /// Threads of its own, since rayon's global pool does not survive a `fork`.
    pub fn compute(&mut self) -> Result<Compute> {
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
        Ok(Compute::new(self.instruction_set()?, self.take("threads")?.unwrap_or_else(cores))?)
    }

    pub fn predictor(&mut self, model: &Model) -> Result<Predictor> {
        Ok(model.choose_predictor(self.take("predictor")?, self.take("draws")?)?)
    }
}

fn parse<T: FromStr<Err: Display>>(name: &str, text: &str) -> Result<T> {
    let invalid =
        |why| SettingsError::new_err(format!("{} cannot be {text:?}: {why}", keyword(name)));
    Ok(text.parse().map_err(invalid)?)
}

/// Calls each named method of a builder, if the setting of that name was given. Those under `texts`
/// take any text, and those under `lists` a list of it.
macro_rules! configured {
    (
        $builder:expr, $settings:ident
        $(, parsed[$($parsed:ident),+])? $(, texts[$($text:ident),+])? $(, lists[$($list:ident),+])?
    ) => {{
        let mut builder = $builder;
        $($(if let Some(value) = $settings.take(stringify!($parsed))? {
            builder = builder.$parsed(value);
        })+)?
        $($(if let Some(text) = $settings.take::<String>(stringify!($text))? {
            builder = builder.$text(text);
        })+)?
        $($(if let Some(texts) = $settings.take_list::<String>(stringify!($list))? {
            builder = builder.$list(texts);
        })+)?
        builder
    }};
}
pub(crate) use configured;
