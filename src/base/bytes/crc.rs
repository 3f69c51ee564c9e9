//! CRC-64/XZ. It detects accidents, not forgery: verification recomputes what matters.

const POLYNOMIAL: u64 = 0xC96C_5795_D787_0F42;

/// How many bits a look-up takes. A device trades speed at start-up for 2 KB of flash.
const BITS: usize = if cfg!(feature = "alloc") { 8 } else { 4 };
const ENTRIES: usize = 1 << BITS;
/// Table `k` advances its index through `k` further zero bytes. A device keeps the first alone.
const TABLE_COUNT: usize = if cfg!(feature = "alloc") { 8 } else { 1 };

static TABLES: [[u64; ENTRIES]; TABLE_COUNT] = {
    let mut tables = [[0; ENTRIES]; TABLE_COUNT];
    let mut entry = 0;
    while entry < ENTRIES * TABLE_COUNT {
        let (table, index) = (entry / ENTRIES, entry % ENTRIES);
        let (mut state, mut bit) = (index as u64, 0);
        while bit < BITS + 8 * table {
            state = (state >> 1) ^ (POLYNOMIAL * (state & 1));
            bit += 1;
        }
        tables[table][index] = state;
        entry += 1;
    }
    tables
};

/// A running checksum.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Crc64(u64);

impl Crc64 {
    pub(crate) fn new() -> Self {
        Self(!0)
    }

    pub(crate) fn update(&mut self, bytes: &[u8]) -> &mut Self {
        let (words, tail) = if TABLE_COUNT == 8 { bytes.as_chunks() } else { (&[][..], bytes) };
        for &word in words {
            let mixed = (self.0 ^ u64::from_le_bytes(word)).to_be_bytes();
            self.0 = TABLES.iter().zip(mixed).fold(0, |sum, (t, byte)| sum ^ t[usize::from(byte)]);
        }
        for &byte in tail {
            self.0 ^= u64::from(byte);
            for _ in 0..8 / BITS {
                self.0 = (self.0 >> BITS) ^ TABLES[0][self.0 as usize % ENTRIES];
            }
        }
        self
    }

    pub(crate) fn finish(&self) -> u64 {
        !self.0
    }
}

#[cfg(test)]
mod tests {
    use super::Crc64;

    #[test]
    fn gives_the_catalogued_check_value_however_the_input_is_cut() {
        for cut in 0..=9 {
            let (head, tail) = b"123456789".split_at(cut);
            assert_eq!(Crc64::new().update(head).update(tail).finish(), 0x995D_C9BB_DF19_39FA);
        }
    }
}
