//! Disguises that must not hide a copy, and differences that must not make one.

use proptest::prelude::*;

use super::*;
use crate::course::kits::{KitFile, KitPart, kit_files};

fn program(files: &[(&str, &str)]) -> Program {
    let read = |&(name, text): &(&str, &str)| Some(SourceFile::new(name, text, language_of(name)?));
    Program::new(files.iter().filter_map(read).collect(), Some(files[0].0))
}

fn are_copies(one: &[(&str, &str)], other: &[(&str, &str)]) -> bool {
    let (kits, programs) = (KitCode::of_every_release().unwrap(), [one, other].map(program));
    !find_copies(&programs.each_ref().map(|it| Code::of(it, &kits)))[0].is_empty()
}

const PYTHON: &str = r#"import kalah
NEAR, FAR = 3, 5
def near(board, move):
    return NEAR * board.play(move).my_store + move % 4
def far(board, move):
    return FAR * sum(board.play(move).their_pits) - move
def choose(board):
    """The best pit."""
    best = None
    for move in board.legal_moves():
        worth = near(board, move)
        if best is None or max(worth, 0) > best[0]: best = (worth, move)
    kalah.note(f"worth {worth}")
    return best[1]
kalah.run(choose)
"#;

#[test]
fn a_python_copy_is_found_in_any_disguise() {
    let main = "'''Mine.'''\r\nimport kalah as k\r\nfrom parts import *\r\nA, B = 3, 5  # tuned\r\n\
        def go(b):\r\n\ttop = None\r\n\tfor m in b.legal_moves():\r\n\t\tw = one(\r\n b,\r\n m,\r\n)\r\n\
        \t\t'a remark'\r\n\t\tif (top is None or \\\r\n max(w, 0) > top[0]):\r\n\t\t\ttop = w, m\r\n\
        \tk.note(f'worth {w}'); return top[1]\r\ndef padding(x): return x + 1\r\nk.run(go)\r\n";
    let parts = "def two(x, y): return B*sum(x.play(y).their_pits)-y\r\
        def one(x, y): return A*x.play(y).my_store+y%4\r";
    let copy = [("main.py", main), ("parts.py", parts), ("junk.py", "print(1)")];
    assert!(are_copies(&[("bot.py", PYTHON), ("test.py", "assert 2 > 1")], &copy));
}

#[test]
fn code_that_does_something_else_is_no_copy() {
    for (from, to) in [
        ("3, 5", "5, 3"),
        ("worth = near(", "worth = far("),
        ("max(", "min("),
        ("my_store", "their_store"),
        ("> best", ">= best"),
        ("(worth, move)", "(move, worth)"),
    ] {
        let changed = PYTHON.replace(from, to);
        assert!(!are_copies(&[("bot.py", PYTHON)], &[("bot.py", &changed)]), "{to}");
    }
}

#[test]
fn functions_may_change_places_in_every_language_with_braces() {
    for (name, opening, function, closing) in [
        ("A.java", "import a.B; class A { int x = 1;", "@Tag(1) static int NAME(int n) BODY", "}"),
        ("a.c", "#include <a.h>\n#define X 1\n", "static int NAME(int n) BODY", ""),
        ("a.cpp", "namespace a { struct A { int x;", "int NAME(int n) const BODY", "}; }"),
        ("a.js", "const { k } = require('k')\nlet x = 1\n", "const NAME = (n) => BODY", ""),
        (
            "a.go",
            "package main\nimport (\n\"a\"\n)\nvar x = 1\n",
            "func (a A) NAME(n int) BODY",
            "",
        ),
        ("a.rs", "use a::{b, c}; impl<'a> A<'a> {", "#[inline] fn NAME(n: &'a u8) BODY", "}"),
    ] {
        let source = |functions: [(&str, &str); 2]| {
            let each =
                functions.map(|(it, body)| function.replace("NAME", it).replace("BODY", body));
            format!("{opening}{}\n{closing}", each.join("\n"))
        };
        let first = "{ if (n > 7) { return n * 3 + '}'; } return 11 % n; }";
        let laid_out = "\n{ // }\n if (n>7)\n return n*3 /* { */ + '}';\n return 11%n; }";
        let second = "{ return (n - 13) * (n + 17) / 19; }";
        let original = source([("f", first), ("g", second)]);
        let copy = source([("p", second), ("q", laid_out)]).replace("@Tag", "@Own private ");
        assert!(are_copies(&[(name, &original)], &[(name, &copy)]), "{name}");
        assert!(!are_copies(&[(name, &original)], &[(name, &copy.replace("13", "14"))]), "{name}");
    }
}

#[test]
fn every_kit_is_untouched_until_its_strategy_or_library_changes() {
    let kits = KitCode::of_every_release().unwrap();
    for language in Language::ALL {
        let files = kit_files(language).unwrap();
        let bots = files.iter().filter(|it| it.part != KitPart::Library);
        // A bot that has not changed since release 1 may stand beside that release's library.
        let older = bots.clone().filter(|it| it.release == "current").map(|it| (it, "release-1"));
        for (bot, release) in bots.map(|it| (it, it.release)).chain(older) {
            let is_library = |it: &&KitFile| it.part == KitPart::Library && it.release == release;
            let with = |text: &str, edit: fn(&str) -> String| {
                let library: Vec<_> =
                    files.iter().filter(is_library).map(|it| (&*it.name, edit(&it.text))).collect();
                let mut all = vec![(&*bot.name, text)];
                all.extend(library.iter().map(|(name, text)| (*name, &**text)));
                kits.untouched(&program(&all))
            };
            let renamed = bot.text.replace("after", "next_one").replace('\n', "\r\n\r\n");
            let edit: fn(&str) -> String = |text| {
                text.replace("return ", "return -")
                    .replace("ready", "set")
                    .replace("pit += 1", "pit -= 1")
            };
            assert!(with(&renamed, str::to_owned).is_some(), "{language} {}", bot.part);
            assert_eq!(with(&edit(&bot.text), str::to_owned), None, "{language} {}", bot.part);
            assert_eq!(with(&bot.text, edit), None, "{language} {}", bot.part);
        }
    }
}

#[test]
fn the_same_small_change_to_a_starter_is_no_copy() {
    let starter = &kit_files(Language::Python).unwrap()[0].text;
    let changed = starter.replace("random.choice(moves)", "moves[-1]");
    assert_ne!(&changed, starter);
    assert!(!are_copies(&[("bot.py", &changed)], &[("bot.py", &changed)]));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_can_be_read(text in r#"(class|def|fn|import|[(){}:;@#"'`\\/*é1a \r\n]){0,60}"#) {
        for language in Language::ALL {
            let file = SourceFile::new("a", &text, language);
            let tokens: usize = file.units.iter().map(|unit| unit.tokens.len()).sum();
            prop_assert!(tokens <= text.chars().count());
        }
    }
}
