//! Files that an earlier or a later release might write.

use super::tensors::Tensors;
use super::{Contents, file};
use crate::base::bytes::{SectionWriter, Tag};
use crate::base::error::ModelError;
use crate::runtime::format::node::ATTRIBUTES_OFFSET;
use crate::runtime::format::{ModelView, tag};
use alloc::vec::Vec;

const RELEASED: &[u8] = include_bytes!("../../../../tests/released/format-1/per-class.safetensors");

fn contents() -> Contents<'static> {
    ModelView::new(RELEASED).unwrap().contents()
}

fn with_section(tag: Tag) -> Vec<u8> {
    Contents { sections: [(tag, &b"later"[..])].into(), ..contents() }.to_bytes()
}

/// The file with one text of its metadata replaced, and its nodes' section edited.
fn edited([old, new]: [&str; 2], edit_nodes: fn(&mut [u8])) -> Vec<u8> {
    let (contents, mut sections) = (contents(), SectionWriter::default());
    let bytes = contents.to_bytes();
    let view = ModelView::new(&bytes).unwrap();
    for (tag, stored) in view.parts.sections.iter() {
        let mut stored = stored.to_vec();
        if tag == tag::NODES {
            edit_nodes(&mut stored[4..]);
        }
        sections.start(tag).raw(&stored);
    }
    let metadata = view.checked_metadata().unwrap();
    assert!(metadata.contains(old), "{metadata}");
    let tensors = Tensors::of([&contents.posterior, &contents.prior], &contents.nodes);
    let (metadata, plan) = (metadata.replace(old, new), file::plan_of(sections));
    file::assemble(2, &metadata, &plan, &contents.nodes, &tensors)
}

#[test]
fn a_file_without_layers_is_malformed() {
    let (nodes, posterior, prior) = Default::default();
    let empty = Contents { nodes, posterior, prior, ..contents() }.to_bytes();
    assert_eq!(ModelView::new(&empty).unwrap_err(), ModelError::Malformed);
}

#[test]
fn an_unknown_section_is_skipped_and_kept_or_else_refused_as_its_tag_says() {
    let required = with_section(Tag::required(63));
    assert_eq!(ModelView::new(&required).unwrap_err(), ModelError::Unsupported);
    let plain = contents().to_bytes();
    for (tag, is_exported) in [(Tag::skippable(63), true), (Tag::host_only(63), false)] {
        let bytes = with_section(tag);
        let view = ModelView::new(&bytes).unwrap();
        assert!(view.header_agrees());
        assert_eq!(view.digests(), ModelView::new(&plain).unwrap().digests());
        assert_eq!(view.contents().to_bytes(), bytes);
        let export = view.export_bytes();
        assert_eq!(ModelView::new(&export).unwrap().section(tag).is_some(), is_exported);
    }
}

#[test]
fn an_unknown_operation_or_attribute_is_a_later_release() {
    let edits: [fn(&mut [u8]); 2] =
        [|record| record[ATTRIBUTES_OFFSET - 1] = 200, |record| record[ATTRIBUTES_OFFSET + 4] = 2];
    for edit in edits {
        assert_eq!(ModelView::new(&edited([""; 2], edit)).unwrap_err(), ModelError::Unsupported);
    }
}

#[test]
fn a_header_may_lack_a_later_member_but_may_say_nothing_else() {
    let tries = r#",\"tries\":1"#;
    for (replacement, agrees) in [
        ([tries, tries], true),
        ([tries, ""], true),
        ([tries, r#",\"tries\":12"#], false),
        ([tries, r#",\"tries\":1,\"bound\":0.001"#], false),
        ([tries, r#",\"tries\":1,\"coverage\":0.99"#], false),
        ([r#",\"delta\":0.05"#, ""], false),
        ([r#"\"fault\""#, r#"\"worn\""#], false),
        ([r#""certinet":"2""#, r#""certinet":"2","note":"approved""#], false),
    ] {
        let bytes = edited(replacement, |_| {});
        let view = ModelView::new(&bytes).unwrap();
        assert_eq!(view.header_agrees(), agrees, "{replacement:?}");
        assert!(ModelView::new(&view.export_bytes()).unwrap().header_agrees());
    }
}
