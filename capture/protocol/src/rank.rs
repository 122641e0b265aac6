//! A process's place in an MPI or Slurm job, as its environment tells it.

use serde::{Deserialize, Serialize};

/// The variables that one kind of job launcher sets.
struct Variables {
    rank: &'static str,
    /// The first of these that is set has the number of ranks.
    sizes: &'static [&'static str],
    /// The number of ranks on this host.
    local_size: Option<&'static str>,
    /// Together with Slurm's job, these tell one start of the ranks from another.
    job: &'static [&'static str],
}

/// Slurm comes last, since its variables are inherited by the ranks of an `mpirun` inside its job.
const LAUNCHERS: [Variables; 5] = [
    Variables {
        rank: "OMPI_COMM_WORLD_RANK",
        sizes: &["OMPI_COMM_WORLD_SIZE"],
        local_size: Some("OMPI_COMM_WORLD_LOCAL_SIZE"),
        job: &["PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid"],
    },
    Variables {
        rank: "PMIX_RANK",
        sizes: &["PMI_SIZE", "SLURM_STEP_NUM_TASKS"],
        local_size: None,
        job: &["PMIX_NAMESPACE"],
    },
    Variables { rank: "PMI_RANK", sizes: &["PMI_SIZE"], local_size: Some("MPI_LOCALNRANKS"), job: &["PMI_JOBID"] },
    Variables {
        rank: "MV2_COMM_WORLD_RANK",
        sizes: &["MV2_COMM_WORLD_SIZE"],
        local_size: Some("MV2_COMM_WORLD_LOCAL_SIZE"),
        job: &[],
    },
    Variables {
        rank: "SLURM_PROCID",
        sizes: &["SLURM_STEP_NUM_TASKS", "SLURM_NTASKS"],
        local_size: None,
        job: &["SLURM_STEP_ID"],
    },
];

/// One rank of a job.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rank {
    pub number: u64,
    /// How many ranks the job has, if its launcher says.
    pub size: Option<u64>,
    /// Whether all of them are known to run on this host.
    pub on_one_host: bool,
    /// What the job is called. Empty if its launcher does not say.
    pub job: String,
}

impl Rank {
    pub fn of_this_process() -> Option<Self> {
        Self::read(|name| std::env::var(name).ok())
    }

    fn read(variable: impl Fn(&str) -> Option<String>) -> Option<Self> {
        let numeric = |name: &str| variable(name)?.parse::<u64>().ok();
        let (launcher, number) = LAUNCHERS.iter().find_map(|launcher| Some((launcher, numeric(launcher.rank)?)))?;

        let size = launcher.sizes.iter().find_map(|name| numeric(name));
        let on_one_host = match launcher.local_size.and_then(numeric) {
            Some(local_size) => Some(local_size) == size,
            None => numeric("SLURM_STEP_NUM_NODES") == Some(1),
        };
        let names: Vec<_> = ["SLURM_JOB_ID"].iter().chain(launcher.job).filter_map(|name| variable(name)).collect();
        Some(Self { number, size, on_one_host, job: names.join(" ") })
    }
}

/// The number of this process's rank in an MPI or Slurm job.
pub fn rank() -> Option<u64> {
    Rank::of_this_process().map(|rank| rank.number)
}

#[cfg(test)]
mod tests {
    use super::Rank;

    fn under(environment: &str) -> Option<Rank> {
        Rank::read(|name| {
            let mut entries = environment.split(' ').filter_map(|entry| entry.split_once('='));
            entries.find(|entry| entry.0 == name).map(|entry| entry.1.into())
        })
    }

    #[test]
    fn mpi_inside_a_batch_job_has_its_own_rank_and_size() {
        let rank = under("SLURM_JOB_ID=7 SLURM_PROCID=0 SLURM_NTASKS=8 PMI_RANK=1 PMI_SIZE=2 MPI_LOCALNRANKS=2");
        assert_eq!(rank, Some(Rank { number: 1, size: Some(2), on_one_host: true, job: "7".into() }));
    }

    #[test]
    fn the_first_rank_of_a_step_is_not_its_batch_script() {
        let script = "SLURM_JOB_ID=7 SLURM_PROCID=0 SLURM_NTASKS=8";
        assert_ne!(under(script), under(&format!("{script} SLURM_STEP_ID=0")));
    }

    #[test]
    fn a_size_alone_makes_no_rank() {
        assert_eq!(under("SLURM_NTASKS=8 PMI_RANK=none"), None);
    }
}
