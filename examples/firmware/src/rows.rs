//! Stands in for sensors: reads the host's file `rows.bin`, which `rows.py` writes and describes.

use certinet::{Field, Row};
use cortex_m_semihosting::{nr, syscall};

const MOST_BYTES: usize = 28 * 28;
const MOST_FIELDS: usize = 24;

/// What comes before the first row.
pub struct Start {
    pub entropy: [u8; 32],
    pub uses_mean: bool,
}

pub struct Rows {
    handle: usize,
}

impl Rows {
    pub fn open() -> Option<(Self, Start)> {
        let name = c"rows.bin";
        // SAFETY: the name ends in a zero, and has this length without it.
        let handle =
            unsafe { syscall!(OPEN, name.as_ptr(), nr::open::R_BINARY, name.count_bytes()) };
        let mut rows = (handle != usize::MAX).then_some(Self { handle })?;
        let mut start = [0; 33];
        rows.fill(&mut start)?;
        let [entropy @ .., uses_mean] = start;
        Some((rows, Start { entropy, uses_mean: uses_mean != 0 }))
    }

    pub fn for_each(&mut self, mut visit: impl FnMut(Row)) -> Result<(), &'static str> {
        let (mut head, mut buffer) = ([0; 3], [0; MOST_BYTES]);
        while self.fill(&mut head).is_some() {
            let [kind, len @ ..] = head;
            let bytes = buffer.get_mut(..u16::from_le_bytes(len).into());
            let bytes = bytes.ok_or("a row is longer than MOST_BYTES")?;
            self.fill(bytes).ok_or("rows.bin is cut short")?;
            let mut fields = [Field::Missing; MOST_FIELDS];
            visit(match kind {
                b'B' => Row::Bytes(bytes),
                _ => Row::Fields(
                    parse(bytes, &mut fields)
                        .ok_or("a row is longer than MOST_FIELDS, or damaged")?,
                ),
            });
        }
        Ok(())
    }

    fn fill(&mut self, bytes: &mut [u8]) -> Option<()> {
        // SAFETY: the host writes at most this many bytes there.
        let unread = unsafe { syscall!(READ, self.handle, bytes.as_mut_ptr(), bytes.len()) };
        (unread == 0).then_some(())
    }
}

fn parse<'f, 'b>(mut bytes: &'b [u8], fields: &'f mut [Field<'b>]) -> Option<&'f [Field<'b>]> {
    let mut count = 0;
    while let [kind, len, rest @ ..] = bytes {
        let value;
        (value, bytes) = rest.split_at_checked(usize::from(*len))?;
        *fields.get_mut(count)? = match kind {
            b'N' => Field::Number(f64::from_le_bytes(value.try_into().ok()?)),
            b'T' => Field::Text(core::str::from_utf8(value).ok()?),
            _ => Field::Missing,
        };
        count += 1;
    }
    fields.get(..count)
}
