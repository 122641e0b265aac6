//! What a file holds: an array, raw memory, or something that must not be taken for either.

use clreplay_format::text;
use std::path::Path;

pub(super) const NPY_MAGIC: &[u8] = b"\x93NUMPY";

const ARCHIVE: &str = "an archive";
const COMPRESSED: &str = "compressed";
const PICTURE: &str = "an encoded picture";
const CONTAINER: &str = "in another program's format";
const TEXT: &str = "text";

const BY_START: [(&[u8], &str); 15] = [
    (b"PK\x03\x04", ARCHIVE),
    (b"\x1f\x8b\x08", COMPRESSED),
    (b"\x28\xb5\x2f\xfd", COMPRESSED),
    (b"\xfd7zXZ\0", COMPRESSED),
    (b"\x89PNG", PICTURE),
    (b"\xff\xd8\xff\xe0", PICTURE),
    (b"\xff\xd8\xff\xe1", PICTURE),
    (b"GIF87a", PICTURE),
    (b"GIF89a", PICTURE),
    (b"II*\0\x08\0\0\0", PICTURE),
    (b"MM\0*\0\0\0\x08", PICTURE),
    (b"\x89HDF", CONTAINER),
    (b"MATLAB ", CONTAINER),
    (b"PAR1", CONTAINER),
    (b"RIFF", CONTAINER),
];

const BY_ENDING: [(&str, &str); 5] = [
    ("npz zip tar 7z", ARCHIVE),
    ("gz bz2 xz zst", COMPRESSED),
    ("png jpg jpeg gif bmp tif tiff webp pbm pgm ppm pnm pfm exr hdr tga", PICTURE),
    ("h5 hdf5 mat nc parquet pkl pickle pt pth safetensors xls xlsx ods wav", CONTAINER),
    ("csv tsv json jsonl mtx", TEXT),
];

#[derive(Debug, PartialEq)]
pub(super) enum FileKind {
    Array,
    Raw,
    /// Text that lists no numbers. It is raw memory only for a kernel that takes characters.
    Prose,
    /// It is plainly not memory. The words follow "is".
    Other(&'static str),
}

impl FileKind {
    pub(super) fn of(name: &str, bytes: &[u8]) -> Self {
        let ending = Path::new(name).extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if ending == "npy" || bytes.starts_with(NPY_MAGIC) {
            return Self::Array;
        }
        if let Some((_, what)) = BY_START.iter().find(|(start, _)| bytes.starts_with(start)) {
            return Self::Other(what);
        }
        if let Some((_, what)) = BY_ENDING.iter().find(|(endings, _)| endings.split(' ').any(|known| known == ending)) {
            return Self::Other(what);
        }

        let is_text = match ending.as_str() {
            "bin" | "raw" => false,
            "txt" => true,
            _ => is_lines_of_text(bytes) || is_list_of_numbers(bytes),
        };
        if !is_text {
            return Self::Raw;
        }
        if lists_numbers(&text::decode(bytes)) { Self::Other(TEXT) } else { Self::Prose }
    }

    /// The words for what is neither an array nor raw memory.
    pub(super) fn description(&self) -> Option<&'static str> {
        match self {
            Self::Array | Self::Raw => None,
            Self::Prose => Some(TEXT),
            Self::Other(what) => Some(what),
        }
    }
}

/// Whether it has a line end, and no byte that text lacks.
fn is_lines_of_text(bytes: &[u8]) -> bool {
    let plain = text::plain_bytes(bytes);
    // A small number is a character and some NULs, which `plain_bytes` drops. Only UTF-16 has them by right.
    let is_padded = bytes.ends_with(b"\0") && !bytes.starts_with(b"\xff\xfe");
    let Ok(text) = str::from_utf8(&plain) else { return false };
    !is_padded && text.contains(['\n', '\r']) && !text.contains(|c: char| c.is_control() && !"\t\r\n".contains(c))
}

fn is_list_of_numbers(bytes: &[u8]) -> bool {
    str::from_utf8(bytes).is_ok_and(|text| words(text).nth(1).is_some() && words(text).all(is_number))
}

/// Whether most of its words are numbers, as in a table with a heading.
fn lists_numbers(text: &str) -> bool {
    2 * words(text).filter(|word| is_number(word)).count() > words(text).count()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || ",;[]".contains(c)).filter(|word| !word.is_empty())
}

fn is_number(word: &str) -> bool {
    word.parse::<f64>().is_ok()
}
