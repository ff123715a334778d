//! A stable merge sort for comparisons that are slow, may fail and may contradict each other. It finds the runs that
//! are already in order, merges them in the order of Munro and Wild's powersort, and gallops where one run keeps
//! winning.

use std::ops::Range;

/// Runs are extended by insertion to between half of this and this.
const MAX_SHORT_RUN: usize = 64;
/// How many wins in a row make galloping worth trying.
const GALLOP_AFTER: usize = 7;

/// After an error, the contents of `items` are unspecified.
pub fn merge_sort<T: Copy, E>(items: &mut [T], mut less: impl FnMut(T, T) -> Result<bool, E>) -> Result<(), E> {
    let len = items.len();
    let short_run = len.div_ceil(1 << (len / MAX_SHORT_RUN).checked_ilog2().map_or(0, |log| log + 1));
    let (mut waiting, mut spare) = (Vec::<(usize, u32)>::new(), Vec::new());
    let mut run = 0..make_run(items, short_run, &mut less)?;
    loop {
        let next = run.end..run.end + make_run(&mut items[run.end..], short_run, &mut less)?;
        let depth = if next.is_empty() { 0 } else { boundary_depth(&run, &next, len) };
        while let Some((start, _)) = waiting.pop_if(|&mut (_, earlier)| earlier >= depth) {
            merge(&mut items[start..run.end], run.start - start, &mut spare, &mut less)?;
            run.start = start;
        }
        if next.is_empty() {
            return Ok(());
        }
        waiting.push((run.start, depth));
        run = next;
    }
}

/// How deep the boundary between two runs lies in a balanced merge tree: the first bit at which their midpoints differ.
fn boundary_depth(left: &Range<usize>, right: &Range<usize>, len: usize) -> u32 {
    let midpoint = |run: &Range<usize>| ((((run.start + run.end) as u128) << 63) / len as u128) as u64;
    (midpoint(left) ^ midpoint(right)).leading_zeros() + 1
}

/// Sorts a prefix that is at least `wanted` long, if there are that many items, and returns its length.
fn make_run<T: Copy, E>(
    items: &mut [T],
    wanted: usize,
    less: &mut impl FnMut(T, T) -> Result<bool, E>,
) -> Result<usize, E> {
    if items.len() < 2 {
        return Ok(items.len());
    }
    let (descends, mut end) = (less(items[1], items[0])?, 2);
    while end < items.len() && less(items[end], items[end - 1])? == descends {
        end += 1;
    }
    if descends {
        items[..end].reverse();
    }
    while end < wanted.min(items.len()) {
        let item = items[end];
        let place = bisect(items, 0..end, |other| Ok(!less(item, other)?))?;
        items.copy_within(place..end, place + 1);
        items[place] = item;
        end += 1;
    }
    Ok(end)
}

/// The first position in `range` whose item does not go before.
fn bisect<T: Copy, E>(
    items: &[T],
    mut range: Range<usize>,
    mut goes_before: impl FnMut(T) -> Result<bool, E>,
) -> Result<usize, E> {
    while !range.is_empty() {
        let middle = range.start.midpoint(range.end);
        if goes_before(items[middle])? { range.start = middle + 1 } else { range.end = middle }
    }
    Ok(range.start)
}

/// As `bisect`, in time that grows with the answer rather than with the length.
fn gallop<T: Copy, E>(items: &[T], mut goes_before: impl FnMut(T) -> Result<bool, E>) -> Result<usize, E> {
    let (mut known, mut probe) = (0, 0);
    while probe < items.len() && goes_before(items[probe])? {
        (known, probe) = (probe + 1, probe * 2 + 1);
    }
    bisect(items, known..probe.min(items.len()), goes_before)
}

/// Merges the sorted halves of `items` that meet at `middle`.
fn merge<T: Copy, E>(
    items: &mut [T],
    middle: usize,
    spare: &mut Vec<T>,
    less: &mut impl FnMut(T, T) -> Result<bool, E>,
) -> Result<(), E> {
    let mut out = gallop(&items[..middle], |item| Ok(!less(items[middle], item)?))?;
    spare.clear();
    spare.extend_from_slice(&items[out..middle]);
    let (mut left, mut right) = (&spare[..], middle);
    let (mut right_won, mut streak) = (true, 0);
    while let (Some(&from_left), Some(&from_right)) = (left.first(), items.get(right)) {
        // Where the search above, or a gallop, stopped, the other side is known to win.
        let right_wins = if streak == 0 { right_won } else { less(from_right, from_left)? };
        streak = if right_wins == right_won { streak + 1 } else { 1 };
        right_won = right_wins;
        let mut count = 1;
        if streak >= GALLOP_AFTER {
            count += match right_wins {
                true => gallop(&items[right + 1..], |item| less(item, from_left))?,
                false => gallop(&left[1..], |item| Ok(!less(from_right, item)?))?,
            };
            (right_won, streak) = (!right_wins, 0);
        }
        if right_wins {
            items.copy_within(right..right + count, out);
            right += count;
        } else {
            items[out..out + count].copy_from_slice(&left[..count]);
            left = &left[count..];
        }
        out += count;
    }
    items[out..out + left.len()].copy_from_slice(left);
    Ok(())
}
