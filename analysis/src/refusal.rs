//! Why a request is refused.

/// A request that these results cannot answer, in words for the user.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub String);

impl Refusal {
    /// `word` is not among the `choices` of `what`.
    pub(crate) fn unknown<'a>(
        what: &str,
        word: &str,
        choices: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        const LISTED: usize = 20;
        let choices: Vec<&str> = choices.into_iter().collect();
        let more = if choices.len() > LISTED { ", ..." } else { "" };
        let listed = choices[..choices.len().min(LISTED)].join(", ");
        let guess = sim_core::method::nearest(word, choices.iter().copied())
            .map_or_else(String::new, |choice| format!("did you mean `{choice}`? "));
        Self(format!("there is no {what} `{word}`; {guess}The choices are {listed}{more}"))
    }
}
