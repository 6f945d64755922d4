//! The indices against published values, plain versions and their own properties.

mod data;
mod degenerate;
mod plain;
mod properties;
mod published;
#[path = "../../../icc-kernels/tests/support/streamed.rs"]
mod streamed;
mod structure;
