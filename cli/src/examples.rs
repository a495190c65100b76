//! The example studies, built into the binary.

/// Where `init` writes a file, and its content.
pub type File = (&'static str, &'static str);

macro_rules! embed {
    ($path:literal) => {
        ($path, include_str!(concat!("../../examples/", $path)))
    };
}

const CREDITS: File = ("data/CREDITS.md", include_str!("../../examples/data/README.md"));
const SPECTF: File = embed!("data/spectf.csv");

/// A study file, and the files that it needs.
pub struct Example {
    /// One line for `--help`.
    pub about: &'static str,
    /// The study file comes first.
    pub files: &'static [File],
}

impl Example {
    /// The name of its study file.
    pub fn study(&self) -> &'static str {
        self.files[0].0
    }

    /// What `init` calls it.
    pub fn name(&self) -> &'static str {
        self.study().trim_end_matches(".toml")
    }
}

/// The first is the default.
pub const EXAMPLES: &[Example] = &[
    Example {
        about: "SMOTE and feature selection on simulated and real data, in seconds",
        files: &[embed!("quickstart.toml"), SPECTF, CREDITS],
    },
    Example {
        about: "Repeated visits of patients, split by patient and by row",
        files: &[embed!("subjects.toml"), embed!("data/visits.csv")],
    },
    Example { about: "The full feature-selection grid", files: &[embed!("pclfs.toml")] },
    Example {
        about: "That grid under the authors' protocol, beside the fair PCLFS",
        files: &[embed!("pclfs-published.toml")],
    },
    Example {
        about: "Four rankings, with and without correlated noise",
        files: &[embed!("ranking.toml")],
    },
    Example {
        about: "Feature selection on the SPECTF heart data",
        files: &[embed!("spectf.toml"), SPECTF, CREDITS],
    },
    Example {
        about: "The SMOTE extensions on a minority with outliers",
        files: &[embed!("outliers.toml")],
    },
    Example {
        about: "The SMOTE extensions on 14 real data sets",
        files: &[
            embed!("real-data.toml"),
            embed!("data/abalone.csv"),
            embed!("data/glass.csv"),
            embed!("data/yeast.csv"),
            CREDITS,
        ],
    },
    Example {
        about: "Each resampler beside a tuned threshold and class weights",
        files: &[
            embed!("thresholds.toml"),
            embed!("data/abalone.csv"),
            embed!("data/glass.csv"),
            embed!("data/yeast.csv"),
            CREDITS,
        ],
    },
    Example {
        about: "What resampling does to the calibration of logistic regression",
        files: &[embed!("goorbergh.toml")],
    },
    Example { about: "What it does to that of a tuned forest", files: &[embed!("carriero.toml")] },
    Example { about: "Deep-ExtSMOTE on 5,000 simulated features", files: &[embed!("deep.toml")] },
    Example { about: "Deep-ExtSMOTE on Isolet, which you fetch", files: &[embed!("isolet.toml")] },
    Example {
        about: "Deep-ExtSMOTE on genetic markers, which you fetch",
        files: &[embed!("genotypes.toml")],
    },
    Example {
        about: "A resampler written in Python, beside the built-in ones",
        files: &[embed!("own-method-python.toml"), embed!("my_method.py")],
    },
    Example {
        about: "A resampler written in R, beside the built-in ones",
        files: &[embed!("own-method-r.toml"), embed!("my_method.R")],
    },
];
