//! Text as editors and other systems save it.

use std::borrow::Cow;

/// Drops a byte-order mark and trailing NULs, and turns UTF-16 into UTF-8. Other bytes stay as they are.
pub fn plain_bytes(bytes: &[u8]) -> Cow<'_, [u8]> {
    let wide = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = rest.as_chunks().0.iter().copied().map(unit).collect();
        Cow::Owned(String::from_utf16_lossy(&units).trim_end_matches('\0').into())
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => wide(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => wide(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => {
            Cow::Borrowed(&rest[..rest.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)])
        }
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        for bytes in [&b"caf\xc3\xa9"[..], b"\xef\xbb\xbfcaf\xc3\xa9\0", b"caf\xe9", b"\xff\xfec\0a\0f\0\xe9\0"] {
            assert_eq!(decode(bytes), "café");
        }
    }
}
