//! The values of a column that each get a claim of their own.

use crate::base::bytes::ByteWriter;
use crate::base::error::{Result, bail};
use crate::base::message::Setting;
use crate::base::warning::{Warning, warning};
use crate::data::{Dataset, group_key, listed};
use crate::runtime::format::ModelView;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::String;
use alloc::vec::Vec;

/// Each divides δ or needs rows of its own, so far fewer are ever of use.
const MOST_SUBGROUPS: usize = 256;

/// It is empty if no subgroups were asked for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct SubgroupList {
    column: String,
    names: Vec<String>,
}

impl SubgroupList {
    /// Those subgroups of `data` that are `present`, in the order of their names.
    pub(super) fn new(data: &Dataset, present: impl Iterator<Item = u32>) -> Result<Self> {
        if data.subgroup_names().is_empty() {
            return Ok(Self::default());
        }
        let present: BTreeSet<u32> = present.collect();
        let name = |&number: &u32| data.subgroup_names()[number as usize].clone();
        let mut names: Vec<String> = present.iter().map(name).collect();
        if !(1..=MOST_SUBGROUPS).contains(&names.len()) {
            bail!(
                Data,
                "{}: {} finds {} values, and takes 1 to {MOST_SUBGROUPS}; name a column such as a \
                 site or an age band",
                data.source(),
                Setting("subgroups"),
                names.len()
            );
        }
        names.sort_unstable();
        Ok(Self { column: data.subgroup_column().unwrap_or_default().into(), names })
    }

    pub(crate) fn of(model: &ModelView) -> Self {
        let column = model.subgroup_column().unwrap_or_default().into();
        Self { column, names: model.subgroups().map(String::from).collect() }
    }

    pub(crate) fn len(&self) -> usize {
        self.names.len()
    }

    pub(super) fn name(&self, position: usize) -> Option<&str> {
        self.names.get(position).map(String::as_str)
    }

    /// Whether both list the same values, however they spell them.
    pub(super) fn matches(&self, other: &Self) -> bool {
        let keys =
            |list: &Self| list.names.iter().map(|name| group_key(name)).collect::<BTreeSet<_>>();
        self.len() == other.len() && keys(self) == keys(other)
    }

    /// Where each row's subgroup stands in the list, or nothing if the list is empty.
    pub(super) fn positions(&self, data: &Dataset, rows: &[u32]) -> Vec<Option<u16>> {
        if self.names.is_empty() {
            return Vec::new();
        }
        let positions = self.position_of_each(data);
        rows.iter().map(|&row| positions[data.subgroup(row as usize)? as usize]).collect()
    }

    fn position_of_each(&self, data: &Dataset) -> Vec<Option<u16>> {
        let known: BTreeMap<_, u16> =
            self.names.iter().map(|name| group_key(name)).zip(0..).collect();
        data.subgroup_names().iter().map(|name| known.get(&group_key(name)).copied()).collect()
    }

    /// A warning if `data` has subgroups that get no claim.
    pub(crate) fn unlisted(&self, data: &Dataset) -> Option<Warning> {
        let all = data.subgroup_names().iter().zip(self.position_of_each(data));
        let names: Vec<_> = all.filter(|(_, at)| at.is_none()).map(|(name, _)| name).collect();
        (!names.is_empty() && !self.names.is_empty()).then(|| {
            warning!(
                UnlistedSubgroup,
                "nothing is claimed of the subgroups {}: the rows that made the list had none of them",
                listed(names)
            )
        })
    }

    /// The model file's section, if there is anything to store.
    pub(super) fn to_bytes(&self) -> Option<Vec<u8>> {
        let mut writer = ByteWriter::default();
        writer.text(&self.column).count(self.len());
        self.names.iter().fold(&mut writer, |writer, name| writer.text(name));
        (!self.names.is_empty()).then(|| writer.finish())
    }
}
