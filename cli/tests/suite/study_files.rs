//! `init`, `methods` and `plan`.

use std::fs;
use std::path::Path;

use assert_cmd::Command;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// What the command prints to stdout, then to stderr.
fn skewlab(folder: &Path, arguments: &[&str], status: i32) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_skewlab"));
    let done = command.current_dir(folder).args(arguments).assert().code(status);
    String::from_utf8([&done.get_output().stdout[..], &done.get_output().stderr].concat()).unwrap()
}

fn plan_example(name: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    skewlab(folder.path(), &["init", name], 0);
    skewlab(folder.path(), &["plan", &format!("{name}.toml"), "--replicates", "1"], 0)
}

fn plan(text: &str, status: i32) -> String {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("s.toml"), text).unwrap();
    skewlab(folder.path(), &["plan", "s.toml"], status)
}

/// Those that need an interpreter are run by `.ci/checks/own-methods`.
#[test]
fn examples_plan_with_their_sizes_and_no_failed_trial() {
    for (name, rows) in [
        ("quickstart", 36),
        ("subjects", 12),
        ("pclfs", 5400),
        ("pclfs-published", 7200),
        ("ranking", 2160),
        ("spectf", 50),
        ("outliers", 25),
    ] {
        let plan = plan_example(name);
        assert!(plan.starts_with(&format!("{rows} rows")), "{plan}");
        assert!(plan.contains("core-hours") && !plan.contains("failed"), "{plan}");
        assert_eq!(plan.contains("`optimistic`"), ["pclfs-published", "spectf"].contains(&name));
    }
}

#[test]
fn the_real_data_sets_have_the_sizes_of_the_authors_table() {
    let plan = plan_example("real-data");
    let lines: Vec<String> =
        plan.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ")).collect();
    for facts in [
        "yeast6 1484 8 35 2.36 41.40 yes",
        "yeast5 1484 8 40 2.70 36.10 yes",
        "yeast-1289vs7 947 8 30 3.17 30.57",
        "yeast4 1484 8 51 3.44 28.10 yes",
        "yeast-2vs8 483 8 20 4.14 23.15",
        "glass12357vs6 214 9 9 4.21 22.78 yes",
        "yeast-1458vs7 693 8 30 4.33 22.10 yes",
        "abalone9_18 731 7 42 5.75 16.40 yes",
        "glass12367vs5 214 9 13 6.07 15.46 yes",
        "yeast-1vs7 459 8 30 6.54 14.30",
        "glass12vs5 159 9 13 8.18 11.23 yes",
        "yeast3 1484 8 163 10.98 8.10 yes, 11 of 163",
        "glass123vs567 214 9 51 23.83 3.20 yes, 12 of 51",
        "glass23567vs1 214 9 70 32.71 2.06 yes, 5 of 70",
    ] {
        assert!(lines.iter().any(|line| line.starts_with(facts)), "{facts}\n{plan}");
    }
}

#[test]
fn init_offers_every_example_in_the_repository() {
    let help = skewlab(Path::new(ROOT), &["init", "--help"], 0);
    for entry in fs::read_dir(Path::new(ROOT).join("examples")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        assert!(name.strip_suffix(".toml").is_none_or(|it| help.contains(&format!("- {it}:"))));
    }
}

#[test]
fn init_never_overwrites_and_a_refusal_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    skewlab(folder.path(), &["init"], 0);
    skewlab(folder.path(), &["init"], 0);
    fs::write(path("data/spectf.csv"), "mine").unwrap();
    assert!(skewlab(folder.path(), &["init", "spectf"], 2).contains("data/spectf.csv already"));
    assert_eq!(fs::read_to_string(path("data/spectf.csv")).unwrap(), "mine");
    assert!(!path("spectf.toml").exists());
}

#[test]
fn plan_warns_of_too_few_minority_rows_and_shows_a_refused_line() {
    let study = "replicates = 1\n[[data]]\nkind = 'outliers'\nn = [120, 1000]\n\
                 [[methods]]\nresampler = 'smote'\nmodel = 'logit'\n";
    let warned = plan(study, 0);
    assert!(warned.contains("as few as 4 minority rows in `outliers` (n = 120"), "{warned}");
    let refused = plan(&study.replace("logit", "logti"), 2);
    assert!(refused.contains("line 7") && refused.contains("model = 'logti'"), "{refused}");
}

#[test]
fn methods_describes_one_method_and_suggests_a_name() {
    let methods = |name, status| skewlab(Path::new(ROOT), &["methods", name], status);
    assert!(methods("PCLFS-ext", 0).contains("tolerance=0.05"));
    assert!(methods("adasin", 2).contains("did you mean `adasyn`?"));
}

#[test]
fn the_page_of_methods_is_current() {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/methods.md")).unwrap();
    let is_current = page == skewlab(Path::new(ROOT), &["methods", "--markdown"], 0);
    assert!(is_current, "run `cargo run -- methods --markdown > docs/methods.md`");
}
