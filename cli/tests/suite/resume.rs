//! Whatever happens to a run, the next one computes only what is missing.

use std::fs;

use serde_json::{Value, json};

use crate::lab::{ENDLESS, Lab, SMALL, table, until};

/// Completes a few more replicates than were begun, and compares with an unbroken run.
fn assert_resumes(lab: &Lab) {
    let done = lab.rows_done("out");
    assert!(done > 0 && !lab.path("out/results.parquet").exists());
    let replicates = format!("--replicates {}", done / 2 + 3);
    lab.run(&format!("--out out {replicates}")).says(&format!(": {done} done"));
    assert_eq!(lab.digest("out"), lab.serial_digest(&replicates));
}

#[test]
fn a_signal_saves_every_finished_row() {
    let lab = Lab::with(ENDLESS);
    for signal in ["INT", "TERM", "USR1"] {
        let mut run = lab.start("run study.toml --out out --threads 1");
        run.wait_for("to compute");
        until("a part", || !lab.parts("out").is_empty());
        run.signal(signal);
        let stopped = run.wait().exits(3);
        stopped.says(&format!("Stopped with {} rows left", 2_000_000 - lab.rows_done("out")));
    }
    assert_resumes(&lab);
}

#[test]
fn a_killed_run_leaves_its_saved_rows_and_no_lock() {
    let lab = Lab::with(ENDLESS);
    let mut run = lab.start("run study.toml --out out --threads 1");
    until("a part", || !lab.parts("out").is_empty());
    assert!(!lab.exported("out", &["f1"]).is_empty());
    run.signal("KILL");
    run.wait();
    assert_resumes(&lab);
}

#[test]
fn an_edit_computes_only_new_rows_and_deletes_none() {
    let lab = Lab::with(SMALL);
    lab.run("--out out").says("0 done, 24 to compute");
    let first = lab.digest("out");
    let wider = SMALL.replace("[60, 80]", "[60, 70, 80]");
    for (study, options, counts) in [
        (SMALL.to_owned(), "--replicates 4", "24 done, 8 to compute"),
        (wider.clone(), "", "24 done, 12 to compute"),
        (wider.replace("\"tree\"", "\"tree\", \"svm-linear\""), "", "36 done, 18 to compute"),
        (SMALL.replace("[60, 80]", "70"), "", "12 done, 0 to compute"),
        (SMALL.replace("seed = 7", "seed = 8"), "", "0 done, 24 to compute"),
        (format!("{SMALL}[evaluation]\ntest = 0.3"), "", "0 done, 24 to compute"),
        (SMALL.to_owned(), "", "24 done, 0 to compute"),
    ] {
        lab.write("study.toml", study);
        lab.run(&format!("--out out {options}")).says(counts);
        let status = lab.status("out");
        assert!(status["complete"] == true && status["rows_done"] == status["rows_total"]);
    }
    assert_eq!(lab.digest("out"), first);
}

/// [`SMALL`], two scenarios of `t.csv` and one of `u.csv`: 24, 24 and 12 rows.
fn lab_with_files() -> Lab {
    let file = |name| format!("[[data]]\nkind = 'file'\npath = '{name}.csv'\ntarget = 'y'\n");
    let lab = Lab::with(&format!("{SMALL}{}n = [48, 60]\n{}", file("t"), file("u")));
    lab.write("t.csv", table(0));
    lab.write("u.csv", table(1));
    lab.run("--out out").says("0 done, 60 to compute");
    lab
}

#[test]
fn editing_a_data_file_recomputes_its_scenarios_alone() {
    let lab = lab_with_files();
    let rows = || lab.exported("out", &["data", "scenario_id", "seconds"]);
    let before = rows();
    lab.write("t.csv", table(2));
    lab.run("--out out").says("36 done, 24 to compute");
    for (before, after) in before.iter().zip(rows()) {
        assert_eq!(*before != after, before.starts_with("t "), "{before}");
    }
    fs::remove_file(lab.path("t.csv")).unwrap();
    lab.skewlab("verify out --sample 60").exits(0).says("60 equal");
}

#[test]
fn saving_a_data_file_in_another_format_recomputes_nothing() {
    let lab = lab_with_files();
    let (study, expected) = (lab.read("study.toml"), lab.digest("out"));
    for copy in ["t.tsv", "t.xlsx", "t.parquet"] {
        lab.skewlab(&format!("resample t.csv --target y --method none -o {copy}")).exits(0);
        lab.write("study.toml", study.replace("t.csv", copy));
        lab.run("--out out").says("60 done, 0 to compute");
        assert_eq!(lab.digest("out"), expected);
    }
}

#[test]
fn results_without_their_data_are_complete_and_say_how_to_recompute() {
    let lab = lab_with_files();
    let closing = lab.skewlab("run out").exits(0).stdout;
    fs::rename(lab.path("out"), lab.path("whole")).unwrap();
    fs::create_dir(lab.path("out")).unwrap();
    fs::copy(lab.path("whole/results.parquet"), lab.path("out/results.parquet")).unwrap();
    for command in ["run out", "run out --retry-failed", "serve out"] {
        assert_eq!(lab.skewlab(command).exits(0).stdout, closing);
    }
    let submit = "submit out --time 1h --workers 1 --cpus 1 --dry-run";
    lab.skewlab(submit).exits(0).says("the study is complete");
    for command in ["verify out --sample 60", "replay out --row 59"] {
        lab.skewlab(command).exits(1).says("the data `u`").says("skewlab run STUDY --out DIR");
    }
    lab.run("--out out").says("60 done, 0 to compute");
    lab.skewlab("verify out --sample 60").exits(0).says("60 equal");

    lab.run("--out out --replicates 5 --shard 0/5");
    fs::remove_dir_all(lab.path("out/attachments")).unwrap();
    lab.skewlab("run out").exits(1).says("the data `t`").says("skewlab run STUDY --out DIR");
}

#[test]
fn status_watches_until_the_study_is_complete() {
    let lab = Lab::with(SMALL);
    lab.run("--out out --shard 0/2");
    let watch = lab.start("status out --watch --json");
    until("a first status", || watch.stdout().ends_with('\n'));
    lab.run("--out out");
    let printed = watch.wait().exits(0).stdout;
    let lines = printed.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let seen: Vec<_> = lines.map(|it| json!([it["rows_done"], it["complete"]])).collect();
    assert_eq!([&seen[0], &seen[seen.len() - 1]], [&json!([12, false]), &json!([24, true])]);
}

#[test]
fn outdated_results_go_at_once_and_their_rows_stay() {
    let lab = Lab::with(SMALL);
    lab.run("--out out");
    let expected = lab.digest("out");
    for name in ["parts", "writers"] {
        fs::remove_dir_all(lab.path("out").join(name)).unwrap();
    }
    fs::remove_file(lab.path("out/study.json")).unwrap();
    assert_eq!(lab.digest("out"), expected);

    lab.run("--out out --replicates 5 --shard 0/5");
    assert!(!lab.path("out/results.parquet").exists());
    lab.run("--out out").says("24 done, 0 to compute");
    assert_eq!(lab.digest("out"), expected);
}

#[test]
fn a_damaged_or_missing_part_is_recomputed() {
    let truncate = |bytes: &mut Vec<u8>| bytes.truncate(bytes.len() / 2);
    let flip_a_bit = |bytes: &mut Vec<u8>| bytes[700] ^= 4;
    let lab = Lab::with(SMALL);
    let expected = lab.serial_digest("");
    for (out, harm) in [("a", Some(truncate as fn(&mut _))), ("b", Some(flip_a_bit)), ("c", None)] {
        lab.run(&format!("--out {out} --shard 0/2"));
        let part = lab.parts(out).remove(0);
        let mut bytes = fs::read(&part).unwrap();
        fs::remove_file(&part).unwrap();
        if let Some(harm) = harm {
            harm(&mut bytes);
            fs::write(&part, bytes).unwrap();
            lab.skewlab(&format!("verify {out}")).exits(1).says("is damaged");
            lab.status(out);
        }
        let repair = lab.run(&format!("--out {out}"));
        assert_eq!(repair.stderr.contains("damaged/"), harm.is_some());
        assert_eq!(lab.digest(out), expected);
    }
}

#[test]
fn damaged_results_or_a_damaged_snapshot_are_written_again() {
    let lab = Lab::with(SMALL);
    lab.run("--out out");
    let expected = lab.digest("out");
    for name in ["out/results.parquet", "out/study.json"] {
        lab.write(name, "PAR1");
        lab.run("--out out").says("24 done");
        assert_eq!(lab.status("out")["complete"], true);
        assert_eq!(lab.digest("out"), expected);
    }
}

#[test]
fn a_disk_that_takes_no_more_stops_the_run_and_loses_no_saved_row() {
    let lab = Lab::with(SMALL);
    lab.run("--out out --shard 0/2");
    let full = lab.start_after("ulimit -f 4", "run study.toml --out out").wait();
    full.exits(1).says("out/parts").says("Saved rows are safe");
    assert_eq!(fs::read_dir(lab.path("out/parts")).unwrap().count(), lab.parts("out").len());
    lab.run("--out out").says("12 done");
    assert_eq!(lab.digest("out"), lab.serial_digest(""));
}

#[test]
fn runs_that_share_a_directory_double_nothing() {
    let lab = Lab::with(SMALL);
    let options = ["", "", "--shard 0/2", "--shard 1/2"];
    let runs = options.map(|options| lab.start(&format!("run study.toml --out out {options}")));
    runs.into_iter().for_each(|run| _ = run.wait().exits(0));
    assert_eq!(lab.exported("out", &["f1"]).len(), 24);
    assert_eq!(lab.digest("out"), lab.serial_digest(""));
}

#[test]
fn a_run_never_publishes_over_a_study_that_has_replaced_its_own() {
    let lab = Lab::with(&ENDLESS.replace("1_000_000", "100"));
    let mut first = lab.start("run study.toml --out out --threads 1");
    first.wait_for("to compute");
    first.signal("STOP");
    lab.write("study.toml", SMALL);
    lab.run("--out out");
    first.signal("CONT");
    first.wait().exits(1).says("a different study");
    let status = lab.status("out");
    assert!(status["complete"] == true && status["rows_done"] == 24);
}

#[test]
fn files_of_others_are_never_displaced() {
    let lab = Lab::with(SMALL);
    lab.write("results.parquet", "mine");
    lab.skewlab("run study.toml --out .").exits(2).says("skewlab did not write it");
    lab.skewlab("run study.toml --out study.toml").exits(2).says("cannot create");
    assert_eq!(lab.read("results.parquet"), "mine");
}
