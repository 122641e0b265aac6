//! Which job a free lane gets next.

use super::job::Job;
use super::machine::Room;
use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};
use std::time::Duration;

/// Less work than this is not worth a further build, however quick that is.
const LEAST_WORTH_SHARING: Duration = Duration::from_secs(2);

/// Jobs of one program, which one lane does in their order.
struct Batch {
    jobs: VecDeque<usize>,
    memory: u64,
    /// The time of its first job, which includes the build.
    first_time: Option<Duration>,
    later_time: Duration,
    later_count: u32,
}

impl Batch {
    fn new(jobs: VecDeque<usize>, memory: u64) -> Self {
        Self { jobs, memory, first_time: None, later_time: Duration::ZERO, later_count: 0 }
    }

    /// The time that its other jobs will take, if that is so long that a second build pays.
    fn time_to_share(&self) -> Option<Duration> {
        let left = self.later_time.checked_div(self.later_count)?.mul_f64(self.jobs.len() as f64);
        if left > LEAST_WORTH_SHARING.max(2 * self.first_time?) { Some(left) } else { None }
    }
}

pub(super) struct Schedule {
    waiting: VecDeque<Batch>,
    lanes: Vec<Option<Batch>>,
    memory: u64,
}

impl Schedule {
    pub(super) fn new(jobs: &[Job], room: Room) -> Self {
        let mut by_program = HashMap::<_, VecDeque<usize>>::new();
        for (index, job) in jobs.iter().enumerate() {
            by_program.entry(job.program).or_default().push_back(index);
        }
        let mut groups: Vec<_> = by_program.into_values().collect();
        groups.sort_by_cached_key(|group| (Reverse(effort_of(group, jobs)), group[0]));

        let mut waiting = VecDeque::new();
        for group in groups {
            let largest = group.iter().map(|&index| jobs[index].memory).max().unwrap_or(0);
            waiting.push_back(Batch::new(group, largest.saturating_add(room.memory_per_lane)));
        }
        Self { waiting, lanes: (0..room.lanes).map(|_| None).collect(), memory: room.memory }
    }

    /// None if the lane has nothing to do, at least until another finishes a job.
    pub(super) fn next(&mut self, lane: usize) -> Option<usize> {
        self.lanes[lane].take_if(|batch| batch.jobs.is_empty());
        if self.lanes[lane].is_none() {
            self.lanes[lane] = self.take_waiting().or_else(|| self.share_longest());
        }
        self.lanes[lane].as_mut()?.jobs.pop_front()
    }

    /// A batch is shared only once it has times.
    pub(super) fn note_time(&mut self, lane: usize, time: Duration) {
        let Some(batch) = &mut self.lanes[lane] else { return };
        if batch.first_time.is_none() {
            batch.first_time = Some(time);
        } else {
            batch.later_time += time;
            batch.later_count += 1;
        }
    }

    /// Gives up the rest of a lane's batch, which is likely to fare as its last job has.
    pub(super) fn give_up(&mut self, lane: usize) {
        self.lanes[lane] = None;
    }

    /// The memory that a further batch may take. The only one may take any.
    fn free_memory(&self) -> u64 {
        let used = self.lanes.iter().flatten().map(|batch| batch.memory).reduce(u64::saturating_add);
        used.map_or(u64::MAX, |used| self.memory.saturating_sub(used))
    }

    fn take_waiting(&mut self) -> Option<Batch> {
        let free = self.free_memory();
        let position = self.waiting.iter().position(|batch| batch.memory <= free)?;
        self.waiting.remove(position)
    }

    fn share_longest(&mut self) -> Option<Batch> {
        let free = self.free_memory();
        let fitting = self.lanes.iter_mut().flatten().filter(|batch| batch.memory <= free);
        let longest =
            fitting.filter(|batch| batch.time_to_share().is_some()).max_by_key(|batch| batch.time_to_share())?;
        let later_half = longest.jobs.split_off(longest.jobs.len() / 2);
        Some(Batch::new(later_half, longest.memory))
    }
}

fn effort_of(group: &VecDeque<usize>, jobs: &[Job]) -> u64 {
    let kernels: HashMap<_, _> = group.iter().map(|&index| (&jobs[index].kernel, jobs[index].effort)).collect();
    kernels.into_values().fold(0, u64::saturating_add)
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROOM: Room = Room { lanes: 2, memory: 100, memory_per_lane: 10 };

    fn job(program: &str, effort: u64, memory: u64) -> Job {
        Job { name: String::new(), program: blake3::hash(program.as_bytes()), kernel: "k".into(), effort, memory }
    }

    /// One program's jobs, of which the first lane has finished some in these seconds, and begun the next.
    fn after_times(count: usize, seconds: &[u64]) -> Schedule {
        let mut schedule = Schedule::new(&vec![job("a", 1, 0); count], ROOM);
        for &time in seconds {
            schedule.next(0);
            schedule.note_time(0, Duration::from_secs(time));
        }
        schedule.next(0);
        schedule
    }

    #[test]
    fn the_longest_build_starts_first_and_its_lane_keeps_the_program() {
        let jobs = [job("short", 1, 0), job("long", 9, 0), job("middle", 5, 0), job("long", 9, 0)];
        let mut schedule = Schedule::new(&jobs, ROOM);
        let order = [0, 1, 1, 1, 0, 0].map(|lane| schedule.next(lane));
        assert_eq!(order, [Some(1), Some(2), Some(0), None, Some(3), None]);
    }

    #[test]
    fn each_kernel_of_a_program_counts_once() {
        let other_kernel = Job { kernel: "other".into(), ..job("two kernels", 3, 0) };
        let jobs = [job("one kernel", 5, 0), job("one kernel", 5, 0), job("two kernels", 3, 0), other_kernel];
        assert_eq!(Schedule::new(&jobs, ROOM).next(0), Some(2));
    }

    #[test]
    fn a_job_waits_for_memory_and_one_that_exceeds_all_runs_alone() {
        let jobs = [job("a", 4, 50), job("b", 3, 50), job("c", 2, 500), job("d", 1, 30)];
        let mut schedule = Schedule::new(&jobs, ROOM);
        let order = [0, 1, 1, 0, 1, 0, 1].map(|lane| schedule.next(lane));
        assert_eq!(order, [Some(0), Some(3), None, Some(1), None, Some(2), None]);
    }

    #[test]
    fn a_program_is_built_again_only_for_work_that_outweighs_its_build() {
        assert_eq!(after_times(13, &[]).next(1), None);
        assert_eq!(after_times(13, &[1]).next(1), None);
        assert_eq!(after_times(13, &[6, 1]).next(1), None);
        assert_eq!(after_times(13, &[4, 1]).next(1), Some(8));
    }

    #[test]
    fn shared_jobs_are_each_given_out_once() {
        let mut schedule = after_times(9, &[1, 1]);
        let mut given: Vec<_> = [1, 0].repeat(9).into_iter().filter_map(|lane| schedule.next(lane)).collect();
        given.sort_unstable();
        assert_eq!(given, [3, 4, 5, 6, 7, 8]);
    }

    #[test]
    fn a_lane_that_gives_up_goes_on_with_another_program() {
        let mut schedule = Schedule::new(&[job("a", 2, 0), job("a", 2, 0), job("b", 1, 0)], ROOM);
        schedule.next(0);
        schedule.give_up(0);
        assert_eq!([schedule.next(0), schedule.next(0)], [Some(2), None]);
    }
}
