//! What a folder can restore, as the labels of its files say.
//!
//! There is no index, since that would be a file that changes. Log files are numbered without gaps
//! and each names the one before it, so any that is missing but the newest shows.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Result, bail};
use kidoku_model::Timestamp;
use kidoku_model::follow::{BaseLabel, Label, LogLabel, Part, Source};

use super::file::{Kind, Name, Saved};
use super::time::show;

/// The most flaws, or stretches of time, that a message names.
const MOST_NAMED: usize = 8;

pub struct Listed<L> {
    pub label: L,
    pub series: u64,
    pub bytes: u64,
}

#[derive(Default)]
pub struct Catalog {
    /// As the newest sound file has it.
    pub source: Option<Source>,
    pub bases: BTreeMap<u64, Listed<BaseLabel>>,
    /// Without their positions, which would outweigh all the rest.
    pub logs: BTreeMap<u64, Listed<LogLabel>>,
    /// The cluster that each base is of.
    clusters: BTreeMap<u64, String>,
    /// The files that cannot be used, and why. They are in neither list above.
    pub flaws: BTreeMap<Name, String>,
}

/// The times that one base can restore, with the log files from its own number to `last_log`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coverage {
    pub base: u64,
    pub last_log: u64,
    pub from: Timestamp,
    pub to: Timestamp,
}

/// In order. Other files may share the folder, such as those of a sync tool.
pub fn names(folder: &Path) -> Result<Vec<Name>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        names.extend(entry?.file_name().to_str().and_then(Name::parse));
    }
    names.sort_unstable();
    Ok(names)
}

impl Catalog {
    pub fn read(folder: &Path) -> Result<Self> {
        let mut catalog = Self::default();
        for name in names(folder)? {
            match Saved::open(folder, name) {
                Ok(saved) => catalog.add(saved.label, saved.bytes),
                Err(error) => catalog.reject(name, &error),
            }
        }
        catalog.find_holes();
        Ok(catalog)
    }

    fn add(&mut self, Label { source, number, series, part, .. }: Label, bytes: u64) {
        match part {
            Part::Base(label) => {
                self.bases.insert(number, Listed { label, series, bytes });
                self.clusters.insert(number, source.cluster.clone());
            }
            Part::Log(label) => {
                let label = LogLabel { positions: Vec::new(), ..label };
                self.logs.insert(number, Listed { label, series, bytes });
            }
        }
        self.source = Some(source);
    }

    /// Two backups that were copied to one place can both cover a time, and only one is meant.
    pub fn check_one_cluster(&self) -> Result<()> {
        let coverages = self.coverages();
        let mut bases = coverages.iter().map(|it| (Name::base(it.base), &self.clusters[&it.base]));
        if let Some((first, ours)) = bases.next()
            && let Some((second, other)) = bases.find(|(_, cluster)| *cluster != ours)
        {
            bail!(
                "it mixes two backups: {first} is of cluster {ours:?}, and {second} of {other:?}; \
                 give each a folder of its own"
            );
        }
        Ok(())
    }

    pub fn reject(&mut self, name: Name, error: &anyhow::Error) {
        match name.kind {
            Kind::Base => drop(self.bases.remove(&name.number)),
            Kind::Log => drop(self.logs.remove(&name.number)),
        }
        let is_missing = error
            .downcast_ref()
            .is_some_and(|it: &std::io::Error| it.kind() == ErrorKind::NotFound);
        let why = if is_missing { "it is missing".to_owned() } else { format!("{error:#}") };
        self.flaws.insert(name, why);
    }

    /// The highest number that any file has, or should have.
    pub fn last_number(&self) -> u64 {
        let flawed = self.flaws.keys().next_back().map(|name| &name.number);
        let last = [self.bases.keys().next_back(), self.logs.keys().next_back(), flawed];
        last.into_iter().flatten().copied().max().unwrap_or(0)
    }

    /// Notes the files that others name, and that are absent or are not the ones meant.
    fn find_holes(&mut self) {
        let first = self.logs.keys().next().copied().unwrap_or_default();
        let (mut holes, mut before) = (Vec::new(), None::<(u64, u64)>);
        for (&number, Listed { label, .. }) in &self.logs {
            match before {
                Some((last, _)) if last + 1 < number => {
                    let why = match number - last - 2 {
                        0 => "it is missing".to_owned(),
                        more => format!("it is missing, and so are the next {more}"),
                    };
                    holes.push((Name::log(last + 1), why));
                }
                Some((last, id)) if label.previous.is_some_and(|previous| previous != id) => {
                    let why = format!("it does not follow {}", Name::log(last));
                    holes.push((Name::log(number), why));
                }
                _ => {}
            }
            before = Some((number, label.id));
            // `--keep` deletes an older base, with the log files up to the next.
            let is_wanted = |base: &u64| *base >= first || self.bases.is_empty();
            let base = label.base.filter(|base| is_wanted(base) && !self.bases.contains_key(base));
            holes.extend(base.map(|base| (Name::base(base), "it is missing".to_owned())));
        }
        for (&number, base) in &self.bases {
            match self.logs.get(&number) {
                None => holes.push((Name::log(number), "it is missing".to_owned())),
                Some(log) if log.label.id != base.label.log => {
                    let why = format!("it is not from the same backup as {}", Name::log(number));
                    holes.push((Name::base(number), why));
                }
                Some(_) => {}
            }
        }
        for (name, why) in holes {
            self.flaws.entry(name).or_insert(why);
        }
    }

    /// From the oldest base to the newest. One is left out until the log has reached its time.
    pub fn coverages(&self) -> Vec<Coverage> {
        let mut coverages = Vec::new();
        for (&base, listed) in &self.bases {
            let Some(first) = self.logs.get(&base).filter(|it| it.label.id == listed.label.log)
            else {
                continue;
            };
            let (mut last_log, mut last) = (base, first);
            while let Some(next) = self.logs.get(&(last_log + 1))
                && next.label.previous == Some(last.label.id)
            {
                (last_log, last) = (last_log + 1, next);
            }
            let (from, to) = (listed.label.from, last.label.covered);
            coverages.extend((from <= to).then_some(Coverage { base, last_log, from, to }));
        }
        coverages
    }

    /// The stretches of time that can be restored, in order and apart.
    pub fn times(&self) -> Vec<(Timestamp, Timestamp)> {
        let mut times: Vec<_> = self.coverages().iter().map(|it| (it.from, it.to)).collect();
        times.sort_unstable();
        times.dedup_by(|next, kept| {
            let overlaps = next.0 <= kept.1;
            if overlaps {
                kept.1 = kept.1.max(next.1);
            }
            overlaps
        });
        times
    }

    /// A sentence that names those times, or the newest of them.
    pub fn describe_times(&self) -> String {
        let times = self.times();
        let older = times.len().saturating_sub(MOST_NAMED);
        let named =
            times[older..].iter().map(|it| format!("from {} to {}", show(it.0), show(it.1)));
        let named = named.collect::<Vec<_>>().join(", and ");
        match (times.len(), older) {
            (0, _) => "No time can be restored".to_owned(),
            (_, 0) => format!("It can restore any time {named}"),
            _ => format!("It can restore any time {named}, and {older} earlier stretches"),
        }
    }

    /// A sentence for each file that cannot be used, or for the newest of them.
    pub fn describe_flaws(&self) -> Vec<String> {
        let older = self.flaws.len().saturating_sub(MOST_NAMED);
        let named = self.flaws.iter().skip(older).map(|(name, why)| format!("{name}: {why}"));
        named.chain((older > 0).then(|| format!("{older} earlier files cannot be used"))).collect()
    }

    /// The oldest base that is needed to restore `horizon` and every later time that can be now.
    pub fn oldest_needed(&self, horizon: Timestamp) -> Option<u64> {
        let coverages = self.coverages();
        let start = coverages.iter().rposition(|coverage| coverage.from <= horizon)?;
        // A clock that was set back can leave an older base with later times.
        let reaches_further = |it: &&Coverage| it.to > horizon.max(coverages[start].to);
        Some(coverages[..start].iter().find(reaches_further).unwrap_or(&coverages[start]).base)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Log file N covers up to second 10 N, and base N restores from five seconds later.
    fn catalog(bases: &[u64], logs: &[u64], begins_series: u64) -> Catalog {
        let (mut catalog, at) = (Catalog::default(), |seconds| Timestamp(seconds as i64));
        let logs = logs.iter().map(|&number| {
            let label = LogLabel {
                id: number,
                previous: (number != begins_series).then_some(number - 1),
                base: (number > 1).then_some(1),
                oldest: None,
                covered: at(10 * number),
                reached: Default::default(),
                positions: Vec::new(),
            };
            (number, Part::Log(label))
        });
        let bases =
            bases.iter().map(|&log| (log, Part::Base(BaseLabel { log, from: at(10 * log + 5) })));
        for (number, part) in logs.chain(bases) {
            catalog
                .add(Label { source: Source::default(), number, series: 0, checksum: 0, part }, 0);
        }
        catalog.find_holes();
        catalog
    }

    fn times(catalog: &Catalog) -> Vec<(i64, i64)> {
        catalog.times().into_iter().map(|(from, to)| (from.0, to.0)).collect()
    }

    #[test]
    fn coverage_ends_at_a_missing_file_or_a_new_series_and_begins_again_at_a_base() {
        let whole = catalog(&[1, 4], &[1, 2, 3, 4, 5, 6], 1);
        assert!(times(&whole) == [(15, 60)] && whole.flaws.is_empty());
        let broken = catalog(&[1, 4], &[1, 2, 3, 4, 5, 6], 4);
        assert!(times(&broken) == [(15, 30), (45, 60)] && broken.flaws.is_empty());
        let holed = catalog(&[1, 4], &[1, 2, 4, 5, 6], 1);
        assert_eq!(times(&holed), [(15, 20), (45, 60)]);
        assert_eq!(holed.describe_flaws(), ["000000000003.log: it is missing"]);
        let baseless = catalog(&[], &[1, 2], 1);
        assert_eq!(baseless.describe_flaws(), ["000000000001.base: it is missing"]);
        let pruned = catalog(&[4], &[4, 5], 1);
        assert!(times(&pruned) == [(45, 50)] && pruned.flaws.is_empty());
    }

    #[test]
    fn a_folder_that_could_restore_either_of_two_clusters_is_refused() {
        let mut mixed = catalog(&[1, 4], &[1, 2, 3, 4, 5, 6], 4);
        assert!(mixed.check_one_cluster().is_ok());
        mixed.clusters.insert(4, "other".to_owned());
        let why = mixed.check_one_cluster().unwrap_err().to_string();
        assert!(why.contains(r#"000000000004.base of "other""#), "{why}");
    }

    #[test]
    fn a_base_is_needed_until_a_later_one_restores_the_start_of_the_window() {
        let whole = catalog(&[1, 4, 6], &[1, 2, 3, 4, 5, 6], 1);
        let needed = [14, 44, 45, 99].map(|horizon| whole.oldest_needed(Timestamp(horizon)));
        // The log has not yet reached the time of the last base.
        assert_eq!(needed, [None, Some(1), Some(4), Some(4)]);
    }
}
