# What the checks that interrupt a study have in common. They call these in a scratch folder.
# shellcheck shell=bash

fail() { echo "FAILED: $*" >&2; exit 1; }
passed() { echo "ok at $SECONDS s: $*"; }

# await COMMAND...: waits until it succeeds.
await() {
    local deadline=$((SECONDS + 180))
    until "$@"; do
        ((SECONDS < deadline)) || fail "timed out waiting for: $*"
        sleep 0.2
    done
}

# field DIR NAME: one value of `status --json`.
field() { "$SKEWLAB" status "$1" --json 2>/dev/null | grep -oP "\"$2\":\K\w+"; }
has_more_rows() { (($(field "$1" rows_done || echo 0) > $2)); }
digest() { "$SKEWLAB" verify "$1" --sample 0 2>/dev/null; }

# An interruption that comes after the last row would prove nothing.
require_unfinished() {
    (($(field "$1" rows_remaining) > 0)) || fail "$1 was finished before $2"
}

# require_same DIR REFERENCE_DIR
require_same() {
    [[ -f $1/results.parquet && $(field "$1" rows_failed) == 0 ]] || fail "$1 is not complete"
    local found
    found=$(digest "$1")
    [[ -n $found && $found == "$(digest "$2")" ]] || fail "$1 and $2 have different digests"
}

# serial_study SECONDS: writes study.toml, sized to keep one core of any machine busy for that
# long, and its results from one thread to serial/.
serial_study() {
    local rows_a_replicate=8
    "$SKEWLAB" init quickstart >/dev/null 2>&1
    cat >study.toml <<'STUDY'
seed = 4
replicates = 100000

[[data]]
kind = "hypercube"
n = 200
features = 12
informative = 4
ir = "80:20"

[[data]]
kind = "file"
path = "data/spectf.csv"
target = "class"

[[methods]]
resampler = ["none", "smote"]
model = ["logit", "forest"]
STUDY
    timeout --signal=INT "$1" "$SKEWLAB" run study.toml --out serial --threads 1 2>/dev/null || true
    sed -i "s/100000/$(($(field serial rows_done) / rows_a_replicate))/" study.toml
    "$SKEWLAB" run study.toml --out serial --threads 1 >/dev/null 2>&1
    passed "a serial run of $(field serial rows_total) rows"
}
