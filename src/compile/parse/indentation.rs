//! Finds indentation whose meaning depends on the width of a tab.

use ruff_python_ast::token::{Token, TokenKind};
use ruff_text_size::{Ranged, TextRange};

use crate::compile::{CompileError, ErrorKind, Source};

pub fn check(source: &Source, tokens: &[Token]) -> Option<CompileError> {
    if !source.text.contains('\t') {
        return None;
    }
    // Each open block's width, with tabs of eight columns and of one.
    let mut levels = vec![(0, 0)];
    let mut starts_line = true;
    for token in tokens {
        match token.kind() {
            TokenKind::Newline => starts_line = true,
            TokenKind::Indent | TokenKind::Dedent | TokenKind::Comment | TokenKind::NonLogicalNewline => {}
            _ if std::mem::take(&mut starts_line) => {
                let line = source.text[..token.start().into()].rsplit('\n').next().unwrap_or_default();
                let line_and_token = &source.text[token.start().to_usize() - line.len()..];
                let (wide, narrow) = widths(line_and_token);
                let dedents = levels.last()?.0 > wide;
                levels.retain(|level| level.0 <= wide);
                let &(outer_wide, outer_narrow) = levels.last()?;
                if dedents && wide != outer_wide {
                    return None;
                } else if wide.cmp(&outer_wide) != narrow.cmp(&outer_narrow) {
                    let message = "inconsistent use of tabs and spaces in indentation";
                    return Some(source.describe(ErrorKind::Tab, TextRange::empty(token.start()), message));
                } else if wide > outer_wide {
                    levels.push((wide, narrow));
                }
            }
            _ => {}
        }
    }
    None
}

fn widths(line: &str) -> (usize, usize) {
    let indentation = line.bytes().take_while(|byte| b" \t\x0c".contains(byte));
    indentation.fold((0, 0), |(wide, narrow), byte| match byte {
        b' ' => (wide + 1, narrow + 1),
        b'\t' => (wide / 8 * 8 + 8, narrow + 1),
        _ => (0, 0),
    })
}
