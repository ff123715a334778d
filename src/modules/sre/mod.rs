//! `_sre`: the patterns and matches of `re`, over the matcher in `text::regex`.

mod found;
mod pattern;
mod search;
mod substitute;

use self::pattern::Pattern;
use self::substitute::Template;
use crate::ops::native::prelude::*;
use crate::text::regex;

pub static MODULE: ModuleDef =
    ModuleDef { name: "_sre", doc: "The engine of regular expressions.", members: &[FUNCTIONS], ..ModuleDef::EMPTY };

functions! { FUNCTIONS:
    const fn MAGIC(t) -> u32 { regex::MAGIC }
    const fn CODESIZE(t) -> usize { regex::CODE_SIZE }
    const fn MAXREPEAT(t) -> u32 { regex::MAX_REPEAT }
    const fn MAXGROUPS(t) -> u32 { regex::MAX_GROUPS }

    fn getcodesize(t) -> usize { regex::CODE_SIZE }
    fn ascii_iscased(t, character: i32, /) -> bool { regex::ascii_is_cased(character as u32) }
    fn unicode_iscased(t, character: i32, /) -> bool { regex::unicode_is_cased(character as u32) }
    fn ascii_tolower(t, character: i32, /) -> i32 { regex::ascii_to_lower(character as u32) as i32 }
    fn unicode_tolower(t, character: i32, /) -> i32 { regex::unicode_to_lower(character as u32) as i32 }

    fn compile(
        t, pattern: Value, flags: i32, code: Gc<List>, groups: usize, groupindex: Gc<Dict>, indexgroup: Gc<Tuple>
    ) -> Result<Gc<Pattern>> {
        Pattern::new(t, pattern, flags, code, groups, groupindex, indexgroup)
    }

    /// A replacement, from a list of literal texts with the number of a group between each two.
    fn template(t, pattern: Value, items: Gc<List>, /) -> Result<Gc<Template>> { Template::new(t, items) }
}
