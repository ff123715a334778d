//! `_random`: the Mersenne Twister MT19937, seeded and read as CPython does, so that a seed gives the same numbers.

use crate::builtins::int;
use crate::ops::native::prelude::*;
use crate::sync::{AtomicU32, Relaxed};

pub static MODULE: ModuleDef =
    ModuleDef { name: "_random", doc: "The core generator of `random`.", classes: &[&RANDOM], ..ModuleDef::EMPTY };

const WORDS: usize = 624;
const MIDDLE: usize = 397;

type State = [u32; WORDS];

traced! {
    /// Both fields are used only under the object's lock, which costs the thread that made it no atomic operation.
    pub struct Twister {
        words: Box<[AtomicU32; WORDS]>,
        next: Scalar<usize>,
    }
}

class! {
    /// A generator of pseudo-random numbers, with a state of its own.
    static RANDOM = "_random.Random" for Twister, members [METHODS], flags [BASE];
}

impl Twister {
    fn load(&self) -> State {
        self.words.each_ref().map(|word| word.load(Relaxed))
    }

    fn store(&self, state: &State, next: usize) {
        self.words.iter().zip(state).for_each(|(word, &value)| word.store(value, Relaxed));
        self.next.set(next);
    }

    #[cold]
    fn twist(&self) {
        let mut state = self.load();
        let mut renew = |at: usize, next: usize, far: usize| {
            let joined = state[at] & 0x8000_0000 | state[next] & 0x7fff_ffff;
            state[at] = state[far] ^ joined >> 1 ^ ((joined & 1).wrapping_neg() & 0x9908_b0df);
        };
        // In stretches where no index wraps round, which the compiler can vectorize.
        (0..WORDS - MIDDLE).for_each(|at| renew(at, at + 1, at + MIDDLE));
        (WORDS - MIDDLE..WORDS - 1).for_each(|at| renew(at, at + 1, at + MIDDLE - WORDS));
        renew(WORDS - 1, 0, MIDDLE - 1);
        self.store(&state, 0);
    }

    /// The top `bits`, from 1 to 32, of the next word.
    #[inline(always)]
    fn take(&self, bits: usize) -> u64 {
        if self.next.get() >= WORDS {
            self.twist();
        }
        let at = self.next.get();
        self.next.set(at + 1);
        let mut word = self.words[at].load(Relaxed);
        word ^= word >> 11;
        word ^= word << 7 & 0x9d2c_5680;
        word ^= word << 15 & 0xefc6_0000;
        u64::from((word ^ word >> 18) >> (32 - bits))
    }

    /// From 0 to 64 bits.
    #[inline]
    fn take_limb(&self, bits: usize) -> u64 {
        match bits {
            0 => 0,
            1..=32 => self.take(bits),
            _ => self.take(32) | self.take(bits - 32) << 32,
        }
    }
}

/// The reference implementation's seeding from an array.
fn state_from_key(key: &[u32]) -> State {
    let spread = |word: u32, factor: u32| (word ^ word >> 30).wrapping_mul(factor);
    let mut state = [19_650_218; WORDS];
    for at in 1..WORDS {
        state[at] = spread(state[at - 1], 1_812_433_253).wrapping_add(at as u32);
    }
    let mut positions = (1..WORDS).cycle();
    let mut before = state[0];
    for ((offset, &word), at) in key.iter().enumerate().cycle().take(key.len().max(WORDS)).zip(&mut positions) {
        state[at] = (state[at] ^ spread(before, 1_664_525)).wrapping_add(word).wrapping_add(offset as u32);
        before = state[at];
    }
    for at in positions.take(WORDS - 1) {
        state[at] = (state[at] ^ spread(before, 1_566_083_941)).wrapping_sub(at as u32);
        before = state[at];
    }
    state[0] = 0x8000_0000;
    state
}

fn seed(t: &Thread, twister: Gc<Twister>, seed: Value) -> Result<()> {
    let split = |limbs: &[u64]| scratch::collect(limbs.iter().flat_map(|&limb| [limb as u32, (limb >> 32) as u32]));
    let mut key = if seed.is_none() {
        let mut bytes = [0; WORDS * 4];
        getrandom::fill(&mut bytes).map_err(|cause| error!(OSError, "no randomness to seed with: {cause}"))?;
        bytes.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect()
    } else if seed.is_int() {
        int::with_limbs(seed, split)
    } else {
        split(&[ops::hash(t, seed)? as u64])
    };
    key.pop_if(|high| *high == 0);
    let state = state_from_key(&key);
    let _lock = twister.lock(t);
    twister.store(&state, WORDS);
    Ok(())
}

#[inline]
fn random_bits(t: &Thread, twister: Gc<Twister>, count: usize) -> Result<Value> {
    if count <= 64 {
        let _lock = twister.lock(t);
        return twister.take_limb(count).into_value(t);
    }
    t.reserve(count / 8, 1)?;
    let room = count.div_ceil(64).try_into().map_err(|_| Error::out_of_memory())?;
    let _lock = twister.lock(t);
    Ok(Int::filled(t, false, room, |limbs| {
        limbs.iter_mut().enumerate().for_each(|(at, limb)| *limb = twister.take_limb((count - at * 64).min(64)));
    }))
}

fn set_state(t: &Thread, twister: Gc<Twister>, saved: Value) -> Result<()> {
    let saved = saved.cast::<Tuple>().ok_or_else(|| error!(TypeError, "state vector must be a tuple"))?.items();
    if saved.len() != WORDS + 1 {
        raise!(ValueError, "state vector is the wrong size");
    }
    let mut state = [0; WORDS];
    for (word, &value) in state.iter_mut().zip(saved) {
        if !value.is_int() {
            raise!(TypeError, "an integer is required");
        }
        let unsigned = value.as_i128().and_then(|value| u64::try_from(value).ok());
        *word = unsigned.ok_or_else(|| error!(OverflowError, "Python int out of range for C unsigned long"))? as u32;
    }
    let next = usize::try_from(ops::to_i64(t, saved[WORDS])?).ok().filter(|&next| next <= WORDS);
    let next = next.ok_or_else(|| error!(ValueError, "invalid state"))?;
    let _lock = twister.lock(t);
    twister.store(&state, next);
    Ok(())
}

methods! { METHODS:
    fn __new__(t, class: Gc<Type>, ..arguments) -> Result<Gc<Twister>> {
        let words = Box::new([const { AtomicU32::new(0) }; WORDS]);
        t.new_as(class, Twister { words, next: Scalar::default() })
    }

    fn __init__(t, this: Gc<Twister>, n: Value = Value::NONE, /) -> Result<()> { seed(t, this, n) }

    /// Starts afresh from an int, from the hash of another object, or by default from the system's randomness.
    fn seed(t, this: Gc<Twister>, n: Value = Value::NONE, /) -> Result<()> { seed(t, this, n) }

    /// A float from 0 up to 1.
    fn random(t, this: Gc<Twister>) -> f64 {
        let _lock = this.lock(t);
        (this.take(27) << 26 | this.take(26)) as f64 / (1u64 << 53) as f64
    }

    /// An int of k random bits.
    fn getrandbits(t, this: Gc<Twister>, k: usize, /) -> Result<Value> { random_bits(t, this, k) }

    /// The state, as a tuple for `setstate`.
    fn getstate(t, this: Gc<Twister>) -> Gc<Tuple> {
        let _lock = this.lock(t);
        let words = this.load().into_iter().chain([this.next.get() as u32]);
        Values::collect(t, words.map(|word| Value::small(word.into()))).into_tuple()
    }

    /// Returns to a state that `getstate` gave.
    fn setstate(t, this: Gc<Twister>, state: Value, /) -> Result<()> { set_state(t, this, state) }
}
