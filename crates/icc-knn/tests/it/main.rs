//! The classifier through the crate's own interface, on generated tables.

mod accuracy;
mod generated;
mod memberships;
