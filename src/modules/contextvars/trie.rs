//! A persistent map keyed by identity, so that a context is copied by sharing it.

use crate::object::{Thread, Tuple, Value, Values};

const BITS: u32 = 3;
const WIDTH: usize = 1 << BITS;

/// `None` when empty, a tuple of a key and its value, or a tuple of `WIDTH` tries.
#[derive(Clone, Copy)]
pub struct Trie(pub Value);

/// No two keys have the same path, since objects do not move and the factor is odd.
fn branch(key: Value, depth: u32) -> usize {
    key.bits().wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(BITS * (depth + 1)) as usize % WIDTH
}

impl Trie {
    pub const EMPTY: Trie = Trie(Value::NONE);

    fn node<'a>(self) -> &'a [Value] {
        self.0.cast::<Tuple>().map_or(&[], |node| node.items())
    }

    pub fn get(mut self, key: Value) -> Option<Value> {
        let mut depth = 0;
        loop {
            match *self.node() {
                [] => return None,
                [found, value] => return (found == key).then_some(value),
                ref children => self = Trie(children[branch(key, depth)]),
            }
            depth += 1;
        }
    }

    /// A trie in which `key` has `value`, or is absent.
    pub fn with(self, t: &Thread, key: Value, value: Option<Value>) -> Trie {
        self.with_at(t, key, value, 0)
    }

    fn with_at(self, t: &Thread, key: Value, value: Option<Value>, depth: u32) -> Trie {
        let mut children = [Value::NONE; WIDTH];
        match *self.node() {
            [other, _] if other != key => children[branch(other, depth)] = self.0,
            [] | [_, _] => return value.map_or(Trie::EMPTY, |value| Trie(Tuple::new(t, &[key, value]).into())),
            ref existing => children.copy_from_slice(existing),
        }
        let child = &mut children[branch(key, depth)];
        *child = Trie(*child).with_at(t, key, value, depth + 1).0;
        if children.iter().all(|child| child.is_none()) { Trie::EMPTY } else { Trie(Tuple::new(t, &children).into()) }
    }

    /// The pairs of a key and its value.
    pub fn pairs(self, t: &Thread) -> Values<'_> {
        let (mut pairs, mut pending) = (Values::new(t), Values::from_slice(t, &[self.0]));
        while let Some(trie) = pending.pop() {
            match Trie(trie).node() {
                [_, _] => pairs.push(trie),
                children => pending.extend_from_slice(children),
            }
        }
        pairs
    }
}
