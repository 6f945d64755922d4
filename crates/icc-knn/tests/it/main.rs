//! The classifier through the crate's own interface, on generated tables.

mod accuracy;
mod all_rows;
mod arrays;
mod background;
mod dates;
mod drift;
mod generated;
mod held_out;
mod library;
mod memberships;
mod points;
mod sparse;
mod text;
