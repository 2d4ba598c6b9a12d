//! Cargo projects.

use toml::{Table, Value};

use super::project::Project;
use super::source::Source;
use super::{HERE, Recipe, native, words};
use crate::engine::bots::content::junk::PRODUCTS;
use crate::engine::bots::{Language, paths};

/// `None` if no `Cargo.toml` governs the file.
pub fn recipe(project: &Project<'_>, main: &Source) -> Option<Recipe> {
    let manifest = project.nearest("Cargo.toml", &main.name)?;
    let text = project.tree.get(&manifest)?.text();
    // Cargo explains a damaged manifest better than we would.
    let table: Table = text.parse().unwrap_or_default();
    let program = program_name(&table, paths::parent(&manifest), &main.name);
    let mut build = words("cargo build --release --quiet --offline --bin");
    build.extend([program.clone(), "--manifest-path".into(), format!("{HERE}/{manifest}")]);
    build.extend(["--target-dir".into(), format!("{HERE}/{PRODUCTS}")]);
    let mut recipe = Recipe {
        steps: vec![build],
        run: Some(vec![native::product(&format!("release/{program}"))]),
        // Cargo writes its lock file beside the manifest.
        writes_anywhere: true,
        builds_elsewhere: true,
        ..Recipe::for_file(&main.name, Some(Language::Rust))
    };
    let is_outermost = manifest == "Cargo.toml" || project.tree.get("Cargo.toml").is_none();
    if is_outermost && !table.contains_key("workspace") {
        // Otherwise Cargo looks for a workspace in the folders above the cache.
        recipe.generated.push((manifest, format!("{text}\n[workspace]\n")));
    }
    Some(recipe)
}

fn program_name(manifest: &Table, folder: &str, main: &str) -> String {
    let text = |table: &Value, key| table.get(key).and_then(Value::as_str).map(str::to_owned);
    let is_at = |path: &str| paths::inside(paths::join(folder, path)).as_deref() == Some(main);
    let mut programs = manifest.get("bin").and_then(Value::as_array).into_iter().flatten();
    let declared = programs.find(|it| text(it, "path").is_some_and(|path| is_at(&path)));
    let package = manifest.get("package").filter(|_| is_at("src/main.rs"));
    declared.or(package).and_then(|table| text(table, "name")).unwrap_or_else(|| {
        let named = if paths::stem(main) == "main" { paths::parent(main) } else { main };
        paths::stem(named).to_owned()
    })
}
