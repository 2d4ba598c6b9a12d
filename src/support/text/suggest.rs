//! The nearest valid choice, for a message about a typing mistake.

use std::path::Path;

/// " Did you mean `x`?" for the nearest choice, or nothing when none is near.
pub fn did_you_mean<S: AsRef<str>>(typed: &str, choices: impl IntoIterator<Item = S>) -> String {
    nearest(typed, choices)
        .map_or_else(String::new, |choice| format!(" Did you mean `{}`?", choice.as_ref()))
}

/// Says that a path does not exist, and offers a similar one that does.
pub fn missing_path(path: &Path) -> String {
    let suggestion = similar_path(path).map_or_else(
        || " Check the spelling, and which folder you are in.".into(),
        |similar| format!(" Did you mean `{}`?", similar.display()),
    );
    format!("{} does not exist.{suggestion}", path.display())
}

fn similar_path(path: &Path) -> Option<std::path::PathBuf> {
    let mut similar = std::path::PathBuf::new();
    for part in path.components() {
        if similar.join(part).exists() {
            similar.push(part);
            continue;
        }
        let entries = Path::new(".").join(&similar).read_dir().ok()?;
        let names = entries
            .take(10_000)
            .flatten()
            .map(|entry| entry.file_name().to_string_lossy().into_owned());
        similar.push(nearest(&part.as_os_str().to_string_lossy(), names)?);
    }
    (similar != path).then_some(similar)
}

fn nearest<S: AsRef<str>>(typed: &str, choices: impl IntoIterator<Item = S>) -> Option<S> {
    let typed: String = typed.to_lowercase().chars().take(200).collect();
    choices
        .into_iter()
        .map(|choice| (strsim::jaro_winkler(&typed, &choice.as_ref().to_lowercase()), choice))
        .filter(|(likeness, _)| *likeness > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0).then_with(|| b.1.as_ref().cmp(a.1.as_ref())))
        .map(|(_, choice)| choice)
}
