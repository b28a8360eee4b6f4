//! Picks keys evenly, or with the skew of real traffic, where a few chats take most calls.

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Spread {
    Uniform,
    Zipf,
}

/// A distribution over `0..count`.
#[derive(Debug)]
pub enum Keys {
    Uniform(usize),
    /// The running sum of the keys' weights.
    Zipf(Vec<f64>),
}

impl Keys {
    /// Under Zipf, key `k` has weight `1 / (k + 1)^exponent`.
    pub fn new(spread: Spread, count: usize, exponent: f64) -> Self {
        match spread {
            Spread::Uniform => Self::Uniform(count),
            Spread::Zipf => {
                let sums = (1..=count).scan(0.0, |sum, rank| {
                    *sum += (rank as f64).powf(-exponent);
                    Some(*sum)
                });
                Self::Zipf(sums.collect())
            }
        }
    }

    pub fn pick(&self, random: &mut fastrand::Rng) -> usize {
        match self {
            Self::Uniform(count) => random.usize(..*count),
            Self::Zipf(sums) => {
                let point = random.f64() * sums.last().unwrap_or(&0.0);
                sums.partition_point(|sum| *sum < point)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zipf_picks_keys_in_inverse_proportion_to_rank() {
        let (keys, mut random) = (Keys::new(Spread::Zipf, 3, 1.0), fastrand::Rng::with_seed(1));
        let mut counts = [0_u32; 3];
        for _ in 0..11_000 {
            counts[keys.pick(&mut random)] += 1;
        }
        for (count, expected) in counts.into_iter().zip([6_000, 3_000, 2_000]) {
            assert!(count.abs_diff(expected) < 200, "{counts:?}");
        }
    }
}
