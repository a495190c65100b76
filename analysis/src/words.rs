//! Phrases that notes and the report write.

/// "a, b and c", or the first few and a count.
pub fn listed(mut names: Vec<String>, most: usize) -> String {
    if names.len() > most + 1 {
        let rest = names.drain(most..).count();
        names.push(format!("{rest} others"));
    }
    match names.split_last() {
        Some((last, first)) if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => names.concat(),
    }
}
