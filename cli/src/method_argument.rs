//! A method on the command line, written as results label it: `pclfs(ranking=pcl(components=3))`.

use serde_json::{Map, Value};
use sim_core::Method;
use sim_core::method::Family;

const DEEPEST: usize = 8;

/// Reads an argument that names a method of the family `F`.
pub fn parse<F: Family + ?Sized>(text: &str) -> Result<Method<F>, String> {
    let is_external = |kind: &Value| F::hosted().iter().any(|entry| kind == entry.name);
    match value(text, 0) {
        Some((method, "")) if is_external(method.get("kind").unwrap_or(&method)) => {
            Err("a method in Python or R runs from a study file only".to_owned())
        }
        Some((method, "")) => Method::from_value(&method).map_err(|invalid| invalid.message),
        _ => Err(format!(
            "write a {} as `name` or `name(key=value, ...)`, with each key once",
            F::NAME
        )),
    }
}

/// The value that starts `text`, and what follows it.
fn value(text: &str, depth: usize) -> Option<(Value, &str)> {
    if depth > DEEPEST {
        return None;
    }
    if let Some(rest) = text.trim_start().strip_prefix('[') {
        let mut list = Vec::new();
        let rest = items(rest, ']', |item| {
            let (item, rest) = value(item, depth + 1)?;
            list.push(item);
            Some(rest)
        })?;
        return Some((list.into(), rest));
    }
    let (word, rest) =
        text.split_at(text.find(['(', ')', '[', ']', ',', '=']).unwrap_or(text.len()));
    let word = word.trim().trim_matches(['"', '\'']);
    let Some(rest) = rest.strip_prefix('(') else {
        let number = || word.parse::<f64>().ok().filter(|it| it.is_finite()).map(Value::from);
        return Some((
            serde_json::from_str(word).ok().or_else(number).unwrap_or(word.into()),
            rest,
        ));
    };
    let mut table = Map::from_iter([("kind".to_owned(), word.into())]);
    let rest = items(rest, ')', |item| {
        let (key, rest) = item.split_once('=')?;
        let (setting, rest) = value(rest, depth + 1)?;
        table.insert(key.trim().to_owned(), setting).is_none().then_some(rest)
    })?;
    Some((table.into(), rest))
}

/// Reads items separated by commas up to `end`, and gives what follows it.
fn items<'a>(
    mut text: &'a str,
    end: char,
    mut read: impl FnMut(&'a str) -> Option<&'a str>,
) -> Option<&'a str> {
    loop {
        if let Some(rest) = text.trim_start().strip_prefix(end) {
            return Some(rest.trim_start());
        }
        let rest = read(text)?;
        text = rest.strip_prefix(',').or(rest.starts_with(end).then_some(rest))?;
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use sim_core::select::Selector;

    use super::*;

    #[test]
    fn a_label_reads_as_the_table_of_a_study_file() {
        let nested =
            json!({ "kind": "a", "b": { "kind": "c", "d": 0.5 }, "e": [1, 2], "f": "g-h" });
        assert_eq!(value(" a(b=c(d = .5), e=[1, 2], f=\"g-h\") ", 0), Some((nested, "")));
    }

    #[test]
    fn a_slip_is_refused() {
        for text in [
            "top(size=1",
            "top(size=1))",
            "top(size)",
            "top(size=1, size=2)",
            "top,rfe",
            &"a(b=".repeat(9999),
        ] {
            assert!(
                parse::<dyn Selector>(text).unwrap_err().starts_with("write a selector as"),
                "{text}"
            );
        }
        assert!(parse::<dyn Selector>("top(sise=1)").unwrap_err().contains("did you mean `size`?"));
    }
}
