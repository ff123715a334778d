//! Equality of short texts, for which a call to `memcmp` costs more than the comparison.

#[inline(always)]
fn ends<const N: usize>(bytes: &[u8]) -> Option<([u8; N], [u8; N])> {
    Some((*bytes.first_chunk()?, *bytes.last_chunk()?))
}

#[inline(always)]
pub fn same_bytes(lhs: &[u8], rhs: &[u8]) -> bool {
    match lhs.len() {
        len if len != rhs.len() => false,
        17.. => lhs == rhs,
        8.. => ends::<8>(lhs) == ends(rhs),
        4.. => ends::<4>(lhs) == ends(rhs),
        2.. => ends::<2>(lhs) == ends(rhs),
        _ => lhs.first() == rhs.first(),
    }
}
