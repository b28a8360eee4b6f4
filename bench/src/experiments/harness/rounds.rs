//! Compares the CPU time of two kinds of work finely, on a machine whose speed wanders.
//!
//! In a *round* each side has one short turn, so both meet nearly the same machine. The result is
//! the median of the rounds' ratios, which a few disturbed rounds do not move.

use anyhow::Result;

use super::rig::Rig;
use super::timing::in_turn;

/// What an operation cost in each round: on the base side, and on the other.
#[derive(Default)]
pub struct Rounds(Vec<[f64; 2]>);

/// The CPU time that the rig's servers spend during `work`, for each of its operations.
pub async fn cpu_micros_each<T>(
    rig: &Rig,
    operations: usize,
    work: impl Future<Output = Result<T>>,
) -> Result<f64> {
    let before = rig.thread_times()?;
    work.await?;
    Ok(1e6 * rig.thread_times()?.since(&before).as_secs_f64() / operations as f64)
}

/// The value that has `offset` more values below it than the median has.
fn near_median(values: impl Iterator<Item = f64>, offset: f64) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    let last = values.len().saturating_sub(1) as f64;
    let place = (last / 2.0 + offset).clamp(0.0, last);
    let at = |place: f64| values.get(place as usize).copied().unwrap_or(f64::NAN);
    at(place.floor()).midpoint(at(place.ceil()))
}

impl Rounds {
    /// `turn` is given the side, 0 for the base or 1, and returns what an operation cost.
    pub async fn play(
        &mut self,
        rounds: usize,
        mut turn: impl AsyncFnMut(usize) -> Result<f64>,
    ) -> Result<()> {
        for _ in 0..rounds {
            let mut costs = [0.0; 2];
            for side in in_turn(self.0.len()) {
                costs[side] = turn(side).await?;
            }
            self.0.push(costs);
        }
        Ok(())
    }

    fn ratios(&self) -> impl Iterator<Item = f64> {
        self.0.iter().map(|[base, other]| other / base)
    }

    pub fn ratio(&self) -> f64 {
        near_median(self.ratios(), 0.0)
    }

    /// Where the true median lies, with 95% confidence. The number of rounds that fall below it is
    /// binomial, with a deviation of half the root of their number.
    pub fn bounds(&self) -> [f64; 2] {
        let reach = (self.0.len() as f64).sqrt();
        [-reach, reach].map(|offset| near_median(self.ratios(), offset))
    }

    /// Noisier than the median, but it counts rare work such as a flush.
    pub fn ratio_of_totals(&self) -> f64 {
        let total = |side: usize| self.0.iter().map(|costs| costs[side]).sum::<f64>();
        total(1) / total(0)
    }

    pub fn medians(&self) -> [f64; 2] {
        [0, 1].map(|side| near_median(self.0.iter().map(|costs| costs[side]), 0.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn three_percent_shows_through_drift_stalls_and_the_cost_of_going_first() {
        for slowdown in [1.0, 1.03] {
            let (mut rounds, mut random) = (Rounds::default(), fastrand::Rng::with_seed(1));
            let mut turns = 0;
            let turn = async |side: usize| {
                turns += 1;
                let drift = 2.0 + (f64::from(turns) / 50.0).sin();
                let first = if turns % 2 == 1 { 1.02 } else { 1.0 };
                let noise = if random.u8(..20) == 0 { 3.0 } else { 1.0 + random.f64() / 10.0 };
                Ok([1.0, slowdown][side] * drift * first * noise)
            };
            rounds.play(200, turn).await.unwrap();
            let [low, high] = rounds.bounds();
            assert!(low < slowdown && slowdown < high && high - low < 0.03, "{low} to {high}");
            assert!((rounds.ratio() - slowdown).abs() < 0.01, "{}", rounds.ratio());
        }
    }
}
