//! What only a host does with preprocessing: it writes it, and asks what a device never needs to.

mod image;
mod outcome;
mod signal;
mod table;

use super::Row;
use super::row::Field;
use alloc::vec::Vec;

macro_rules! row_from_vec {
    ($($variant:ident($value:ty))*) => {$(
        impl<'a> From<&'a Vec<$value>> for Row<'a> {
            fn from(values: &'a Vec<$value>) -> Self {
                Self::$variant(values)
            }
        }
    )*};
}
row_from_vec!(Numbers(f32) Bytes(u8) Fields(Field<'a>));
