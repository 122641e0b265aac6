//! Images and shaped buffers as pictures.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use clreplay_compare::{Layout, Run, Scalar, Type};

const MOST_CHANNELS: usize = 4;

pub(crate) struct Picture {
    pub width: usize,
    pub height: usize,
    /// 1 for grey, 3 for RGB, or 4 for RGBA.
    pub channels: usize,
    pub bytes: Vec<u8>,
}

impl Picture {
    pub(crate) fn png(&self) -> Result<Vec<u8>, png::EncodingError> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width as u32, self.height as u32);
        encoder.set_color(match self.channels {
            1 => png::ColorType::Grayscale,
            3 => png::ColorType::Rgb,
            _ => png::ColorType::Rgba,
        });

        let mut writer = encoder.write_header()?;
        writer.write_image_data(&self.bytes)?;
        writer.finish()?;
        Ok(file)
    }

    pub(crate) fn data_url(&self) -> String {
        format!("data:image/png;base64,{}", BASE64_STANDARD.encode(self.png().unwrap_or_default()))
    }
}

/// The values that become black and white.
#[derive(Clone, Copy)]
pub(crate) struct Scale {
    black: f64,
    white: f64,
}

impl Scale {
    fn shade(self, value: f64) -> u8 {
        ((value - self.black) / (self.white - self.black) * 255.0).round() as u8
    }
}

/// Where the pixels of a buffer are. Slices and layers lie one below the other.
pub(crate) struct Raster {
    columns: usize,
    rows: usize,
    pixel_size: usize,
    scalar: Scalar,
    /// The offset in a pixel of each channel of the picture. None for one that the data lacks.
    channels: Vec<Option<usize>>,
    /// Only every so many columns and rows are drawn.
    step: usize,
}

impl Raster {
    /// The raster of a layout, unless it lacks two dimensions or its elements are no colours.
    pub(crate) fn of(layout: &Layout) -> Option<Self> {
        let [mut run] = layout.element.runs()[..] else { return None };
        let mut shape = layout.shape.clone();
        let mut pixel_size = layout.element.size();

        // A buffer of plain numbers may have its channels as its last dimension.
        let may_end_in_channels = !layout.image && run.count == 1 && shape.len() > 2;
        if may_end_in_channels && let Some(channels) = shape.pop_if(|last| *last <= MOST_CHANNELS) {
            pixel_size *= channels;
            run.count = channels;
        }

        let columns = shape.pop()?;
        let has_rows = layout.image || !shape.is_empty();
        if !has_rows || run.count > MOST_CHANNELS || run.exact {
            return None;
        }
        let rows = shape.iter().product();
        Some(Self { columns, rows, pixel_size, scalar: run.scalar, channels: channel_offsets(layout, run), step: 1 })
    }

    /// The raster for a report. That also leaves out alpha: a transparent pixel would hide its error.
    pub(crate) fn shrunk_to(mut self, longest_side: usize) -> Self {
        self.channels.truncate(3);
        self.step = self.columns.max(self.rows).div_ceil(longest_side);
        self
    }

    pub(crate) fn width(&self) -> usize {
        self.columns.div_ceil(self.step)
    }

    pub(crate) fn height(&self) -> usize {
        self.rows.div_ceil(self.step)
    }

    /// The index of the drawn pixel that covers a byte.
    pub(crate) fn pixel_at(&self, offset: usize) -> Option<usize> {
        let pixel = offset / self.pixel_size;
        let row = pixel / self.columns;
        let column = pixel % self.columns;
        if row >= self.rows {
            return None;
        }
        Some(row / self.step * self.width() + column / self.step)
    }

    /// The scale that suits some data: bytes as they are, 0 to 1 if all values lie between, or else the extremes.
    pub(crate) fn scale(&self, bytes: &[u8]) -> Scale {
        if self.scalar == Scalar::U8 {
            return Scale { black: 0.0, white: 255.0 };
        }
        let mut scale = Scale { black: 0.0, white: 1.0 };
        for pixel in self.drawn_pixels(bytes) {
            for &offset in self.channels.iter().flatten() {
                let value = self.value_at(pixel, offset);
                if value.is_finite() {
                    scale.black = scale.black.min(value);
                    scale.white = scale.white.max(value);
                }
            }
        }
        scale
    }

    pub(crate) fn draw(&self, bytes: &[u8], scale: Scale) -> Picture {
        let mut shades = Vec::new();
        for pixel in self.drawn_pixels(bytes) {
            for channel in &self.channels {
                shades.push(channel.map_or(0, |offset| scale.shade(self.value_at(pixel, offset))));
            }
        }
        Picture { width: self.width(), height: self.height(), channels: self.channels.len(), bytes: shades }
    }

    fn drawn_pixels<'a>(&self, bytes: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        let rows = bytes.chunks(self.columns * self.pixel_size).take(self.rows).step_by(self.step);
        rows.flat_map(|row| row.chunks(self.pixel_size).step_by(self.step))
    }

    fn value_at(&self, pixel: &[u8], offset: usize) -> f64 {
        self.scalar.to_f64(self.scalar.bits(&pixel[offset..]))
    }
}

/// Where red, green, blue and alpha lie in a pixel whose numbers are `run`.
fn channel_offsets(layout: &Layout, run: Run) -> Vec<Option<usize>> {
    // A picture cannot have just two channels.
    let drawn = if run.count == 2 { 3 } else { run.count };

    if layout.image
        && let Type::Struct(pixel) = &layout.element
    {
        let offset_of =
            |letter: &&str| pixel.fields.iter().find(|field| field.name == *letter).map(|field| field.offset);
        return ["r", "g", "b", "a"][..drawn].iter().map(offset_of).collect();
    }
    let mut offsets: Vec<_> = (0..run.count).map(|lane| Some(run.offset + lane * run.scalar.size())).collect();
    offsets.resize(drawn, None);
    offsets
}
