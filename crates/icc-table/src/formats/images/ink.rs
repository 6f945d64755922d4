//! From an image file to the ink on it, whether dark on light or light on dark.

use std::io::{BufReader, Read, Seek};

use image::{DynamicImage, ImageDecoder, ImageError, ImageReader};
use tiff::tags::Tag;

use crate::{Error, Result, input::Input, limits};

/// Larger characters are shrunk to this many pixels a side or fewer, which keeps thinning quick.
const LARGEST_SIDE: usize = 128;

/// How much ink each pixel holds, from 0 to 1, row by row. The ink is the upper half of that range.
pub(super) struct Ink {
    pub width: usize,
    pub height: usize,
    pub amounts: Vec<f32>,
}

impl Ink {
    pub fn read(input: Input) -> Result<Self> {
        let name = input.name.clone();
        let unreadable = |error: ImageError| {
            let problem = format!(
                "this is not a readable TIFF or PNG image ({}); save it as PNG",
                error.to_string().trim()
            );
            Error::content(&name, problem)
        };
        let mut file = BufReader::new(input.into_file()?);
        if let Some(feature) = unsupported_tiff_feature(&mut file) {
            let problem =
                format!("this TIFF has {feature}, which the decoder lacks; save it as PNG");
            return Err(Error::content(&name, problem));
        }
        file.rewind().map_err(Error::io(&name))?;
        let reader = ImageReader::new(file).with_guessed_format();
        let mut decoder = reader
            .map_err(Error::io(&name))?
            .into_decoder()
            .map_err(unreadable)?;
        let (width, height) = decoder.dimensions();
        if u64::from(width) * u64::from(height) > limits::IMAGE_PIXELS {
            let limit = limits::IMAGE_PIXELS / 1_000_000;
            let problem = format!(
                "{width} × {height} pixels are more than the limit of {limit} million; shrink the image"
            );
            return Err(Error::content(&name, problem));
        }
        let orientation = decoder.orientation().map_err(unreadable)?;
        let mut image = DynamicImage::from_decoder(decoder).map_err(unreadable)?;
        image.apply_orientation(orientation);
        let image = image.into_luma_alpha16();
        let (width, height) = (image.width() as usize, image.height() as usize);
        Self::from_greys(width, height, flatten(image.as_raw().as_chunks().0))
            .ok_or_else(|| Error::content(&name, "the image is blank; remove it"))
    }

    /// Finds the ink and crops to it. There is none if all greys are equal.
    fn from_greys(width: usize, height: usize, amounts: Vec<f32>) -> Option<Self> {
        let mut page = Self {
            width,
            height,
            amounts,
        }
        .stretched()?;
        if page.is_mostly_high() {
            page.amounts
                .iter_mut()
                .for_each(|amount| *amount = 1.0 - *amount);
        }
        Some(page.cropped())
    }

    /// The column and row of each pixel, with its amount.
    pub fn pixels(&self) -> impl Iterator<Item = (usize, usize, f32)> + Clone {
        let rows = self.amounts.chunks(self.width).enumerate();
        rows.flat_map(|(y, row)| {
            row.iter()
                .enumerate()
                .map(move |(x, &amount)| (x, y, amount))
        })
    }

    fn stretched(mut self) -> Option<Self> {
        let least = self.amounts.iter().copied().reduce(f32::min)?;
        let range = self.amounts.iter().copied().reduce(f32::max)? - least;
        self.amounts
            .iter_mut()
            .for_each(|amount| *amount = (*amount - least) / range);
        (range > 0.0).then_some(self)
    }

    /// Paper covers more of the page than ink does, and more of its edge and corners.
    fn is_mostly_high(&self) -> bool {
        let (mut high, mut all) = ([0.0; 3], [0.0; 3]);
        for (x, y, amount) in self.pixels() {
            let sides = usize::from(x == 0 || x + 1 == self.width)
                + usize::from(y == 0 || y + 1 == self.height);
            high[sides] += f64::from(amount > 0.5);
            all[sides] += 1.0;
        }
        let share =
            |from: usize| high[from..].iter().sum::<f64>() / all[from..].iter().sum::<f64>();
        share(0) + share(1) + share(2) > 1.5
    }

    /// The box around the ink, shrunk by a whole factor if it is large.
    fn cropped(&self) -> Self {
        let inked = self.pixels().filter(|&(.., amount)| amount > 0.5);
        let (left, top, right, bottom) = inked.fold(
            (usize::MAX, usize::MAX, 0, 0),
            |(left, top, right, bottom), (x, y, _)| {
                (left.min(x), top.min(y), right.max(x), bottom.max(y))
            },
        );
        let (full_width, full_height) = (right + 1 - left, bottom + 1 - top);
        let factor = full_width.max(full_height).div_ceil(LARGEST_SIDE);
        let (width, height) = (full_width.div_ceil(factor), full_height.div_ceil(factor));
        let mut amounts = vec![0.0f32; width * height];
        for y in 0..full_height {
            let row = &self.amounts[(top + y) * self.width + left..][..full_width];
            // The darkest pixel of each block stands for it, so that thin strokes survive.
            for (amount, block) in amounts[y / factor * width..]
                .iter_mut()
                .zip(row.chunks(factor))
            {
                *amount = block.iter().copied().fold(*amount, f32::max);
            }
        }
        Self {
            width,
            height,
            amounts,
        }
    }
}

/// What the decoder would scramble, or refuse without a cause that a user can follow.
fn unsupported_tiff_feature(file: impl Read + Seek) -> Option<&'static str> {
    let mut tiff = tiff::decoder::Decoder::new(file).ok()?;
    let mut first = |tag| {
        tiff.find_tag_unsigned_vec::<u16>(tag)
            .ok()??
            .first()
            .copied()
    };
    let tags = [
        Tag::FillOrder,
        Tag::Compression,
        Tag::PhotometricInterpretation,
        Tag::BitsPerSample,
        Tag::SamplesPerPixel,
    ];
    Some(match tags.map(&mut first) {
        [Some(2), ..] => "its bits in reverse order (FillOrder 2)",
        [_, Some(2 | 3), ..] => "Group 3 fax compression",
        [_, _, Some(3), ..] => "a palette",
        [.., Some(2..=7 | 9..=15), _] => "samples of other than 1, 8, 16 or 32 bits",
        [_, _, Some(0 | 1), _, Some(2)] => "greys with transparency",
        _ => return None,
    })
}

/// Greys with any transparency laid over white, or over black if all that shows is light.
fn flatten(pixels: &[[u16; 2]]) -> Vec<f32> {
    let is_light = pixels
        .iter()
        .all(|&[grey, alpha]| alpha == 0 || grey > u16::MAX / 2);
    let backdrop = if is_light { 0.0 } else { f32::from(u16::MAX) };
    let blend = |&[grey, alpha]: &[u16; 2]| {
        backdrop + (f32::from(grey) - backdrop) * (f32::from(alpha) / f32::from(u16::MAX))
    };
    pixels.iter().map(blend).collect()
}
