//! `itertools`. Threads that share an iterator may repeat or skip an item, except with `count`.

mod combinatoric;
mod grouping;
mod selecting;
mod sources;
mod tee;

use crate::builtins::iteration::next_inline;
use crate::ops::native::prelude::*;

pub static MODULE: ModuleDef = ModuleDef {
    name: "itertools",
    doc: "Building blocks for iterators.",
    members: &[tee::FUNCTIONS],
    classes: &[
        &combinatoric::COMBINATIONS,
        &combinatoric::COMBINATIONS_WITH_REPLACEMENT,
        &combinatoric::PERMUTATIONS,
        &combinatoric::PRODUCT,
        &grouping::ACCUMULATE,
        &grouping::BATCHED,
        &grouping::GROUP,
        &grouping::GROUP_BY,
        &grouping::PAIRWISE,
        &grouping::STAR_MAP,
        &grouping::ZIP_LONGEST,
        &selecting::COMPRESS,
        &selecting::DROP_WHILE,
        &selecting::FILTER_FALSE,
        &selecting::ISLICE,
        &selecting::TAKE_WHILE,
        &sources::CHAIN,
        &sources::COUNT,
        &sources::CYCLE,
        &sources::REPEAT,
        &tee::CHUNK,
        &tee::TEE,
    ],
    ..ModuleDef::EMPTY
};

/// The next item of the iterator in `source`, which is let go once it ends or fails.
#[inline(always)]
fn next_or_release(t: &Thread, source: &Field<Option<Value>>) -> Result<Option<Value>> {
    let item = source.get().map_or(Ok(None), |iterator| next_inline(t, iterator));
    if !matches!(item, Ok(Some(_))) {
        source.set(None);
    }
    item
}

fn source_of(t: &Thread, iterable: Value) -> Result<Field<Option<Value>>> {
    Ok(Field::new(Some(ops::iter(t, iterable)?)))
}
