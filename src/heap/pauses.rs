//! A histogram of pauses, of a fixed size however long the runtime lives.

use std::time::Duration;

/// Buckets for each doubling of the length, so a percentile is at most an eighth too long.
const STEPS: usize = 8;
/// Enough for 2^20 µs. The last bucket takes whatever is longer.
const BUCKETS: usize = 18 * STEPS;

pub struct Pauses([u64; BUCKETS]);

impl Default for Pauses {
    fn default() -> Pauses {
        Pauses([0; BUCKETS])
    }
}

/// Every pause in the bucket is shorter than this.
fn ceiling(bucket: usize) -> Duration {
    let (doublings, step) = (bucket / STEPS, bucket % STEPS + 1);
    Duration::from_micros(if doublings == 0 { step } else { (STEPS + step) << (doublings - 1) } as u64)
}

impl Pauses {
    pub fn record(&mut self, pause: Duration) {
        self.0[(0..BUCKETS).find(|&bucket| pause < ceiling(bucket)).unwrap_or(BUCKETS - 1)] += 1;
    }

    /// A length that `percent` of the pauses did not reach; zero if there were none.
    pub fn percentile(&self, percent: u64) -> Duration {
        let (wanted, mut seen) = ((self.0.iter().sum::<u64>() * percent).div_ceil(100), 0);
        let reaches = |count: &u64| {
            seen += count;
            seen >= wanted.max(1)
        };
        self.0.iter().position(reaches).map_or(Duration::ZERO, ceiling)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentile_is_at_most_an_eighth_too_long() {
        let mut pauses = Pauses::default();
        assert_eq!(pauses.percentile(99), Duration::ZERO);
        (1..=1000).for_each(|step| pauses.record(Duration::from_micros(step * 10)));
        for percent in [1, 50, 99, 100] {
            let (exact, given) = (Duration::from_micros(percent * 100), pauses.percentile(percent));
            assert!(exact < given && given <= exact * 9 / 8, "{given:?} for {exact:?}");
        }
    }
}
