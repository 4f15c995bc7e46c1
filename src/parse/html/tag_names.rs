//! From a name to its [`Tag`]. This runs twice for each element, so the name is made one number,
//! and looked up in a hash table that the compiler builds.

use std::ops::Range;

use super::Tag;

/// A short name in lower case, padded with a byte that no text has.
type Key = u64;
const KEY_BYTES: usize = size_of::<Key>();

/// So many that a search nearly always ends at its first slot.
const SLOTS: usize = 1024;

/// An empty slot has [`Tag::Other`].
static TABLE: [(Key, Tag); SLOTS] = {
    let mut table = [(0, Tag::Other); SLOTS];
    let mut place = 0;
    while place < Tag::ALL.len() {
        let name = Tag::NAMES[place].as_bytes();
        if name.len() < KEY_BYTES {
            let key = key_of(name, name.len());
            let mut slot = first_slot(key);
            while !matches!(table[slot].1, Tag::Other) {
                slot = (slot + 1) % SLOTS;
            }
            table[slot] = (key, Tag::ALL[place]);
        }
        place += 1;
    }
    table
};

/// The key of the first `length` bytes.
#[inline]
const fn key_of(text: &[u8], length: usize) -> Key {
    const LETTER_BITS: Key = Key::from_le_bytes([0x40; KEY_BYTES]);
    // Reading past the name and masking that off is quicker than copying only the name.
    let mut bytes = [0; KEY_BYTES];
    match text.first_chunk() {
        Some(&chunk) => bytes = chunk,
        None => bytes.split_at_mut(text.len()).0.copy_from_slice(text),
    }
    let written = Key::from_le_bytes(bytes);
    // This puts letters in lower case. It changes some other bytes, but never to a letter or digit.
    let lower_case = written | (written & LETTER_BITS) >> 1;
    lower_case | Key::MAX << (8 * length)
}

/// Fibonacci hashing.
const fn first_slot(key: Key) -> usize {
    (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (Key::BITS - SLOTS.ilog2())) as usize
}

impl Tag {
    /// The tag whose name, in any case, is `source[name]`.
    #[inline(always)]
    pub(super) fn named(source: &[u8], name: Range<usize>) -> Self {
        if name.len() >= KEY_BYTES {
            return Self::with_long_name(&source[name]);
        }
        let key = key_of(&source[name.start..], name.len());
        let mut slot = first_slot(key);
        loop {
            let (known, tag) = TABLE[slot];
            if known == key || tag == Self::Other {
                return tag;
            }
            slot = (slot + 1) % SLOTS;
        }
    }

    fn with_long_name(name: &[u8]) -> Self {
        let mut names = Self::NAMES.iter();
        let place = names.position(|known| known.as_bytes().eq_ignore_ascii_case(name));
        place.map_or(Self::Other, |place| Self::ALL[place])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_is_found_in_any_case_and_no_other_is() {
        for after in ["", " class='long enough to read past'>"] {
            let named =
                |name: &str| Tag::named(format!("<{name}{after}").as_bytes(), 1..1 + name.len());
            for (&tag, name) in Tag::ALL.iter().zip(Tag::NAMES) {
                assert_eq!([named(name), named(&name.to_uppercase())], [tag; 2]);
            }
            for name in [
                "",
                "h7",
                "a\0",
                "h\u{11}",
                "é",
                "blockquotes",
                "a-very-long-custom-name",
            ] {
                assert_eq!(named(name), Tag::Other);
            }
        }
    }
}
