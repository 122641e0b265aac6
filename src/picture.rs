//! Images and shaped buffers as pictures.

use base64::Engine;
use clreplay_compare::{Layout, Scalar, Type};

pub struct Picture {
    pub width: usize,
    pub height: usize,
    /// Grey, RGB or RGBA: 1, 3 or 4.
    pub channels: usize,
    pub bytes: Vec<u8>,
}

impl Picture {
    pub fn png(&self) -> Result<Vec<u8>, png::EncodingError> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width as u32, self.height as u32);
        encoder.set_color(match self.channels {
            1 => png::ColorType::Grayscale,
            3 => png::ColorType::Rgb,
            _ => png::ColorType::Rgba,
        });
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&self.bytes)?;
        writer.finish().map(|()| file)
    }

    pub fn data_url(&self) -> String {
        format!(
            "data:image/png;base64,{}",
            base64::engine::general_purpose::STANDARD.encode(self.png().unwrap_or_default())
        )
    }
}

/// Where the pixels of a buffer are. Slices and layers lie one below the other.
pub struct Raster {
    columns: usize,
    rows: usize,
    pixel_size: usize,
    scalar: Scalar,
    /// The offset of each channel of the picture in a pixel. None for one that the data lacks.
    channels: Vec<Option<usize>>,
    /// Only every so many columns and rows are drawn.
    step: usize,
}

impl Raster {
    /// None without two dimensions, or for elements that are no colours.
    pub fn of(layout: &Layout) -> Option<Self> {
        let [run] = layout.element.runs()[..] else { return None };
        let (mut shape, mut pixel_size, mut count) = (layout.shape.clone(), layout.element.size(), run.count);
        if !layout.image
            && count == 1
            && shape.len() > 2
            && let Some(channels) = shape.pop_if(|last| *last <= 4)
        {
            (pixel_size, count) = (pixel_size * channels, channels);
        }
        let columns = shape.pop().filter(|_| (layout.image || !shape.is_empty()) && count <= 4 && !run.exact)?;
        let offset = |(position, letter): (usize, &str)| match &layout.element {
            Type::Struct(pixel) if layout.image => {
                pixel.fields.iter().find(|field| field.name == letter).map(|field| field.offset)
            }
            _ => (position < count).then(|| run.offset + position * run.scalar.size()),
        };
        let letters = &["r", "g", "b", "a"][..if count == 2 { 3 } else { count }];
        let channels = letters.iter().copied().enumerate().map(offset).collect();
        Some(Self { columns, rows: shape.iter().product(), pixel_size, scalar: run.scalar, channels, step: 1 })
    }

    /// For a report, which also leaves out alpha: a transparent pixel would hide its error.
    pub fn shrunk_to(mut self, longest_side: usize) -> Self {
        self.channels.truncate(3);
        Self { step: self.columns.max(self.rows).div_ceil(longest_side), ..self }
    }

    pub fn width(&self) -> usize {
        self.columns.div_ceil(self.step)
    }

    pub fn height(&self) -> usize {
        self.rows.div_ceil(self.step)
    }

    /// The index of the drawn pixel that covers a byte.
    pub fn pixel_at(&self, offset: usize) -> Option<usize> {
        let (row, column) = (offset / self.pixel_size / self.columns, offset / self.pixel_size % self.columns);
        (row < self.rows).then(|| row / self.step * self.width() + column / self.step)
    }

    fn samples<'a>(&'a self, bytes: &'a [u8]) -> impl Iterator<Item = Option<f64>> + 'a {
        let rows = bytes.chunks(self.columns * self.pixel_size).take(self.rows).step_by(self.step);
        let pixels = rows.flat_map(|row| row.chunks(self.pixel_size).step_by(self.step));
        pixels.flat_map(|pixel| {
            self.channels.iter().map(|offset| offset.map(|at| self.scalar.to_f64(self.scalar.bits(&pixel[at..]))))
        })
    }

    /// The values that become black and white: bytes as they are, 0 and 1 if all lie between, else the extremes.
    pub fn scale(&self, bytes: &[u8]) -> (f64, f64) {
        let finite = self.samples(bytes).flatten().filter(|value| value.is_finite());
        match finite.fold((0.0, 1.0), |(low, high): (f64, f64), value| (low.min(value), high.max(value))) {
            _ if self.scalar == Scalar::U8 => (0.0, 255.0),
            extremes => extremes,
        }
    }

    pub fn draw(&self, bytes: &[u8], (black, white): (f64, f64)) -> Picture {
        let shade =
            |value: Option<f64>| value.map_or(0, |value| ((value - black) / (white - black) * 255.0).round() as u8);
        Picture {
            width: self.width(),
            height: self.height(),
            channels: self.channels.len(),
            bytes: self.samples(bytes).map(shade).collect(),
        }
    }
}
