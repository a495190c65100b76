use serde_json::json;

use super::*;

const DATA: &str = "[[data]]\nkind = \"hypercube\"\nn = 200\nfeatures = 8\ninformative = 4\n";
const METHODS: &str = "[[methods]]\nmodel = \"knn\"\n";

/// Loads any external method without running it.
const STAND_IN: Loader = |_, _, _, _| Ok("library 1.0".into());

fn try_study(text: &str) -> Result<Study, String> {
    let loaded = parse(text, Path::new(""), None, STAND_IN);
    loaded.map(|it| it.study).map_err(|it| it.in_file(Path::new("s.toml"), text).to_string())
}

fn study(text: &str) -> Study {
    try_study(text).unwrap()
}

fn labels(methods: &str, stage: usize) -> Vec<String> {
    let study = study(&format!("{DATA}[[methods]]\nmodel = \"knn\"\n{methods}"));
    study.pipelines().iter().map(|it| it.labels.values()[stage].to_owned()).collect()
}

fn columns(data: &str) -> Vec<serde_json::Value> {
    study(&format!("{METHODS}{data}")).scenarios().iter().map(|it| json!(it.columns)).collect()
}

fn ids(text: &str) -> std::collections::BTreeSet<crate::Id> {
    let snapshot = study(text).snapshot().clone();
    let scenarios = snapshot.scenarios.iter().map(|it| it.id);
    scenarios.chain(snapshot.pipelines.iter().map(|it| it.id)).collect()
}

#[test]
fn factors_are_crossed_with_the_last_varying_fastest() {
    let study = study(&format!(
        "{METHODS}[[data]]\nkind = 'hypercube'\nn = [200, 1000]\nfeatures = 30\n\
         informative = {{ from = 1, to = 30 }}\nir = ['50:50', '70:30', 9]"
    ));
    assert_eq!(study.grid(), crate::Grid { scenarios: 180, pipelines: 1, replicates: 100 });
    let shape = study.scenarios()[5].source.shape();
    assert_eq!((shape.rows, shape.informative, shape.ir), (200, Some(2), 9.0));
}

#[test]
fn a_range_gives_the_levels_of_the_list_that_it_stands_for() {
    let with = |flip: &str| ids(&format!("{METHODS}{DATA}flip = {flip}"));
    assert_eq!(with("{ from = 0, to = 0.3, by = 0.1 }"), with("[0, 0.1, 0.2, 0.3]"));
    assert_eq!(with("[1, { from = 0.7, to = 0.05, by = -0.3 }]"), with("[0.1, 0.4, 0.7, 1.0]"));
}

#[test]
fn labels_show_the_parameters_as_written() {
    let written = "resampler = ['SMOTE', { kind = 'smote', ratio = 0.5, k = [3, 7] }]";
    assert_eq!(labels(written, 1), ["smote", "smote(ratio=0.5, k=3)", "smote(ratio=0.5, k=7)"]);
    let nested = "selector = { kind = 'pclfs', ranking = 'random', choose_on = 'test' }";
    assert_eq!(labels(nested, 2), ["pclfs(ranking=random, choose_on=test)"]);
}

#[test]
fn a_name_keeps_only_the_varied_parameters() {
    let written = "resampler = { kind = 'smote', name = 'half', ratio = 0.5, k = [3, 7] }";
    assert_eq!(labels(written, 1), ["half(k=3)", "half(k=7)"]);
}

#[test]
fn only_vary_makes_an_external_argument_a_factor() {
    let written = "resampler = { kind = 'python', call = 'm:f', args = { w = [1, 2], W = 0 }, \
                   vary = { k = { from = 3, to = 4 } } }";
    assert_eq!(labels(written, 1), ["m:f(w=[1, 2], W=0, k=3)", "m:f(w=[1, 2], W=0, k=4)"]);
}

#[test]
fn deep_extsmote_is_the_autoencoder_then_dirichlet_extsmote() {
    let short = "resampler = ['deep-extsmote', { kind = 'deep-extsmote', latent = 4, k = 3 }]";
    assert_eq!(labels(short, 0), ["autoencoder", "autoencoder(latent=4)"]);
    assert_eq!(labels(short, 1), ["deep-extsmote", "deep-extsmote(latent=4, k=3)"]);
    let with = |methods: &str| ids(&format!("{DATA}{METHODS}{methods}"));
    let reducer = "reducer = { kind = 'autoencoder', latent = 4 }\n";
    let long = with(&format!("{reducer}resampler = 'dirichlet-extsmote'"));
    assert_eq!(with("resampler = { kind = 'deep-extsmote', latent = 4 }"), long);
    assert_eq!(with(&format!("{reducer}resampler = 'deep-extsmote'")), long);
}

#[test]
fn duplicates_count_once_under_their_first_label() {
    let written = "resampler = ['smote', { kind = 'smote', k = [5, 3] }]\n\
                   [[methods]]\nmodel = 'knn'\nresampler = { kind = 'smote', k = 3, name = 'b' }";
    assert_eq!(labels(written, 1), ["smote", "smote(k=3)"]);
    assert_eq!(
        study(&format!("{METHODS}{DATA}ir = [9, '90:10']\n{DATA}ir = 9")).grid().scenarios,
        1
    );
}

#[test]
fn spelling_and_order_change_no_key() {
    let respelled = "\u{feff}[Methods]\r\nModel = { Kind = 'KNN', K = 5.0, name = 'mine' }\r\n\
                     [evaluation]\r\ntest = 0.25\r\ninner-folds = 5\r\n\
                     [[DATA]]\r\ninformative = [4]\r\nfeatures = 0x8\r\nN = 2e2\r\nkind = 'Hypercube'";
    assert_eq!(ids(respelled), ids(&format!("{DATA}{METHODS}")));
}

#[test]
fn large_seeds_stay_apart() {
    let seed = |seed: u64| study(&format!("seed = {seed}\n{DATA}{METHODS}")).snapshot().seed;
    assert_eq!(seed(u64::MAX - 1), u64::MAX - 1);
}

#[test]
fn parameters_that_vary_in_or_between_blocks_get_columns() {
    assert_eq!(columns(&format!("{DATA}ir = [1, 3]\nflip = 0")), [json!({}), json!({})]);
    assert_eq!(
        columns(&format!("{DATA}{DATA}flip = 0\n[[data]]\nkind = 'outliers'")),
        [json!({ "flip": 0.01 }), json!({ "flip": 0.0 }), json!({})]
    );
}

#[test]
fn a_flat_list_is_one_value_where_values_are_lists() {
    let means = |written: &str| columns(&format!("[[data]]\nkind = 'outliers'\n{written}"));
    assert_eq!(means("minority_mean = [1, 2]"), [json!({})]);
    assert_eq!(
        means("minority_mean = [[1, 2], [3, 4.5]]"),
        [json!({ "minority_mean": "[1.0, 2.0]" }), json!({ "minority_mean": "[3.0, 4.5]" })]
    );
}

#[test]
fn the_count_of_replicates_can_be_overridden() {
    let text = format!("replicates = 7\n{DATA}{METHODS}");
    assert_eq!(study(&text).grid().replicates, 7);
    assert_eq!(parse(&text, Path::new(""), Some(2), STAND_IN).unwrap().study.grid().replicates, 2);
}

/// Each text has its fault on the line marked `#!`.
#[test]
fn refusals_name_the_line_and_the_cause() {
    let data = |line: &str| format!("{METHODS}{DATA}{line} #!\n");
    let methods = |line: &str| format!("{DATA}{METHODS}{line} #!\n");
    let top = |line: &str| format!("{line} #!\n{DATA}{METHODS}");
    let sized = |line: &str| format!("{METHODS}[[data]]\nkind = 'hypercube'\n{line}");
    for (text, cause) in [
        (top("sead = 1"), "did you mean `seed`?"),
        (top("seed = -1"), "at least 0"),
        (top("replicates = 0"), "at least 1"),
        (top("replicates = [1, 2]"), "not a factor"),
        (top("replicates = 1e12"), "at most 200000000"),
        (top("seed\u{a0}= 1"), "a no-break space"),
        (methods("selector = “rfe”"), "curly quotes"),
        (top("seed = = 1"), "not TOML"),
        (top("[evaluation]\ntest = 0.2\nfolds = 5"), "not both"),
        (top("[evaluation]\ntest = 25"), "below 1"),
        (top("[evaluation]\nstratified = true"), "did you mean `stratify`?"),
        (top("[[data]]\nkind = 'hypercub'"), "did you mean `hypercube`?"),
        (top("[[data]]\nkind = 'files'"), "did you mean `file`?"),
        (top("[[data]]"), "needs a `kind`"),
        (top("[[methods]]"), "give a `model`"),
        (data("seperation = 2"), "did you mean `separation`?"),
        (data("replicates = 2"), "move it to the top"),
        (data("N = 300"), "given twice"),
        (data("flip = [\n0,\n2,") + "]", "at most 1, not 2"),
        (data("flip = nan"), "finite"),
        (data("flip = []"), "empty list"),
        (data("flip = { from = 0, to = 0.5 }"), "needs a `by`"),
        (data("flip = { from = 1, to = 0 }"), "never lead"),
        (data("flip = { from = 0, to = 1, by = 1e-9 }"), "the limit is 100000"),
        (data("flip = { from = 0, to = 1, step = 0.1 }"), "choose from from, to, by"),
        (data("ir = '10:90'"), "majority:minority"),
        (sized("n = 50\nfeatures = 3\ninformative = 4 #!"), "at most `features`"),
        (sized("features = 9000\ninformative = 4\nn = 5e6 #!"), "pass the limit"),
        (methods("resampler = 'smoet'"), "did you mean `smote`?"),
        (methods("resampler = { kind = 'smote', ration = 1 }"), "did you mean `ratio`?"),
        (methods("resampler = { kind = 'smote', name = '' }"), "`name` is empty"),
        (methods("resampler = 'python'"), "needs `call`"),
        (methods("resampler = { kind = 'r', call = 'smote' }"), "write `call` as in"),
        (methods("resampler = { kind = 'r', call = 'no.R:f' }"), "there is no file"),
        (methods("resampler = { kind = 'r', call = 'a:f', arg = {} }"), "did you mean `args`?"),
        (methods("resampler = { kind = 'r', call = 'a:f', args.k = 1, vary.k = 2 }"), "in both"),
        (top("[external]\ntimeout = 0"), "above 0"),
        (methods("reducer = 'pca'\nresampler = 'deep-extsmote'"), "cannot follow `pca`"),
        (methods("resampler = 3"), "a name in quotes or a table"),
        (methods("selectors = 'rfe'"), "did you mean `selector`?"),
        (methods("selector = { kind = 'top', ranking = 'randon' }"), "did you mean `random`?"),
        (methods("selector = { kind = 'top', size = 9 }"), "there are 8 features"),
        (methods("selector = { kind = 'pclfs', inner_folds = 99 }"), "99 folds need"),
        (methods("[[methods]]\nselector = 'rfe'\nmodel = 'knn'"), "`knn` has none"),
        (methods("[[methods]]\nmodel = { kind = 'knn', k = 1, name = 'knn' }"), "its own `name`"),
        (top("replicates = 2e8") + "resampler = ['none', 'smote']", "400000000 rows"),
    ] {
        let line = 1 + text.lines().position(|line| line.ends_with("#!")).unwrap();
        let refusal = try_study(&text).unwrap_err();
        let is_right = refusal.starts_with(&format!("s.toml, line {line}: "));
        assert!(is_right && refusal.contains(cause), "{refusal}\n{text}");
    }
    assert_eq!(try_study(DATA).unwrap_err(), "s.toml: a study needs a `[[methods]]` block");
}

/// A folder whose name a glob would misread, with `a.csv` and `b.csv` of 60 rows in 3 classes.
fn with_files(data: &str) -> Result<Loaded, String> {
    let folder = tempfile::Builder::new().prefix("[x] ").tempdir().unwrap();
    for (name, shift) in [("a.csv", 0), ("b.csv", 1), (".hidden.csv", 2)] {
        let class = |row: usize| ["p", "q", "r", "r", "r", "r"][row % 6];
        let row = |row| format!("{}.5,{},{}\n", row % 7 + shift, row % 11, class(row));
        let text = format!("u,v,class\n{}", (0..60).map(row).collect::<String>());
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let path = folder.path().join("s.toml");
    std::fs::write(&path, format!("{METHODS}[[data]]\nkind = 'file'\n{data}")).unwrap();
    read(&path, None, STAND_IN).map_err(|error| error.to_string())
}

fn names(data: &str) -> Vec<String> {
    with_files(data).unwrap().study.scenarios().iter().map(|it| it.name.clone()).collect()
}

#[test]
fn a_glob_gives_one_scenario_a_file() {
    assert_eq!(names("path = '*.csv'\ntarget = 3\npositive = 'p'"), ["a", "b"]);
    let named = names("path = '?.csv'\ntarget = 'class'\npositive = ['p']\nname = 'set'");
    assert_eq!(named, ["set(path=a)", "set(path=b)"]);
}

#[test]
fn classes_of_one_file_are_a_factor_with_a_column() {
    let data = "path = 'a.csv'\ntarget = [3, 'class']\npositive = [['p'], ['p', 'q']]";
    let Loaded { study, files } = with_files(data).unwrap();
    let found = study.scenarios().iter().map(|it| (json!(it.columns), it.source.shape().positives));
    let wanted = [(json!({ "positive": "p" }), 10), (json!({ "positive": "p, q" }), 20)];
    assert_eq!((found.collect::<Vec<_>>(), files.len()), (wanted.to_vec(), 2));
}

#[test]
fn subsamples_are_factors_and_survive_the_snapshot() {
    let data = "path = 'a.csv'\ntarget = 3\nnegative = 'r'\nn = [30, 60]\nfeatures = [1, 2]";
    let study = with_files(data).unwrap().study;
    let shapes = study.snapshot().scenarios.iter().map(|it| it.shape);
    let sizes: Vec<_> = shapes.map(|it| (it.rows, it.features, it.positives)).collect();
    assert_eq!(sizes, [(30, 1, 10), (30, 2, 10), (60, 1, 20), (60, 2, 20)]);
    let stored = |id| {
        let mut bytes = Vec::new();
        study.attachments()[&id].write(&mut bytes).map(|()| std::io::Cursor::new(bytes))
    };
    let snapshot = crate::Snapshot::from_json(&study.snapshot().to_json()).unwrap();
    assert_eq!(snapshot.rebuild(stored).unwrap().snapshot(), study.snapshot());
}

#[test]
fn a_fault_in_a_file_points_at_the_setting_behind_it() {
    for (data, line, cause) in [
        ("path = 'aa.csv'\ntarget = 3", 5, "did you mean `a.csv`?"),
        ("path = '*.arff'\ntarget = 3", 5, "there is no file"),
        ("path = 'gone.csv'\ntarget = 3\norigin = 'the archive'", 5, "It comes from the archive"),
        ("path = '.'\ntarget = 3", 5, "is a folder"),
        ("path = 'a.csv'", 3, "needs `target`"),
        ("path = 'a.csv'\ntarget = 'clas'", 6, "`class`"),
        ("path = 'a.csv'\ntarget = 3\npositiv = 'p'", 7, "did you mean `positive`?"),
        ("path = 'a.csv'\ntarget = 3\npositive = 'p'\nn = 61", 8, "the file has 60 rows"),
    ] {
        let refusal = with_files(data).unwrap_err();
        let is_right = refusal.contains(&format!("s.toml, line {line}: "));
        assert!(is_right && refusal.contains(cause), "{refusal}");
    }
}
