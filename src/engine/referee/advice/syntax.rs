//! A syntax error that kept a script from starting, in one sentence.

use super::clip;

/// Such as `Python could not read bot.py, line 7: expected ':'`.
pub fn syntax_error(stderr: &str) -> Option<String> {
    let lines: Vec<&str> = stderr.lines().collect();
    let (at, why) = lines.iter().enumerate().rev().find_map(|(at, line)| {
        let (kind, why) = line.split_once(": ")?;
        ["SyntaxError", "IndentationError", "TabError"].contains(&kind).then_some((at, why))
    })?;
    // Above the error stand its place, the line of source and a marker.
    let (runtime, path, number) = lines[..at].iter().rev().take(4).find_map(|it| place(it))?;
    let (file, why) = (clip(path.rsplit(['/', '\\']).next()?), clip(why));
    Some(format!("{runtime} could not read {file}, line {number}: {}.", why.trim_end_matches('.')))
}

/// The same errors come from `eval` and `JSON.parse`, but name no source file then.
fn place(line: &str) -> Option<(&'static str, &str, u32)> {
    let in_python = || line.trim_start().strip_prefix("File \"")?.split_once("\", line ");
    let (path, number) = in_python().or_else(|| line.rsplit_once(':'))?;
    let runtime = match path.rsplit_once('.')?.1 {
        "py" => "Python",
        "js" | "mjs" | "cjs" => "Node",
        _ => return None,
    };
    Some((runtime, path, number.parse().ok()?))
}
