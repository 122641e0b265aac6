//! Text as editors and other systems save it.

use crate::os;
use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::path::PathBuf;

const UTF8_MARK: &[u8] = b"\xef\xbb\xbf";
const UTF16_LITTLE_ENDIAN_MARK: &[u8] = b"\xff\xfe";
const UTF16_BIG_ENDIAN_MARK: &[u8] = b"\xfe\xff";

/// The characters of private use that stand for the bytes from 0x80 to 0xff; see [`from_bytes`].
const STAND_INS: RangeInclusive<char> = '\u{10fe80}'..='\u{10feff}';

/// Drops a byte-order mark and trailing NULs, and turns UTF-16 into UTF-8. Other bytes stay as they are.
pub fn plain_bytes(bytes: &[u8]) -> Cow<'_, [u8]> {
    if let Some(units) = bytes.strip_prefix(UTF16_LITTLE_ENDIAN_MARK) {
        Cow::Owned(from_utf16(units, u16::from_le_bytes))
    } else if let Some(units) = bytes.strip_prefix(UTF16_BIG_ENDIAN_MARK) {
        Cow::Owned(from_utf16(units, u16::from_be_bytes))
    } else {
        Cow::Borrowed(without_mark_and_nuls(bytes))
    }
}

fn from_utf16(bytes: &[u8], read_unit: fn([u8; 2]) -> u16) -> Vec<u8> {
    let (pairs, _odd_byte) = bytes.as_chunks();
    let units: Vec<u16> = pairs.iter().copied().map(read_unit).collect();
    String::from_utf16_lossy(&units).trim_end_matches('\0').into()
}

/// [`plain_bytes`] for text that is not UTF-16.
fn without_mark_and_nuls(bytes: &[u8]) -> &[u8] {
    let text = bytes.strip_prefix(UTF8_MARK).unwrap_or(bytes);
    let length = text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    &text[..length]
}

/// Reads UTF-8 or UTF-16, and takes any other byte as Latin-1.
pub fn decode(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for piece in plain_bytes(bytes).utf8_chunks() {
        text.push_str(piece.valid());
        text.extend(piece.invalid().iter().map(|&byte| char::from(byte)));
    }
    text
}

/// Holds any bytes in a string, as build options and the paths of headers need. [`to_bytes`] gives them back.
///
/// UTF-8 stays as it is, and any other byte becomes the character U+10FE00 plus that byte.
pub fn from_bytes(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for piece in bytes.utf8_chunks() {
        for character in piece.valid().chars() {
            if STAND_INS.contains(&character) {
                text.extend(character.to_string().bytes().map(stand_in));
            } else {
                text.push(character);
            }
        }
        text.extend(piece.invalid().iter().copied().map(stand_in));
    }
    text
}

fn stand_in(byte: u8) -> char {
    char::from_u32(0x10_fe00 + u32::from(byte)).expect("the last plane has no gaps")
}

/// The bytes that a string from [`from_bytes`] stands for.
pub fn to_bytes(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        if STAND_INS.contains(&character) {
            bytes.push(character as u8);
        } else {
            bytes.extend(character.encode_utf8(&mut [0; 4]).bytes());
        }
    }
    bytes
}

/// The path that a string from [`from_bytes`] stands for.
pub fn to_path(text: &str) -> PathBuf {
    os::path_from_bytes(&to_bytes(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bytes_come_back_from_a_string() {
        for bytes in [&b"caf\xe9"[..], b"\xff\xc3", "café".as_bytes(), "\u{10fee9}".as_bytes()] {
            assert_eq!(to_bytes(&from_bytes(bytes)), bytes);
        }
    }

    #[test]
    fn utf8_is_its_own_string() {
        assert_eq!(from_bytes("-I café".as_bytes()), "-I café");
    }

    #[test]
    fn every_encoding_gives_the_same_text() {
        for bytes in [
            &b"\xfe\xff\0c\0a\0f\0\xe9\0\0"[..],
            b"caf\xc3\xa9",
            b"\xef\xbb\xbfcaf\xc3\xa9\0",
            b"caf\xe9",
            b"\xff\xfec\0a\0f\0\xe9\0",
        ] {
            assert_eq!(decode(bytes), "café");
        }
    }
}
