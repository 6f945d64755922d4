//! The classifier through the crate's own interface, on generated tables.

mod accuracy;
mod all_rows;
mod arrays;
mod generated;
mod library;
mod memberships;
mod sparse;
