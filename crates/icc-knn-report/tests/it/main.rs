//! Tests of the pages' content, size and layout.

mod browser;
mod content;
mod data;
mod extremes;
mod names;
mod openings;
mod shares;
