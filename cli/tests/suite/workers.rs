//! `serve` and `work`, as processes on loopback.

use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use sim_core::Seed;
use sim_core::random::{Stream, uniform};

use crate::lab::{ENDLESS, Lab, Running, SMALL, until};

const SERVE: &str = "serve study.toml --out out --threads 0 --lease 1";
const WORK: &str = "work out/join.toml --threads 1 --wait 600";

#[test]
fn a_worker_needs_only_the_join_file() {
    let lab =
        Lab::with(&format!("{SMALL}[[data]]\nkind = \"file\"\npath = \"t.csv\"\ntarget = \"y\""));
    // Past gRPC's usual limit of 4 MiB a message.
    let name = "x".repeat(1_100_000);
    let rows = (0..60)
        .map(|row| format!("{},{},{},{},{}\n", row % 11, row % 7, row % 5, row % 4, row % 3 / 2));
    lab.write("t.csv", format!("a{name},b{name},c{name},d{name},y\n{}", String::from_iter(rows)));
    lab.write("study.toml", lab.read("study.toml").replace(r#", "rfe""#, ""));
    let serve = lab.start("serve study.toml --out out --threads 0");
    serve.wait_for("listening on 127.0.0.1:");
    for secret in ["out/join.toml", "out/credentials.toml"] {
        assert_eq!(lab.path(secret).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
    let elsewhere = Lab::with("");
    elsewhere.write("join.toml", lab.read("out/join.toml"));
    elsewhere.skewlab("work join.toml").exits(0);
    serve.wait().exits(0);
    assert_eq!(lab.digest("out"), lab.serial_digest(""));
    lab.skewlab(WORK).exits(0).says("the study is complete");
}

#[test]
fn serve_computes_by_itself_too() {
    let lab = Lab::with(SMALL);
    lab.skewlab("serve study.toml --out out --threads 2").exits(0);
    assert_eq!(lab.digest("out"), lab.serial_digest(""));
}

#[test]
fn a_worker_computes_the_scatter_plots_and_the_coordinator_nothing() {
    let lab = Lab::with(
        "replicates = 2\ndata = [{ kind = 'outliers', n = [100, 120] }]\n\
         methods = [{ resampler = ['none', 'smote', 'adasyn'], model = 'logit' }]",
    );
    let serve = lab.start("serve study.toml --out out --threads 0");
    serve.wait_for("to compute");
    assert!(!lab.path("out/resamplings.json").exists());
    lab.skewlab(WORK).exits(0);
    serve.wait().exits(0);
    assert_eq!(lab.digest("out"), lab.serial_digest(""));
    let stored = lab.read("out/resamplings.json");
    assert_eq!(stored, lab.read("serial/resamplings.json"));
    let plots = serde_json::from_str::<study::scatter::Resamplings>(&stored).unwrap().scenarios;
    assert!(plots.iter().map(|plot| plot.after.len()).eq([2, 2]));

    std::fs::remove_file(lab.path("out/resamplings.json")).unwrap();
    lab.skewlab("serve out --threads 0").exits(0);
}

#[test]
fn a_copy_of_the_join_file_outlasts_an_edit_of_the_study() {
    let lab = Lab::with(SMALL);
    let mut serve = lab.start(SERVE);
    serve.wait_for("listening");
    lab.write("copy.toml", lab.read("out/join.toml"));
    serve.signal("TERM");
    serve.wait().exits(3);
    let serve = lab.start(&format!("{SERVE} --replicates 4"));
    serve.wait_for("listening");
    lab.skewlab("work copy.toml --threads 1 --wait 5").exits(0);
    serve.wait().exits(0);
    assert_eq!(lab.rows_done("out"), 32);
}

#[test]
fn status_and_the_progress_line_name_the_oldest_running_row() {
    let endless = "{ kind = 'autoencoder', hidden = [64], latent = 2, epochs = 100_000, patience = 0, name = 'slow' }";
    let lab = Lab::with(&format!(
        "replicates = 2\ndata = [{{ kind = 'hypercube', n = 5000, features = 8, informative = 2 }}]\n\
         methods = [{{ reducer = ['none', {endless}], model = 'logit' }}]"
    ));
    for command in ["run", "serve"] {
        let running = lab.start(&format!("{command} study.toml --out {command} --threads 1"));
        let oldest = || lab.status(command)["oldest_row"].clone();
        until("an old row", || {
            std::thread::sleep(Duration::from_millis(300));
            let oldest = oldest();
            oldest["row"] == 2 && oldest["seconds"].as_f64() > Some(1.0)
        });
        let status = lab.skewlab(&format!("status {command}")).exits(0).stdout;
        let line = status.lines().find(|line| line.starts_with("Oldest, running for ")).unwrap();
        assert!(line.contains("reducer=slow") && line.ends_with("replicate=0)"), "{line}");
        running.wait_for(" s: row 2 (data=");
    }
}

#[test]
fn every_command_that_computes_says_when_memory_is_short() {
    const SHORTAGE: &str = "this process has 1 MB, so it works on 1 of its jobs at a time";
    let lab = Lab::with(SMALL);
    let cramped = |command: &str| lab.start_after("export SLURM_MEM_PER_NODE=1", command).wait();
    for command in ["run", "serve"] {
        cramped(&format!("{command} study.toml --out {command}")).exits(0).says(SHORTAGE);
    }
    let serve = lab.start("serve study.toml --out out --threads 0");
    cramped(WORK).exits(0).says(SHORTAGE);
    assert!(!serve.wait().exits(0).stderr.contains(" MB"));
}

#[test]
fn workers_show_in_status_outlive_a_restart_and_leave_if_it_stays_away() {
    let lab = Lab::with(ENDLESS);
    let mut serve = lab.start("serve study.toml --out out --threads 0");
    serve.wait_for("listening");
    lab.write("copy.toml", lab.read("out/join.toml"));
    let mut worker = lab.start("work copy.toml --threads 1 --wait 600");
    until("a part", || !lab.parts("out").is_empty());
    serve.signal("KILL");
    serve.wait();
    let before = lab.parts("out");
    let mut serve = lab.start("serve out --threads 0");
    until("another part", || lab.parts("out").iter().any(|part| !before.contains(part)));
    assert_eq!(lab.status("out")["workers"][0]["threads"], 1);
    worker.signal("TERM");
    worker.wait().exits(3).says("lost the coordinator");
    serve.signal("USR1");
    serve.wait().exits(3);
    lab.skewlab("work copy.toml --wait 1").exits(1).says("gave up on the coordinator");
    lab.skewlab("work nothing.toml --wait 0").exits(2).says("no such file");
    lab.skewlab("work study.toml").exits(2).says("cannot use the join file");
}

#[test]
#[cfg(target_os = "linux")]
fn a_job_that_kills_its_worker_fails_alone() {
    let huge = "[[data]]\nkind = \"hypercube\"\nn = 4000\nfeatures = 100_000\ninformative = 1\n";
    let lab = Lab::with(&format!("{}{huge}", SMALL.replace(r#", "rfe""#, "")));
    let serve = lab.start("serve study.toml --out out --threads 0 --replicates 1");
    let worker =
        lab.start_after("ulimit -c 0; ulimit -v 2000000", "work out/join.toml --threads 2");
    serve.wait().exits(0).says("2 rows failed").says("it kills the worker that runs it");
    worker.wait().exits(0);
    let expected = ["60 ok", "60 ok", "80 ok", "80 ok", "4000 failed", "4000 failed"];
    assert_eq!(lab.exported("out", &["n", "status"]), expected);
}

/// `SKEWLAB_CHAOS_SEEDS=100` runs that many.
#[test]
fn kills_pauses_and_restarts_change_no_result() {
    let seeds = std::env::var("SKEWLAB_CHAOS_SEEDS").map_or(1, |count| count.parse().unwrap());
    let study = ENDLESS.replace("1_000_000", "150");
    let expected = Lab::with(&study).serial_digest("");
    for seed in 0..seeds {
        let lab = Lab::with(&study);
        let blows = survive_chaos(&lab, &mut Seed::new(seed).stream());
        assert_eq!(lab.digest("out"), expected, "seed {seed}");
        assert_eq!(lab.status("out")["complete"], true);
        println!("seed {seed}: equal after {blows} blows");
    }
}

/// Gives the number of blows that fell before the study was complete.
fn survive_chaos(lab: &Lab, stream: &mut Stream) -> usize {
    let mut draw = |count: usize| uniform(0.0, count as f64, stream) as usize;
    let pause =
        |milliseconds: usize| std::thread::sleep(Duration::from_millis(milliseconds as u64));
    let mut serve = lab.start(SERVE);
    let mut workers: [Running; 2] = [(); 2].map(|()| lab.start(WORK));
    workers[0].wait_for("works for");
    let mut blows = 0;
    while blows < 8 && !serve.has_ended() {
        blows += 1;
        pause(draw(200));
        let worker = &mut workers[draw(2)];
        match draw(8) {
            blow @ 0..3 => {
                let signal = if blow == 0 { "TERM" } else { "KILL" };
                if blow == 1 {
                    worker.signal(signal)
                } else {
                    worker.signal_all(signal)
                }
                *worker = lab.start(WORK);
            }
            blow @ 3..5 => {
                serve.signal(if blow == 3 { "TERM" } else { "KILL" });
                serve.wait();
                serve = lab.start(SERVE);
            }
            // To the other side, a pause past the lease looks just like a partition.
            blow => {
                let victim = if blow == 5 { &mut serve } else { worker };
                victim.signal_all("STOP");
                pause(500 + draw(1200));
                victim.signal_all("CONT");
            }
        }
    }
    serve.wait().exits(0);
    workers.into_iter().for_each(|worker| _ = worker.wait().exits(0));
    blows
}
