//! Files that have changed since they were written, and directories that a stranger wrote.

use std::fs;

use crate::lab::{Lab, SMALL, table};

fn replace(lab: &Lab, name: &str, old: &str, new: &str) {
    let mut bytes = fs::read(lab.path(name)).unwrap();
    let at = bytes.windows(old.len()).position(|it| it == old.as_bytes()).unwrap();
    bytes[at..at + old.len()].copy_from_slice(new.as_bytes());
    lab.write(name, bytes);
}

#[test]
fn every_reader_notices_a_changed_label_in_the_results_and_a_run_repairs_it() {
    let lab = Lab::with(SMALL);
    lab.run("--out out");
    let (summary, digest) = (lab.skewlab("summary out").exits(0).stdout, lab.digest("out"));
    replace(&lab, "out/results.parquet", "hypercube", "hypercubd");
    assert_eq!(lab.skewlab("summary out").exits(0).says("is damaged").stdout, summary);
    lab.skewlab("summary out/results.parquet").exits(2).says("is damaged");
    lab.skewlab("verify out --sample 0").exits(1).says("results.parquet is damaged");
    assert_eq!(lab.status("out")["damaged_files"], 1);
    lab.skewlab("run out").exits(0).says("damaged/").says("0 to compute");
    assert_eq!(lab.digest("out"), digest);

    replace(&lab, "out/results.parquet", r#""seed":7"#, r#""seed":3"#);
    fs::create_dir(lab.path("kept")).unwrap();
    fs::copy(lab.path("out/results.parquet"), lab.path("kept/results.parquet")).unwrap();
    lab.skewlab("summary kept").exits(2).says("results.parquet is damaged");
    lab.run("--out out").says("damaged/").says("0 to compute");
    assert_eq!(lab.digest("out"), digest);
}

#[test]
fn an_altered_study_is_noticed_and_is_never_published() {
    let lab = Lab::with(SMALL);
    lab.run("--out out");
    let (study, digest) = (lab.read("out/study.json"), lab.digest("out"));
    let without_checksum = format!("{}}}", study.rsplit_once(r#","checksum":"#).unwrap().0);
    for intact in [&study, &without_checksum] {
        lab.write("out/study.json", intact);
        assert_eq!(lab.digest("out"), digest);
        for (old, new) in [(r#""seed":7"#, r#""seed":3"#), (r#""rows":60"#, r#""rows":90"#)] {
            lab.write("out/study.json", intact.replace(old, new));
            lab.skewlab("verify out").exits(1).says("study.json is damaged");
            lab.skewlab("run out").exits(0).says("study.json is damaged");
            assert_eq!(lab.read("out/study.json"), study);
            assert_eq!(lab.exported("out", &["n"])[0], "60");
        }
    }
    fs::remove_file(lab.path("out/results.parquet")).unwrap();
    replace(&lab, "out/study.json", r#""rows":60"#, r#""rows":90"#);
    lab.skewlab("run out").exits(2).says("skewlab run STUDY --out DIR");
    lab.run("--out out").says("0 to compute");
    assert_eq!(lab.digest("out"), digest);
}

#[test]
fn a_changed_table_is_noticed_whatever_the_sample_and_is_not_merged() {
    let lab = Lab::with(&format!("{SMALL}[[data]]\nkind = 'file'\npath = 't.csv'\ntarget = 'y'"));
    lab.write("t.csv", table(0));
    lab.run("--out a");
    lab.run("--out b");
    let stored = fs::read_dir(lab.path("a/attachments")).unwrap().next().unwrap().unwrap().path();
    let mut bytes = fs::read(&stored).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    fs::write(&stored, bytes).unwrap();
    lab.skewlab("verify a --sample 0").exits(1).says("attachments/").says("is damaged");
    lab.skewlab("merge a b --out c").exits(0).says("is damaged");
    lab.skewlab("verify c --sample 36").exits(0).says("36 equal");
}

#[test]
fn cells_that_are_rebuilt_together_load_their_table_once() {
    let lab = Lab::with(
        "replicates = 1\ndata = [{ kind = 'file', path = 't.csv', target = 'y', n = [48, 60] }]
        methods = [{ model = ['logit', 'tree'] }]",
    );
    lab.write("t.csv", table(0));
    lab.run("--out out");
    let store = store::Store::open(&lab.path("out")).unwrap();
    let (mut tables, mut loads) = (Default::default(), 0);
    for (scenario, pipeline) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        let open = |id| store.attachment(id).inspect(|_| loads += 1);
        store.snapshot().only(scenario, pipeline).rebuild_sharing(&mut tables, open).unwrap();
    }
    assert_eq!(loads, 1);
}

/// The stored interpreter is a script that leaves a trace, so this needs no Python.
#[test]
fn stored_code_and_its_interpreter_run_only_when_asked() {
    let lab = Lab::with(SMALL);
    lab.run("--out out");
    lab.write("interpreter", "#!/bin/sh\ntouch \"$0.ran\"\n");
    let interpreter = lab.path("interpreter");
    fs::set_permissions(&interpreter, std::os::unix::fs::PermissionsExt::from_mode(0o700)).unwrap();
    lab.write("m.py", "");
    lab.write(
        "own.toml",
        SMALL.replace(r#""tree""#, r#"{ kind = "python", call = "m.py:Model" }"#),
    );
    let own = study::file::read(&lab.path("own.toml"), None, |_, _, _, _| Ok(Default::default()));
    let own = own.unwrap().study;
    let code = own.snapshot().externals().into_iter().map(|(_, it)| own.code(&it).unwrap().clone());
    let code = code.map(|code| (code.id(), code)).collect();
    let mut interpreters = own.snapshot().interpreters.clone();
    interpreters.python = interpreter.display().to_string();
    let (store, _) =
        store::Store::adopt(&lab.path("out"), &own.with_code(code, interpreters)).unwrap();

    let mut writer = store::Writer::new(&store, &Default::default()).unwrap();
    let slots = (0..24).map(|index| store.snapshot().grid().slot(index));
    for slot in slots.filter(|slot| slot.pipeline % 2 == 1) {
        writer.push(study::Row {
            slot,
            splits: vec![Default::default()],
            metrics: Vec::new(),
            predictions: Vec::new(),
            message: None,
            seconds: 0.0,
        });
    }
    writer.close().unwrap();
    store.publish(&Default::default()).unwrap();

    let verified = lab.skewlab("verify out").exits(0).says("12 equal").says("--run-code");
    verified.says("left out of the sample: 12 rows of `m.py:Model`").says("interpreter`");
    lab.skewlab("replay out --row 3").exits(2).says("`m.py:Model`").says("--run-code");
    for command in
        ["replay out --row 0", "run out", "serve out", "report out", "merge out --out copy"]
    {
        lab.skewlab(command).exits(0);
    }
    for command in ["verify out", "replay out --row 3"] {
        assert!(!lab.path("interpreter.ran").exists());
        lab.skewlab(&format!("{command} --run-code")).exits(1).says("cannot run here");
        fs::remove_file(lab.path("interpreter.ran")).unwrap();
    }
}
