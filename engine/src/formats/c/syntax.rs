//! Pieces of C.

use clreplay_format::Image;
use clreplay_format::text::to_bytes;

/// The statements of `main`.
#[derive(Default)]
pub(super) struct Statements(String);

impl Statements {
    pub(super) fn add(&mut self, statement: impl AsRef<str>) {
        self.0 += &format!("    {}\n", statement.as_ref());
    }

    pub(super) fn add_blank_line(&mut self) {
        self.0.push('\n');
    }

    pub(super) fn into_text(self) -> String {
        self.0
    }
}

pub(super) fn string_literal(text: &str) -> String {
    bytes_literal(&to_bytes(text))
}

/// A string. Whatever could end it or its line is escaped, as are trigraphs.
pub(super) fn bytes_literal(bytes: &[u8]) -> String {
    let mut literal = String::from('"');
    for &byte in bytes {
        match byte {
            b'"' | b'\\' => literal.extend(['\\', byte.into()]),
            b'?' if literal.ends_with('?') => literal += "\\?",
            b'\n' => literal += "\\n",
            b' '..=b'~' => literal.push(byte.into()),
            _ => literal += &format!("\\{byte:03o}"),
        }
    }
    literal + "\""
}

/// Text that is safe inside a comment.
pub(super) fn comment_text(text: &str) -> String {
    text.replace(|c: char| !c.is_ascii_alphanumeric() && !" _*.,()-+@".contains(c), "_")
}

/// An initializer of bytes: `{0x01, 0x02}`.
pub(super) fn byte_list(bytes: &[u8]) -> String {
    let bytes: Vec<_> = bytes.iter().map(|byte| format!("{byte:#04x}")).collect();
    format!("{{{}}}", bytes.join(", "))
}

/// An array of sizes, as an expression.
pub(super) fn size_list(sizes: &[u64]) -> String {
    let sizes: Vec<_> = sizes.iter().map(|size| format!("{size}u")).collect();
    format!("(size_t[]){{{}}}", sizes.join(", "))
}

/// Where a new image gets its pixels from. Each holds an expression.
pub(super) enum Pixels<'a> {
    CopiedFrom(&'a str),
    InBuffer(&'a str),
}

pub(super) fn create_image(image: &Image, pixels: Pixels) -> String {
    let access = image.access.name();
    let (flags, buffer, host) = match pixels {
        Pixels::CopiedFrom(host) => (format!("{access} | CL_MEM_COPY_HOST_PTR"), "NULL", host),
        Pixels::InBuffer(buffer) => (access.into(), buffer, "NULL"),
    };
    let order = format!("{:#x} /* {} */", image.order as u32, image.order.name());
    let channel_type = format!("{:#x} /* {} */", image.channel_type as u32, image.channel_type.name());
    let kind = image.kind.name();
    let [width, height, depth, layers] = image.extents();
    let pitch = image.row_pitch.unwrap_or(0);
    format!(
        "NEW(clCreateImage(context, {flags}, &(cl_image_format){{{order}, {channel_type}}},\n        \
         &(cl_image_desc){{.image_type = {kind}, .image_width = {width}, .image_height = {height}, \
         .image_depth = {depth},\n            \
         .image_array_size = {layers}, .image_row_pitch = {pitch}, .buffer = {buffer}}}, {host}, &status))"
    )
}
