//! Loads a data file and prints what was found, with the time taken, as JSON.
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
    let found = serde_json::json!({ "seconds": seconds, "digest": table.digest, "shape": table.data.shape() });
    println!("{found}");
    eprintln!("{}\n{}", table.description, table.description.warnings.join("\n"));
    Ok(())
}
