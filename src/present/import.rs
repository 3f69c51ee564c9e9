//! Describes an imported network.

use super::Description;
use crate::base::error::Result;
use crate::base::message::{Setting, message};
use crate::import::Imported;

impl Description {
    /// The model that an ONNX file became, and what is still to do.
    pub fn of_import(imported: &Imported) -> Result<Self> {
        let mut description = Self::of_model(&imported.model)?.warn(&imported.warnings);
        if !imported.scales_rows {
            description.page_mut().line(message!(
                "The network gets values as they are in the data. If it was trained on scaled \
                 ones, such as pixels over 255, import it with {}, {} and {}.",
                Setting("divisor"),
                Setting("mean"),
                Setting("std")
            ));
        }
        Ok(description.member("producer", imported.producer.as_str()))
    }
}
