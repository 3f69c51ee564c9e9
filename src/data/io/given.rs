//! Targets, groups and subgroups that come in memory, beside the rows.

use super::rows::Labels;
use crate::base::error::Result;
use crate::data::Dataset;
use crate::data::cell::Interner;
use crate::runtime::preprocess::Field;
use std::string::String;
use std::vec::Vec;

/// Each has one text for each row.
#[derive(Clone, Debug, Default)]
pub(super) struct GivenValues {
    pub labels: Option<Vec<String>>,
    pub groups: Option<Vec<String>>,
    pub subgroups: Option<Vec<String>>,
}

impl GivenValues {
    pub(super) fn attach(&self, mut dataset: Dataset) -> Result<Dataset> {
        if let Some(labels) = &self.labels {
            let (mut texts, conventions) = (Interner::default(), &dataset.layout.conventions);
            let cells =
                labels.iter().map(|it| texts.target(Field::Text(it), conventions)).collect();
            dataset = Labels { name: "the list".into(), cells, texts }.attach(dataset)?;
        }
        if let Some(groups) = &self.groups {
            dataset = dataset.with_groups(groups)?;
            dataset.origin.hints.group = Some("groups".into());
        }
        if let Some(subgroups) = &self.subgroups {
            dataset = dataset.with_subgroups(subgroups)?;
            dataset.origin.hints.subgroups = Some("subgroups".into());
        }
        Ok(dataset)
    }
}
