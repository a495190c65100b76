//! The memory that this process may use.

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// In bytes: its share of its Slurm allocation, within its control group's limit and the machine.
pub fn available_memory() -> usize {
    let allocated = slurm_bytes(|name| std::env::var(name).ok()?.parse().ok());
    allocated.into_iter().chain(system_bytes()).min().unwrap_or(usize::MAX)
}

fn system_bytes() -> Option<usize> {
    let (mut system, own) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    let (only_own, no_details) = (ProcessesToUpdate::Some(&[own]), ProcessRefreshKind::nothing());
    system.refresh_processes_specifics(only_own, false, no_details);
    let group = system.process(own).and_then(|process| process.cgroup_limits());
    group.map_or(system.total_memory(), |limits| limits.total_memory).try_into().ok()
}

fn slurm_bytes(number: impl Fn(&str) -> Option<usize>) -> Option<usize> {
    let count = |name| number(name).unwrap_or(1).max(1);
    let megabytes = match number("SLURM_MEM_PER_CPU") {
        Some(each) => each * number("SLURM_CPUS_PER_TASK").unwrap_or(count("SLURM_CPUS_ON_NODE")),
        None => {
            let tasks_here = count("SLURM_NTASKS").div_ceil(count("SLURM_JOB_NUM_NODES"));
            number("SLURM_MEM_PER_NODE")? / tasks_here
        }
    };
    // `--mem=0` asks for all that the node has.
    (megabytes > 0).then(|| megabytes.saturating_mul(1 << 20))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_task_gets_its_share_of_the_allocation() {
        let megabytes = |set: &[(&str, usize)]| {
            let number = |name: &str| Some(set.iter().find(|it| name.ends_with(it.0))?.1);
            slurm_bytes(number).map(|bytes| bytes >> 20)
        };
        assert_eq!(megabytes(&[]), None);
        assert_eq!(megabytes(&[("MEM_PER_NODE", 0)]), None);
        assert_eq!(megabytes(&[("MEM_PER_CPU", 256), ("CPUS_PER_TASK", 8)]), Some(2048));
        assert_eq!(megabytes(&[("MEM_PER_NODE", 900), ("NTASKS", 6), ("NUM_NODES", 2)]), Some(300));
    }

    #[test]
    fn the_machine_has_a_limit() {
        assert!(system_bytes().is_some_and(|bytes| bytes > 1 << 26));
    }
}
