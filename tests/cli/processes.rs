//! Ranks, late children, signals, and processes that cannot reach the launcher.

use crate::support::{Running, Scene, TEMPORARY, check_each, skip, wait_until};
use rustix::process::Signal;
use std::os::unix::process::ExitStatusExt;

/// A stand-in for `mpirun` on this host: the line that runs `application` as one rank of a job.
fn rank(number: u32, size: u32, application: &str) -> String {
    format!("OMPI_COMM_WORLD_RANK={number} OMPI_COMM_WORLD_SIZE={size} {application}")
}

#[test]
fn a_batch_scripts_own_rank_hides_none_of_its_childrens() {
    let job = format!("{}; {}", rank(0, 2, "cases plain"), rank(1, 2, "cases plain"));
    let line = format!("SLURM_PROCID=0 SLURM_NTASKS=2 clreplay capture --validate --force -o c -- sh -c '{job}'");
    let scene = Scene::new();
    scene.ok(&line).says("2 identical").omits("warning");

    scene.ok(&line).says("removed 2 earlier captures").says("2 identical");
    assert_eq!(scene.names_in("c"), ["rank0-0000-target", "rank1-0000-target"]);
}

#[test]
fn ranks_on_other_hosts_fail_the_run() {
    let elsewhere = rank(1, 3, "CLREPLAY_SESSION=/absent cases plain");
    let job = format!("{}; {elsewhere}", rank(0, 3, "cases plain"));
    let scene = Scene::new();
    check_each(["capture", "profile"], |command| {
        scene.exits(2, &format!("clreplay {command} -- sh -c '{job}'")).says("ranks 1, 2 of 3");
    });
}

#[test]
fn a_rank_on_this_host_need_not_use_opencl() {
    let job = format!("export OMPI_COMM_WORLD_LOCAL_SIZE=2; {}; {}", rank(0, 2, "true"), rank(1, 2, "cases plain"));
    Scene::new().ok(&format!("clreplay capture -- sh -c '{job}'")).says("rank 0 of 2 made no OpenCL call");
}

#[test]
fn launchers_that_are_ranks_replace_a_larger_jobs_captures_together() {
    let scene = Scene::new();
    let capture = "clreplay capture --force --validate -o c -- cases plain";
    scene.ok(&format!("{capture} && {} && {}", rank(0, 3, capture), rank(2, 3, capture)));

    let together = format!("{} & {} && wait $!", rank(0, 2, capture), rank(1, 2, capture));
    assert_eq!(scene.ok(&together).omits("warning").err.matches("1 identical").count(), 2);
    assert_eq!(scene.names_in("c"), ["rank0-0000-target", "rank1-0000-target"]);
}

#[test]
fn a_rank_of_a_second_job_does_not_join_the_first_ones_captures() {
    let scene = Scene::new();
    let capture = "clreplay capture -o c -- cases plain";
    scene.ok(&format!("SLURM_JOB_ID=1 SLURM_PROCID=0 {capture}"));
    scene.exits(2, &format!("SLURM_JOB_ID=2 SLURM_PROCID=1 {capture}")).says("is not empty");
    scene.ok(&format!("SLURM_JOB_ID=1 SLURM_PROCID=1 {capture}"));
}

#[test]
fn force_names_the_ranks_of_another_job_that_it_leaves() {
    let scene = Scene::new();
    let capture =
        |job, rank| format!("SLURM_JOB_ID={job} SLURM_PROCID={rank} clreplay capture --force -o c -- cases plain");
    scene.ok(&format!("{} && {}", capture(1, 0), capture(1, 1))).omits("another job");

    scene.ok(&capture(2, 0)).says("another job's captures of rank 1 stay");
    scene.ok(&capture(2, 1)).omits("another job");
}

#[test]
fn a_folder_takes_one_run_at_a_time() {
    let pairs = [("", ""), ("", "PMI_RANK=0"), ("PMI_RANK=0", "PMI_RANK=0"), ("PMI_RANK=0", "PMI_RANK=1 PMI_JOBID=2")];
    check_each(pairs, |(first, second)| {
        let scene = Scene::on(&[]);
        let running =
            Running::start(&scene, &format!("{first} clreplay capture -o c -- sh -c ': > ready; exec sleep 600'"));
        running.wait_until("the application runs", || scene.path("ready").exists());

        scene.exits(2, &format!("{second} clreplay capture --force -o c -- true")).says("another run");
        running.press_ctrl_c();
        running.finish();
        assert!(!scene.path("c").exists());
    });
}

/// A shell's words that wait until its process `$$` has ended.
const AFTER_THE_PARENT: &str = "while kill -0 $$ 2> /dev/null; do sleep 0.01; done";

#[test]
fn a_child_that_outlives_its_parent_is_waited_for() {
    let line = format!("clreplay capture -o c -- sh -c '({AFTER_THE_PARENT}; exec cases plain) &'");
    let scene = Scene::new();
    // This fills the driver's cache, since the wait has a limit.
    scene.ok("cases plain");
    scene.ok(&line).says("captured 1 dispatch").omits("warning");
}

#[test]
fn a_child_that_has_overwritten_its_title_is_named_and_spares_the_earlier_captures() {
    let scene = Scene::with_case("cases plain");
    scene.ok("mv c/0000-target c/0007-target");
    scene
        .write("daemon.pl", "$0 = 'worker'; exit if fork; select undef, undef, undef, 0.01 until -e 'go'; unlink 'go'");

    let outcome = scene.attempt("clreplay capture --force -o c -- sh -c 'cases plain; perl daemon.pl > log 2>&1'");
    scene.write("go", "");
    wait_until("the daemon has seen that", || !scene.path("go").exists());

    assert_eq!(outcome.says("left `worker`").says("were not replaced").code, 0);
}

#[test]
fn children_that_do_not_end_are_named_and_left_undisturbed() {
    let scene = Scene::new();
    let server = "circumstances serves > server 2>&1 &";
    let shell = "(until test -e go; do sleep 0.01; done; env true; : > ended) > shell 2>&1 &";
    let application = format!("{server} {shell} until test -e ready; do sleep 0.01; done");

    let outcome =
        scene.attempt(&format!("mkdir tmp && TMPDIR=$PWD/tmp clreplay capture --all -o c -- sh -c '{application}'"));
    scene.attempt("TMPDIR=$PWD/tmp clreplay devices");
    scene.write("go", "");
    wait_until("the shell has ended", || scene.path("ended").exists());
    wait_until("a later command has cleared the folder away", || {
        scene.ok("TMPDIR=$PWD/tmp clreplay devices");
        scene.names_in(TEMPORARY).is_empty()
    });

    assert_eq!(outcome.says("error: the application left `circumstances`").says("`sh` (process").code, 2);
    assert_eq!(scene.read("server") + &scene.read("shell"), "");
    assert_eq!(scene.names_in("c"), ["0000-target"]);
}

#[test]
fn a_layer_that_loses_its_way_to_clreplay_fails_the_run() {
    check_each(["out_of_descriptors", "removes_the_session"], |case| {
        let line = format!("clreplay capture --all -- circumstances {case}");
        Scene::new().exits(2, &line).says("the layer failed").omits("the application ended with");
    });
}

#[test]
fn a_layer_that_loses_root_fails_the_run() {
    if !rustix::process::geteuid().is_root() {
        return skip("root");
    }
    check_each(["drops_root", "drops_root_first"], |case| {
        Scene::new().exits(2, &format!("clreplay capture --all -- circumstances {case}")).says("Permission denied");
    });
}

#[test]
fn closed_descriptors_and_a_changed_environment_cost_no_capture() {
    let scene = Scene::new();
    scene.ok("clreplay capture --all -- circumstances closes_descriptors").says("captured 2 dispatches");
    scene.ok("clreplay capture --all -- circumstances forgets_the_session").says("captured 1 dispatch");
}

#[test]
fn a_process_that_has_opencl_without_the_layer_fails_the_run() {
    let scene = Scene::new();
    let hidden =
        "env -i PATH=$PATH OCL_ICD_VENDORS=$OCL_ICD_VENDORS XDG_CACHE_HOME=$XDG_CACHE_HOME circumstances serves";
    let application = format!("{hidden} & cases plain; : > go; wait");
    scene.exits(2, &format!("clreplay capture -- sh -c '{application}'")).says("did not get into `circumstances`");
}

#[test]
fn a_process_that_has_the_layer_without_its_variables_fails_the_run() {
    let application = "env -u CLREPLAY_SESSION circumstances serves & cases plain; : > go; wait";
    let outcome = Scene::new().exits(2, &format!("clreplay capture -- sh -c '{application}'"));
    outcome.says("did not get into `circumstances`");
}

#[test]
fn ignored_and_blocked_signals_are_as_without_clreplay() {
    let show = "grep -E '^Sig(Ign|Blk)' /proc/self/status";
    let scene = Scene::on(&[]);
    check_each(
        ["--default-signal", "--ignore-signal=PIPE,CHLD,INT,HUP", "--block-signal=TERM,CHLD,USR1"],
        |inherited| {
            let bare = scene.ok(&format!("env {inherited} {show}")).out;
            assert_eq!(scene.exits(4, &format!("env {inherited} clreplay capture -- {show}")).out, bare);
            scene.exits(4, &format!("env {inherited} clreplay profile -- {show}")).says(&bare);
        },
    );
}

/// How often the application gets SIGTERM when `send` sends it once.
fn signals_counted(launcher: &str, send: impl Fn(&Running)) -> u32 {
    let scene = Scene::on(&[]);
    let command = Running::start(&scene, &format!("{launcher} circumstances counts_signals"));
    command.wait_until("the application is ready", || scene.path("ready").exists());

    send(&command);
    command.wait_until("the signal has arrived", || scene.path("got").exists());
    // Signals are passed on in order, so this comes after any copy of that one.
    command.process().signal(Signal::USR1);
    command.finish();
    scene.read("count").parse().unwrap()
}

#[test]
fn a_signal_to_the_group_arrives_once() {
    let to_the_group = |command: &Running| command.signal_group(Signal::TERM);
    check_each(["clreplay capture --", "clreplay profile --", "clreplay capture -- setsid"], |launcher| {
        assert_eq!(signals_counted(launcher, to_the_group), 1);
    });
}

#[test]
fn a_signal_to_clreplay_alone_arrives_once() {
    let to_clreplay = |command: &Running| command.process().signal(Signal::TERM);
    check_each(["", "--ignore-signal=TERM", "--block-signal=TERM"], |inherited| {
        assert_eq!(signals_counted(&format!("{inherited} clreplay capture --"), to_clreplay), 1);
    });
}

#[test]
fn clreplay_dies_of_ctrl_c_as_its_application_does() {
    check_each(["capture", "capture --validate", "profile"], |command| {
        let scene = Scene::on(&[]);
        let running = Running::start(&scene, &format!("clreplay {command} -- sh -c ': > ready; exec sleep 600'"));
        running.wait_until("the application runs", || scene.path("ready").exists());

        running.press_ctrl_c();
        assert_eq!(running.finish().signal(), Some(Signal::INT.as_raw()));
    });
}
