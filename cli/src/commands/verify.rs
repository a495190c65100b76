//! `skewlab verify`.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

use rayon::prelude::*;
use store::{Gathered, Store};
use study::snapshot::RebuildError;
use study::{Id, Slot, Snapshot};

use crate::error::{Error, Result};
use crate::output::{note, print};
use crate::recompute::recompute;
use crate::words::counted;

const DIFFERENCES_SHOWN: usize = 10;

/// Print the digest of the results, and recompute a sample to compare bit for bit
#[derive(clap::Args)]
pub struct Arguments {
    /// The results directory
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    /// How many rows to recompute, drawn anew each time
    #[arg(long, value_name = "N", default_value_t = 20)]
    sample: usize,
}

impl Arguments {
    pub fn run(self) -> Result {
        let store = Store::open(&self.directory)?;
        let (gathered, sample) = read_and_sample(&store, self.sample)?;
        print(gathered.digest)?;
        note(format!("the digest covers {} of {} rows", gathered.rows, gathered.rows_total));

        let advice = |damage| format!("{damage}; remove it, and the next run restores its rows");
        let mut faults: Vec<String> = gathered.damaged.iter().map(advice).collect();
        faults.extend(gathered.conflicts);
        faults.extend(compare(&store, &sample)?);
        match faults.is_empty() {
            true => Ok(()),
            false => Err(Error::failure(faults.join("\n"))),
        }
    }
}

/// The sample is of successful rows only: a failed one may have failed by killing its process.
fn read_and_sample(store: &Store, size: usize) -> Result<(Gathered, Vec<(Slot, Id)>)> {
    let (lottery, mut drawn) = (RandomState::new(), BinaryHeap::new());
    // Users' own methods are the likeliest to differ, so each gets a row.
    let mut external = BTreeMap::new();
    let calls = Calls::of(store.snapshot());
    let gathered = store.read(
        |_| true,
        |rows| {
            for index in (0..rows.slots.len()).filter(|&index| rows.is_ok(index)) {
                let (slot, fingerprint) = (rows.slots[index], rows.fingerprints[index]);
                let ticket = (lottery.hash_one(slot), slot, fingerprint);
                for call in calls.at(slot).filter(|_| size > 0) {
                    let kept = external.entry(call).or_insert(ticket);
                    *kept = ticket.min(*kept);
                }
                drawn.push(ticket);
                if drawn.len() > size {
                    drawn.pop();
                }
            }
        },
    )?;
    let sample: BTreeSet<_> = drawn.into_iter().chain(external.into_values()).collect();
    Ok((gathered, sample.into_iter().map(|(_, slot, stored)| (slot, stored)).collect()))
}

/// The `call` of each external method, by scenario and by pipeline.
struct Calls([Vec<Vec<String>>; 2]);

impl Calls {
    fn of(Snapshot { scenarios, pipelines, .. }: &Snapshot) -> Self {
        Self([
            scenarios.iter().map(|it| Vec::from_iter(it.external().map(|it| it.1.call))).collect(),
            pipelines.iter().map(|it| it.externals().map(|it| it.1.call).collect()).collect(),
        ])
    }

    fn at(&self, slot: Slot) -> impl Iterator<Item = &String> {
        self.0[0][slot.scenario].iter().chain(&self.0[1][slot.pipeline])
    }
}

/// Recomputes the sample, and gives the faults.
fn compare(store: &Store, sample: &[(Slot, Id)]) -> Result<Vec<String>> {
    let threads = worker::thread_pool(worker::available_threads()).map_err(Error::failure)?;
    let agrees =
        |&(slot, stored): &(Slot, Id)| recompute(store, slot).map(|it| it.fingerprint == stored);
    let verdicts: Vec<_> = threads.install(|| sample.par_iter().map(agrees).collect());
    let (mut equal, mut differing) = (0, BTreeSet::new());
    let (mut changes, mut faults) = (BTreeSet::new(), BTreeSet::new());
    for ((slot, _), verdict) in sample.iter().zip(verdicts) {
        match verdict {
            Ok(true) => equal += 1,
            Ok(false) => _ = differing.insert(*slot),
            Err(change @ RebuildError::Changed { .. }) => _ = changes.insert(change.to_string()),
            Err(fault) => _ = faults.insert(fault.to_string()),
        }
    }
    changes.iter().for_each(note);
    if !sample.is_empty() {
        let recomputed = counted(equal + differing.len(), "row");
        note(format!(
            "recomputed {recomputed}: {equal} equal bit for bit, {} not",
            differing.len()
        ));
    }
    let calls = Calls::of(store.snapshot());
    let suspects = differing.iter().map(|&slot| Vec::from_iter(calls.at(slot).cloned()));
    faults.extend(suspects.filter(|calls| !calls.is_empty()).map(|calls| {
        let calls = calls.join("` or `");
        format!("`{calls}` is not deterministic: it must take all its randomness from its `seed`")
    }));
    let differences = differing.into_iter().take(DIFFERENCES_SHOWN).map(|slot| {
        format!("recomputing gives other values for {}", store.snapshot().describe(slot))
    });
    Ok(faults.into_iter().chain(differences).collect())
}
