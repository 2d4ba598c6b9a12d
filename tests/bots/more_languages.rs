//! The languages that have no kit, as their own tools lay a project out.

use serde_json::json;

use crate::made::{Entering, JAVASCRIPT_LOOP, PYTHON, Played, QUICK, SH};
use crate::support::{Finished, Workspace, installed};

const CSHARP: &str = r#"string line;
while ((line = System.Console.ReadLine()) != null) {
    if (line.Contains("\"start\"")) System.Console.WriteLine("{\"type\":\"ready\"}");
    if (line.Contains("\"turn\"")) System.Console.WriteLine("{\"type\":\"move\",\"turn_id\":"
        + Shared.Field.After(line, "turn_id\":") + ",\"pit\":" + Shared.Field.After(line, "legal\":[") + "}");
}
"#;
const CSHARP_FIELD: &str = "namespace Shared { public static class Field {
    public static string After(string line, string key) {
        return line.Substring(line.IndexOf(key) + key.Length).Split(',', ']')[0];
} } }";

const KOTLIN: &str = r#"package org.ada
fun main() {
    while (true) {
        val line = readLine() ?: return
        if ("\"start\"" in line) println("{\"type\":\"ready\"}")
        if ("\"turn\"" in line) println(
            "{\"type\":\"move\",\"turn_id\":${after(line, "turn_id\":")},\"pit\":${Pits.first(line)}}")
    }
}
"#;

const HASKELL: &str = r#"import Data.List
import Field
import System.IO
main = hSetBuffering stdout LineBuffering >> getContents >>= mapM_ reply . lines
reply line
  | "\"start\"" `isInfixOf` line = putStrLn "{\"type\":\"ready\"}"
  | "\"turn\"" `isInfixOf` line = putStrLn $
      "{\"type\":\"move\",\"turn_id\":" ++ after "turn_id\":" line ++ ",\"pit\":" ++ after "legal\":[" line ++ "}"
  | otherwise = pure ()
"#;
const HASKELL_FIELD: &str = "module Field where\nimport Data.Char\nimport Data.List
after key line = head [takeWhile isDigit rest | Just rest <- map (stripPrefix key) (tails line)]";

const PROLOG: &str = r#"main :- read_line_to_string(user_input, Line),
    ( Line == end_of_file -> true ; reply(Line), flush_output, main ).
reply(Line) :- sub_string(Line, _, _, _, "\"start\""), !, writeln('{"type":"ready"}').
reply(Line) :- after(Line, "turn_id\":", Id), after(Line, "legal\":[", Pit), !,
    format('{"type":"move","turn_id":~w,"pit":~w}~n', [Id, Pit]).
reply(_).
after(Line, Key, Value) :- sub_string(Line, _, _, Left, Key), sub_string(Line, _, Left, 0, Rest),
    split_string(Rest, ",]", "", [Value|_]).
"#;

fn notebook(cells: &[&str]) -> String {
    let cell = |code: &&str| json!({"cell_type": "code", "source": code, "outputs": []});
    json!({"nbformat": 4, "cells": Vec::from_iter(cells.iter().map(cell))}).to_string()
}

/// A Visual Studio solution with a library, a tuner, tests and what its last build left.
fn write_csharp_solution(workspace: &Workspace) {
    let main = format!(
        "\u{feff}namespace Ada {{ class Program {{ static void Main() {{ {CSHARP} }} }} }}"
    );
    workspace.files(
        "class/solution",
        &[
            ("Ada/Ada.csproj", "<Project />"),
            ("Ada/Program.cs", &main),
            ("Ada/obj/Debug/net8.0/Ada.AssemblyInfo.cs", "wrong"),
            ("Shared/Shared.csproj", "<Project />"),
            ("Shared/Text.cs", CSHARP_FIELD),
            ("Tuner/Tuner.csproj", "<Project />"),
            ("Tuner/Program.cs", "class Program { static void Main() { wrong } }"),
            ("Ada.Tests/FieldTests.cs", "using Xunit;"),
        ],
    );
}

#[test]
fn csharp_plays() {
    if which::which("dotnet").is_err() && !installed(&["mcs"]) {
        return;
    }
    let workspace = Workspace::new();
    write_csharp_solution(&workspace);
    workspace.write("class/wrong/Bot.cs", "class Bot { static void Main() { int x = \"\"; } }");
    let played = workspace.play_class();
    played.finishes("solution");
    played.fails_to_build("wrong", "Bot.cs(1,");
}

#[test]
fn csharp_that_is_too_new_for_mono_is_not_blamed() {
    let workspace = Workspace::new();
    workspace.write("ada/Program.cs", CSHARP);
    #[cfg(unix)]
    std::os::unix::fs::symlink("/bin/sh", workspace.path("mcs")).unwrap();
    let mut command = workspace.command(["check", "ada"]);
    let said: Finished = command.env("PATH", workspace.path("")).output().unwrap().into();
    said.exits(2).says("`dotnet` is not installed");
}

#[test]
#[ignore = "needs the .NET SDK, which CI does not install"]
fn csharp_with_top_level_statements_plays_without_namespaces() {
    let workspace = Workspace::new();
    workspace.files("a&b", &[("Pro;gram.cs", CSHARP), ("Field.cs", CSHARP_FIELD)]);
    let line = format!("match a&b house:first {QUICK} --out run");
    let mut command = workspace.command(line.split(' '));
    let said: Finished =
        command.env("KALAH_SANDBOX_WITHOUT", "namespaces").output().unwrap().into();
    Played::read(&workspace, "run".into(), said.succeeds()).all_finish();
}

#[test]
#[ignore = "needs kotlinc, which CI does not install"]
fn kotlin_plays_with_a_class_in_java() {
    let workspace = Workspace::new();
    let field = "package org.ada\nfun after(line: String, key: String) = line.substringAfter(key).takeWhile { it.isDigit() }";
    let pits = "package org.ada; class Pits { static String first(String line) { return FieldKt.after(line, \"legal\\\":[\"); } }";
    workspace.files(
        "ada",
        &[
            ("build.gradle.kts", ""),
            ("src/main/kotlin/Main.kt", KOTLIN),
            ("src/main/kotlin/Field.kt", field),
            ("src/main/java/Pits.java", pits),
            ("src/test/kotlin/MainTest.kt", "import org.junit.Test"),
        ],
    );
    workspace.plays("ada");
}

#[test]
fn typescript_plays_with_wrong_types_and_not_with_wrong_syntax() {
    if !installed(&["tsc", "node"]) {
        return;
    }
    let workspace = Workspace::new();
    let bot = format!(
        "import * as readline from 'readline';\nimport {{ pits }} from './board';\n\
         const count: string = pits;{JAVASCRIPT_LOOP}"
    );
    let board = ("src/board.ts", "export const pits: number = 6;");
    workspace.files("class/plain", &[("src/bot.ts", &bot), board, ("src/a.d.ts", "")]);
    let module = ("package.json", r#"{"type":"module"}"#);
    workspace.files("class/module", &[("src/bot.ts", &bot), board, module]);
    workspace.write("class/wrong.ts", "const turn_id = (;");
    let played = workspace.play_class();
    played.finishes("plain");
    played.finishes("module");
    played.fails_to_build("wrong", "wrong.ts(1,");
}

#[test]
fn haskell_plays() {
    if !installed(&["ghc"]) {
        return;
    }
    let workspace = Workspace::new();
    workspace.files(
        "ada",
        &[
            ("app/Main.hs", HASKELL),
            ("src/Field.hs", HASKELL_FIELD),
            ("test/Spec.hs", "main = wrong"),
            ("Setup.hs", "main = defaultMain"),
        ],
    );
    workspace.plays("ada");
}

#[test]
fn prolog_plays_however_it_starts() {
    if !installed(&["swipl"]) {
        return;
    }
    let workspace = Workspace::new();
    workspace.write("class/plain.pl", PROLOG);
    workspace.write("class/loaded.pl", format!(":- initialization(main).\n{PROLOG}"));
    workspace.files(
        "class/script",
        &[
            ("ada.pl", &format!(":- initialization(main, main).\n:- [board].\n{PROLOG}")),
            ("board.pl", "pits(N) :- N = 6."),
        ],
    );
    assert_eq!(workspace.play_class().all_finish().entrants.len(), 4);
}

#[test]
fn a_notebook_plays_unless_it_only_studies_the_bot() {
    if !installed(&["python3"]) {
        return;
    }
    let workspace = Workspace::new();
    workspace.write("class/plain.ipynb", notebook(&["%pip install numpy\n!ls", PYTHON]));
    let written = format!("%%writefile ada.py\n{PYTHON}");
    workspace.write("class/writes/ada.ipynb", notebook(&[&written, "!python ada.py"]));
    let library = format!("def run():\n  {}", PYTHON.replace('\n', "\n  "));
    let uses = notebook(&["import talk\ntalk.run()"]);
    workspace.files("class/uses", &[("ada.ipynb", &uses), ("talk.py", &library)]);
    let studies = notebook(&["1 / 0\nimport ada"]);
    workspace.files("class/studies", &[("main.ipynb", &studies), ("ada.py", PYTHON)]);
    workspace.write("class/cut.ipynb", "{\"cells\": [");
    let played = workspace.play_class();
    ["plain", "writes", "uses", "studies"].iter().for_each(|name| played.finishes(name));
    played.fails_to_build("cut", "save it again from Jupyter");
}

#[test]
fn a_bot_that_comes_with_a_start_script_is_run_by_it() {
    if !installed(&["sh"]) {
        return;
    }
    let workspace = Workspace::new();
    workspace
        .files("ada", &[("Main.kt", KOTLIN), ("run.sh", "sh parts/.loop"), ("parts/.loop", SH)]);
    workspace.plays("ada");
}

#[test]
fn any_other_language_is_shown_a_bot_toml() {
    let workspace = Workspace::new();
    workspace.files("ada", &[("notes.txt", ""), ("my bot.ml", "let () = ()")]);
    let said = workspace.kalah("check ada").exits(2);
    said.says("build = \"ocamlopt -o bot 'my bot.ml'\"\n").says("run = \"./bot\"");
    workspace
        .files("handed-in", &[("ada/bot.ml", ""), ("bob/bot.rb", "turn_id"), ("cy/a.pdf", "")]);
    let imported = workspace.kalah("import handed-in --out class");
    imported.says("ocamlopt -o bot bot.ml").says("1 ready").says("no program was handed in");
}
