//! Keeping labels apart without knowing the reader's font or screen.
//!
//! Charts give positions in percent and text in pixels, so labels that are apart on the narrowest
//! screen are apart on all. Widths are those of a broad font.

use std::collections::HashSet;

use icc_knn::table::terminal_safe;

use crate::words::{abridged, distinct};

/// The height of a line of chart text, in pixels.
pub const LINE: f64 = 15.0;
const FONT_SIZE: f64 = 12.0;
const LEAST_LETTERS: usize = 3;

fn letter_width(letter: char) -> f64 {
    FONT_SIZE
        * match letter {
            'i' | 'j' | 'l' | '.' | ',' | ':' | ';' | '\'' | ' ' => 0.34,
            'f' | 'r' | 't' | '(' | ')' | '-' | 'I' => 0.42,
            'm' | 'w' | 'M' | 'W' | '%' | '@' | '…' => 1.0,
            'a'..='z' | '0'..='9' | '_' => 0.64,
            // These are spelled out as escapes.
            '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => 5.2,
            _ if letter.is_control() => 4.0,
            ..'\u{400}' | '−' => 0.84,
            ..'\u{2000}' => 1.05,
            _ => 1.3,
        }
}

pub fn text_width(text: &str) -> f64 {
    text.chars().map(letter_width).sum()
}

/// As much of `text` as fits in `width` pixels.
pub fn fitted(text: &str, width: f64) -> String {
    let most = (width / letter_width('i')) as usize;
    let mut shorter = (0..=most).rev().map(|letters| abridged(text, letters));
    shorter
        .find(|text| text_width(text) <= width)
        .unwrap_or_default()
}

/// As much of each name as fits in `width` pixels, such that names that differ still do.
pub fn all_fitted(names: &[impl AsRef<str>], width: f64) -> Vec<String> {
    let alone = Vec::from_iter(names.iter().map(|name| fitted(name.as_ref(), width)));
    if alone.iter().collect::<HashSet<_>>().len() == alone.len() {
        return alone;
    }
    let fits = |names: &Vec<String>| names.iter().all(|name| text_width(name) <= width);
    let most = (width / letter_width('a')) as usize;
    let mut shorter = (LEAST_LETTERS..=most)
        .rev()
        .map(|letters| distinct(names, letters));
    shorter.find(fits).unwrap_or(alone)
}

/// A name in the pieces between which a line may break, as in `day_`, `minutes` or `Job`, `Role`.
pub fn words_of(name: &str) -> Vec<String> {
    let is_joined = |before: &char, after: &char| {
        !(" _-/".contains(*before) || (before.is_lowercase() && after.is_uppercase()))
    };
    let letters = Vec::from_iter(name.chars());
    letters.chunk_by(is_joined).map(String::from_iter).collect()
}

/// `text` in lines of at most `width` pixels, broken between words where it has any.
pub fn wrapped(text: &str, width: f64) -> Vec<String> {
    let (mut lines, mut line) = (Vec::new(), String::new());
    let text = terminal_safe(text);
    for word in words_of(&text) {
        let is_long = text_width(word.trim_end()) > width;
        for piece in word.split_inclusive(|_| is_long) {
            if text_width(&line) + text_width(piece.trim_end()) > width {
                lines.push(std::mem::take(&mut line));
            }
            line += piece;
        }
    }
    lines.push(line);
    lines.iter().map(|line| line.trim().to_owned()).collect()
}

/// A label's middle, as shares of the plot's width and height, and its size in pixels.
#[derive(Clone, Copy)]
pub struct Claim {
    pub at: [f64; 2],
    pub width: f64,
    pub height: f64,
}

/// The screens on which a label is shown.
#[derive(Clone, Copy, PartialEq)]
pub enum Shown {
    Always,
    IfWide,
    Never,
}

/// Grants claims in their order, given the plot's size in pixels when narrow and when wide.
pub fn grant(claims: &[Claim], narrow: [f64; 2], wide: [f64; 2]) -> Vec<Shown> {
    let mut shown = vec![Shown::Never; claims.len()];
    let mut granted: Vec<Claim> = Vec::new();
    for (screens, [width, height]) in [(Shown::Always, narrow), (Shown::IfWide, wide)] {
        for (claim, shown) in claims.iter().zip(&mut shown) {
            let is_apart = |other: &Claim| {
                (claim.at[0] - other.at[0]).abs() * width >= (claim.width + other.width) / 2.0 + 5.0
                    || (claim.at[1] - other.at[1]).abs() * height >= claim.height
            };
            if *shown == Shown::Never && granted.iter().all(is_apart) {
                *shown = screens;
                granted.push(*claim);
            }
        }
    }
    shown
}
