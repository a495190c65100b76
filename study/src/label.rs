//! Reads methods and levels as results label them: `pclfs(ranking=pcl(components=3))`.

use serde_json::{Map, Value};

const DEEPEST: usize = 8;
const PUNCTUATION: [char; 8] = ['(', ')', '[', ']', '{', '}', ',', '='];

/// What a study file would hold for `label`; `None` if it is malformed or repeats a key.
pub fn parse(label: &str) -> Option<Value> {
    let (value, rest) = value(label, 0)?;
    rest.is_empty().then_some(value)
}

/// The names and values in a label or a list, however those are spaced, quoted or bracketed.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(PUNCTUATION).map(unquoted).filter(|word| !word.is_empty())
}

/// The labels between commas. A comma in a label's brackets belongs to that label.
pub fn list(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    text.split(move |character| {
        depth +=
            i32::from(matches!(character, '(' | '[')) - i32::from(matches!(character, ')' | ']'));
        character == ',' && depth == 0
    })
}

fn unquoted(word: &str) -> &str {
    word.trim().trim_matches(['"', '\''])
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
    let (word, rest) = text.split_at(text.find(PUNCTUATION).unwrap_or(text.len()));
    let word = unquoted(word);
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

    use super::*;

    #[test]
    fn a_label_reads_as_the_table_of_a_study_file() {
        let nested =
            json!({ "kind": "a", "b": { "kind": "c", "d": 0.5 }, "e": [1, 2], "f": "g-h" });
        assert_eq!(parse(" a(b=c(d = .5), e=[1, 2], f=\"g-h\") "), Some(nested));
    }
}
