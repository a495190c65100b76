//! No command takes the place of results, or of a file that skewlab did not write.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use crate::lab::{Lab, SMALL, table};

fn bytes(lab: &Lab, name: &str) -> Vec<u8> {
    fs::read(lab.path(name)).unwrap()
}

#[test]
fn the_results_of_another_study_are_never_replaced() {
    let lab = Lab::with(SMALL);
    lab.write("t.csv", table(0));
    lab.run("--out a");
    lab.write("study.toml", SMALL.replace("seed = 7", "seed = 8"));
    lab.run("--out b");
    lab.run("--out unfinished --shard 0/2");
    fs::create_dir(lab.path("kept")).unwrap();
    let kept = bytes(&lab, "b/results.parquet");
    let places = ["b/results.parquet", "kept/results.parquet", "b.parquet"];
    places.iter().for_each(|place| lab.write(place, &kept));
    for command in
        ["export a", "summary a", "compare a", "resample t.csv --target y --method smote"]
    {
        for place in places.into_iter().chain(["unfinished/results.parquet", "b/parts/x.parquet"]) {
            lab.skewlab(&format!("{command} -o {place}")).exits(2).says("where results are kept");
        }
    }
    // Nor by fewer rows of the same study.
    lab.skewlab("export unfinished -o b.parquet").exits(2);
    assert!(places.iter().all(|place| bytes(&lab, place) == kept));
    lab.skewlab("export b -o b.parquet").exits(0);
}

#[test]
fn an_output_replaces_an_earlier_output_and_no_file_of_the_user() {
    let lab = Lab::with(SMALL);
    lab.run("--out out");
    lab.write("t.csv", table(0));
    for (command, name) in [
        ("export out", "rows.csv"),
        ("export out", "rows.parquet"),
        ("summary out", "means.tex"),
        ("summary out", "means.parquet"),
        ("compare out", "tests.md"),
        ("compare out --pairs", "pairs.csv"),
        ("report out", "page.html"),
    ] {
        let command = format!("{command} -o {name}");
        lab.write(name, "mine");
        lab.skewlab(&command).exits(2).says("skewlab did not write it");
        assert_eq!(lab.read(name), "mine");
        fs::remove_file(lab.path(name)).unwrap();
        lab.skewlab(&command).exits(0);
        // A copy, as from a checkout, is known by its content.
        let content = bytes(&lab, name);
        fs::remove_file(lab.path(name)).unwrap();
        lab.write(name, content);
        lab.skewlab(&command).exits(0);
    }
    lab.write("test.csv", table(1));
    let resample =
        |name| lab.skewlab(&format!("resample t.csv --target y --method smote -o {name}"));
    resample("test.csv").exits(2).says("skewlab did not write it");
    assert_eq!(lab.read("test.csv"), table(1));
    resample("new.csv").exits(0);
    resample("new.csv").exits(0);
    lab.write("new.csv", "edited");
    resample("new.csv").exits(2);
    assert!(
        lab.skewlab("summary out --format csv -o /dev/stdout").exits(0).stdout.contains("mcse")
    );
}

#[test]
fn a_folder_that_has_a_file_of_the_user_under_one_of_our_names_is_refused() {
    let lab = Lab::with(SMALL);
    lab.run("--out source --shard 0/2");
    for name in
        ["study.json", "results.parquet", "resamplings.json", "join.toml", "credentials.toml"]
    {
        let out = name.replace('.', "-");
        fs::create_dir_all(lab.path(&out).join("parts")).unwrap();
        lab.write(&format!("{out}/{name}"), "mine");
        for command in ["run study.toml", "serve study.toml", "merge source"] {
            lab.skewlab(&format!("{command} --out {out}")).exits(2).says("did not write it");
        }
        assert_eq!(lab.read(&format!("{out}/{name}")), "mine");
    }
    lab.write("source/join.toml", "mine");
    lab.skewlab("serve source").exits(2).says("did not write it");
}

#[test]
fn a_report_stands_only_beside_the_results_that_it_describes() {
    let lab = Lab::with(SMALL);
    let stands = || ["out/report.html", "out/report-figures"].map(|name| lab.path(name).exists());
    lab.run("--out out --shard 0/2");
    lab.write("out/notes.html", "mine");
    lab.skewlab("report out").exits(0);
    lab.run("--out out");
    assert_eq!(stands(), [false; 2]);

    lab.skewlab("report out").exits(0);
    fs::remove_file(lab.path("out/results.parquet")).unwrap();
    assert!(!lab.run("--out out").stderr.contains("another study"));
    assert_eq!(stands(), [true; 2]);

    lab.write("study.toml", SMALL.replace("[60, 80]", "70"));
    lab.run("--out out --shard 0/2").says("out held another study");
    assert_eq!(stands(), [false; 2]);
    let moved = fs::read_dir(lab.path("out/outdated")).unwrap();
    assert_eq!(
        moved.filter(|it| it.as_ref().unwrap().path().join("report.html").exists()).count(),
        2
    );
    assert_eq!(lab.read("out/notes.html"), "mine");
}

#[test]
fn an_export_clears_the_drafts_of_killed_ones_and_spares_a_live_one() {
    let lab = Lab::with(SMALL);
    lab.run("--out out");
    let drafts = [".skewlab-draft-killed", ".skewlab-draft-live"];
    let [killed, _] = drafts.map(|name| File::create(lab.path(name)).unwrap());
    killed.set_modified(SystemTime::now() - Duration::from_secs(2 * 86_400)).unwrap();
    lab.skewlab("export out -o rows.csv").exits(0);
    assert_eq!(drafts.map(|name| lab.path(name).exists()), [false, true]);
}

#[test]
fn too_many_pairs_are_refused() {
    let lab = Lab::with(
        "replicates = 1\ndata = [{ kind = 'outliers' }]
        methods = [{ model = { kind = 'logit', c = { from = 1, to = 1001 } } }]",
    );
    lab.run("--out out --shard 0/1000000");
    lab.skewlab("compare out --pairs --metric f1").exits(2).says("500,500 tests of pairs");
}
