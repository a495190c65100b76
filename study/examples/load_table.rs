//! Loads a data file and prints what was found, with the time and memory taken, as JSON.
//!
//! `load_table FILE OPTIONS`, where OPTIONS is JSON such as `{"target": "class"}`.

use std::error::Error;
use std::time::Instant;

use skewlab_study::table::Table;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [path, options] = &arguments[..] else {
        return Err("usage: load_table FILE OPTIONS".into());
    };
    let start = Instant::now();
    let table =
        Table::load(path.as_ref(), &serde_json::from_str(options)?).map_err(|it| it.to_string())?;
    let seconds = start.elapsed().as_secs_f64();
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.split_whitespace().skip_while(|word| *word != "VmHWM:").nth(1);
    let peak_kib = peak.and_then(|kib| kib.parse::<u64>().ok());
    let found = serde_json::json!({ "seconds": seconds, "peak_kib": peak_kib, "digest": table.digest, "shape": table.data.shape() });
    println!("{found}");
    eprintln!("{}\n{}", table.description, table.description.warnings.join("\n"));
    Ok(())
}
