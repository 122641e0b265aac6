//! What the pool is given, and what it gives back.

use crate::worker::client::Worker;
use crate::worker::hindrance::Hindrance;
use clreplay_format::Hash;

/// What is known of a job before it runs. None of it changes a result.
#[derive(Debug, Clone)]
pub(crate) struct Job {
    /// For a display of the progress.
    pub name: String,
    /// Jobs with the same program go to one worker, which builds it once.
    pub program: Hash,
    /// A driver may compile each kernel of a program by itself.
    pub kernel: String,
    /// A guess at the time that its kernel takes to build, in any unit. The longest start first.
    pub effort: u64,
    /// The bytes of host memory that it may take, beside the worker's own.
    pub memory: u64,
}

/// How to do the jobs of one operation. A job may be done twice, and then only the second time counts.
pub(crate) trait Work: Sync {
    /// What goes with one worker from job to job.
    type Tools;
    type Output: Send;

    fn tools(&self, worker: &Worker) -> Self::Tools;

    /// Whether the results stay the same if one program's jobs get different tools.
    fn may_part_a_program(&self) -> bool {
        true
    }

    fn perform(&self, job: usize, worker: &mut Worker, tools: &mut Self::Tools) -> Self::Output;
}

pub(crate) struct Done<T> {
    pub output: T,
    /// How it had failed beside other jobs, before it was done alone. Any time-out in it is one that their load cannot
    /// explain.
    pub hindrance: Option<Hindrance>,
}
