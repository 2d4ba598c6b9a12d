//! A `bot.toml` to copy, for a bot in a language that is not detected.

use crate::engine::bots::content::{File, junk};
use crate::engine::bots::{paths, toolchain};

/// An extension, then `build` and `run`. `FILE` stands for the source file.
const COMMANDS: [(&str, &str, &str); 14] = [
    ("clj", "", "clojure FILE"),
    ("d", "gdc -O2 -o bot FILE", "./bot"),
    ("dart", "dart compile exe -o bot FILE", "./bot"),
    ("exs", "", "elixir FILE"),
    ("f90", "gfortran -O2 -o bot FILE", "./bot"),
    ("groovy", "", "groovy FILE"),
    ("lisp", "", "sbcl --script FILE"),
    ("ml", "ocamlopt -o bot FILE", "./bot"),
    ("nim", "nim c -d:release -o:bot FILE", "./bot"),
    ("pas", "fpc -O2 -obot FILE", "./bot"),
    ("rkt", "", "racket FILE"),
    ("scala", "scalac -d bot.jar FILE", "scala bot.jar"),
    ("swift", "swiftc -O -o bot FILE", "./bot"),
    ("zig", "zig build-exe -O ReleaseFast --name bot FILE", "./bot"),
];

/// Whether the name is that of code in any language that we know of, detected or not.
pub fn looks_like_code(name: &str) -> bool {
    super::is_code(name) || COMMANDS.iter().any(|(known, ..)| *known == paths::extension(name))
}

/// The sentence and its lines, or nothing if the files are only documents.
pub fn sample_settings(files: &[&File]) -> String {
    let known = |file: &&File| {
        let extension = paths::extension(&file.name);
        let listed = COMMANDS.iter().find(|(known, ..)| *known == extension);
        let script = || Some(("", format!("{} FILE", toolchain::interpreter_for(&extension)?)));
        let commands = listed.map(|&(_, build, run)| (build, run.to_owned())).or_else(script)?;
        Some((file.name.clone(), commands))
    };
    let is_text = |file: &&&File| !junk::is_document(&file.name) && !file.head(512).contains(&0);
    let any = || {
        let name = files.iter().find(is_text)?.name.clone();
        Some((name, ("COMPILER -o bot FILE", "./bot".to_owned())))
    };
    let Some((name, (build, run))) = files.iter().find_map(known).or_else(any) else {
        return String::new();
    };
    let name = paths::argument(&name);
    let lines = [("build", build), ("run", &run)].into_iter().filter(|(_, it)| !it.is_empty());
    let lines = lines.map(|(key, command)| {
        let command = command.replace("FILE", &shell_words::quote(&name));
        format!("\n    {key} = {}", toml::Value::from(command))
    });
    format!(
        ". For a language that kalah does not detect, add a file bot.toml like this:{}",
        String::from_iter(lines)
    )
}
