//! TypeScript. Each file becomes JavaScript where it lies, so that its neighbours stay its neighbours.
//!
//! Wrong syntax fails the build. Wrong types do not, since the author's `@types` are seldom handed in.

use serde_json::json;

use super::project::Project;
use super::scan::Scanned;
use super::source::Source;
use super::{Recipe, scripted};
use crate::engine::bots::content::junk::PRODUCTS;
use crate::engine::bots::{Language, OtherLanguage, paths};

/// The status of a `tsc` that found errors, and wrote its output all the same.
const ONLY_TYPE_ERRORS: i32 = 2;

pub fn is_typescript(name: &str) -> bool {
    OtherLanguage::of_file(name) == Some(OtherLanguage::TypeScript)
}

/// The files that an import such as `./board` or `./board.js` may stand for.
pub fn meant_by(import: &str) -> [String; 3] {
    let compiled = import.strip_suffix("js").map_or(import.into(), |base| format!("{base}ts"));
    [compiled, format!("{import}.ts"), format!("{import}/index.ts")]
}

fn compiled_name(name: &str) -> String {
    format!("{}js", &name[..name.len() - "ts".len()])
}

pub fn recipe(project: &Project<'_>, main: &Source) -> Recipe {
    let mut recipe = Recipe::for_file(&main.name, Some(Language::JavaScript));
    let mut sources = project.reached_from(main);
    sources.retain(|source| is_typescript(&source.name));
    let mut needs_module = false;
    for source in &sources {
        let Some(text) = project.tree.get(&source.name).map(|file| file.text()) else { continue };
        needs_module |= works_only_as_module(&text);
        let mended = with_whole_imports(project, source, &text);
        recipe.generated.extend((mended != text).then(|| (source.name.clone(), mended)));
    }
    let is_module = match paths::extension(&main.name).as_str() {
        "mts" => true,
        "cts" => false,
        _ => scripted::mark_package(project, &mut recipe, needs_module),
    };
    let settings = json!({
        "files": Vec::from_iter(sources.iter().map(|it| format!("../{}", it.name))),
        "compilerOptions": {
            "module": if is_module { "es2022" } else { "commonjs" },
            "target": "es2020",
            "esModuleInterop": true,
            "skipLibCheck": true,
            "lib": ["es5"],
            "types": [],
        },
    });
    let name = format!("{PRODUCTS}/tsconfig.json");
    recipe.generated.push((name.clone(), settings.to_string()));
    let compile = vec!["tsc".to_owned(), "-p".into(), name];
    Recipe {
        other_language: Some(OtherLanguage::TypeScript),
        // The first only parses, and fails with another status.
        steps: vec![[compile.clone(), vec!["--listFilesOnly".into()]].concat(), compile],
        harmless_status: Some(ONLY_TYPE_ERRORS),
        run: Some(vec!["node".into(), paths::argument(&compiled_name(&main.name))]),
        writes_anywhere: true,
        ..recipe
    }
}

/// Whether it uses `import.meta`, or `await` outside all braces.
fn works_only_as_module(text: &str) -> bool {
    let (scanned, mut depth) = (Scanned::of(text, Language::JavaScript), 0_isize);
    scanned.tokens().windows(3).any(|tokens| {
        depth += isize::from(tokens[0] == "{") - isize::from(tokens[0] == "}");
        tokens == ["import", ".", "meta"] || depth == 0 && tokens[0] != ">" && tokens[1] == "await"
    })
}

/// `tsc` leaves imports as they are, and Node wants `./board.js` for `./board` and `./board.ts`.
fn with_whole_imports(project: &Project<'_>, source: &Source, text: &str) -> String {
    let exists = |path: &String| {
        let name = paths::inside(paths::join(paths::parent(&source.name), path));
        name.is_some_and(|name| is_typescript(&name) && project.sources.contains_key(&name))
    };
    let mut text = text.to_owned();
    for import in source.strings.iter().filter(|it| it.starts_with("./") || it.starts_with("../")) {
        let Some(meant) = meant_by(import).into_iter().find(exists) else { continue };
        for quote in ['"', '\''] {
            let quoted = |path: &str| format!("{quote}{path}{quote}");
            text = text.replace(&quoted(import), &quoted(&compiled_name(&meant)));
        }
    }
    text
}
