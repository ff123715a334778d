//! Ranges and slices.

use super::*;

traced! {
    /// All four are exact ints.
    pub struct Range {
        pub start: Value,
        pub stop: Value,
        pub step: Value,
        pub len: Value,
    }

    pub struct Slice {
        pub start: Value,
        pub stop: Value,
        pub step: Value,
    }
}
