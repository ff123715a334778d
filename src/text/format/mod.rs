//! Formatting: format specs, `str.format` templates and `%` templates.

mod decimal;
mod layout;
pub mod percent;
mod spec;
pub mod template;
mod value;

pub use spec::Spec;
