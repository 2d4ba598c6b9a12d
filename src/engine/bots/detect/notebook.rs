//! Jupyter notebooks. The code cells are run from top to bottom, as one Python script.

use serde::Deserialize;
use serde_json::Value;

use super::source::{Source, uses_protocol};
use super::{DetectError, Recipe, scripted};
use crate::engine::bots::content::File;
use crate::engine::bots::paths;
use crate::support::text::{decode_text, format_size};

/// Saved plots make a notebook far larger than its code.
const MAX_BYTES: u64 = 64 << 20;
/// Cell magics that only wrap their cell's Python.
const WRAPPERS: [&str; 3] = ["time", "capture", "prun"];

#[derive(Deserialize)]
struct Saved {
    cells: Vec<Cell>,
    #[serde(default)]
    metadata: Value,
}

#[derive(Deserialize)]
struct Cell {
    cell_type: String,
    /// One string, or a list of lines.
    #[serde(default)]
    source: Value,
}

#[derive(Default)]
struct Notebook {
    script: String,
    /// What its `%%writefile` cells write.
    files: Vec<(String, String)>,
}

pub fn is_notebook(name: &str) -> bool {
    paths::extension(name) == "ipynb"
}

/// All of its Python, or nothing if it cannot be read.
pub fn code(file: &File) -> String {
    let Notebook { script, files } = Notebook::read(file).unwrap_or_default();
    files.into_iter().fold(script, |all, (_, text)| all + &text)
}

pub fn recipe(file: &File) -> Result<Recipe, DetectError> {
    let Notebook { script, mut files } = Notebook::read(file).map_err(DetectError::Invalid)?;
    let own = format!("{}.py", file.name);
    // A notebook may only write the bot, which is then the last Python file that speaks.
    let is_bot = |(name, text): &&(String, String)| name.ends_with(".py") && uses_protocol(text);
    let is_imported = |name: &str| {
        let imports =
            Source::read(&File::in_memory(&own, script.as_bytes()), super::Language::Python);
        imports.imports.contains(name)
    };
    let written =
        files.iter().rfind(is_bot).filter(|it| !uses_protocol(&script) && !is_imported(&it.0));
    let start = written.map_or(own.clone(), |(name, _)| name.clone());
    files.push((own, script));
    Ok(Recipe {
        entry: Some(file.name.clone()),
        generated: files,
        ..scripted::python(&start, false, None)
    })
}

impl Notebook {
    fn read(file: &File) -> Result<Notebook, String> {
        let name = &file.name;
        if file.size > MAX_BYTES {
            let limit = format_size(MAX_BYTES);
            return Err(format!("{name} is larger than {limit}; clear its outputs, and save it"));
        }
        let text = decode_text(file.label(), &file.head(MAX_BYTES)).0;
        let saved: Saved = serde_json::from_str(&text).map_err(|error| {
            format!("{name} cannot be read as a notebook ({error}); save it again from Jupyter")
        })?;
        let language = saved.metadata["kernelspec"]["language"].as_str().unwrap_or("python");
        if !language.to_lowercase().starts_with("python") {
            return Err(format!(
                "{name} is not a Python notebook; export its code as a source file"
            ));
        }
        let mut notebook = Notebook::default();
        for cell in saved.cells.iter().filter(|cell| cell.cell_type == "code") {
            let parts = cell.source.as_array().map_or(std::slice::from_ref(&cell.source), |it| it);
            let code: String = parts.iter().filter_map(Value::as_str).collect();
            notebook.add(code.trim_start_matches(['\r', '\n']), paths::parent(name));
        }
        Ok(notebook)
    }

    fn add(&mut self, cell: &str, folder: &str) {
        let (first, body) = cell.split_once('\n').unwrap_or((cell, ""));
        let magic = first.strip_prefix("%%").map(|it| Vec::from_iter(it.split_whitespace()));
        let code = match magic.as_deref() {
            None => cell,
            Some([name, ..]) if WRAPPERS.contains(name) => body,
            Some(["writefile" | "file", flags @ .., name]) => {
                let name = name.trim_matches(['"', '\'']).trim_start_matches("/content/");
                let Some(name) = paths::inside(paths::join(folder, name)) else { return };
                let earlier = self.files.extract_if(.., |it| it.0 == name).next();
                let earlier = earlier.filter(|_| !flags.is_empty()).unwrap_or_default().1;
                return self.files.push((name, format!("{earlier}{body}\n")));
            }
            Some(_) => return,
        };
        let mut open_brackets = 0_isize;
        for line in code.lines() {
            let statement = line.trim_start();
            // Inside brackets, `%` and `!=` go on with an expression.
            let is_magic = open_brackets <= 0
                && !self.script.ends_with("\\\n")
                && statement.starts_with(['%', '!']);
            let indent = &line[..line.len() - statement.len()];
            self.script += &match statement.strip_prefix("%time ") {
                Some(timed) if is_magic => format!("{indent}{timed}\n"),
                _ if is_magic => format!("{indent}pass\n"),
                _ => format!("{line}\n"),
            };
            let scanned = super::scan::Scanned::of(line, super::Language::Python);
            for token in scanned.tokens().into_iter().filter(|_| !is_magic) {
                open_brackets +=
                    isize::from("([{".contains(token)) - isize::from(")]}".contains(token));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn magics_go_and_python_stays() {
        let mut notebook = Notebook::default();
        for cell in [
            "if colab:\n    !pip install (x",
            "%%bash\nrm x",
            "%%time\npit = (a\n  % 14\n  != 0)\n%time play()",
            "%%writefile ../out.py\n",
            "%%writefile a.py\nx = 1",
            "%%writefile -a a.py\ny = 2",
        ] {
            notebook.add(cell, "");
        }
        assert_eq!(notebook.script, "if colab:\n    pass\npit = (a\n  % 14\n  != 0)\nplay()\n");
        assert_eq!(notebook.files, [("a.py".into(), "x = 1\ny = 2\n".into())]);
    }
}
