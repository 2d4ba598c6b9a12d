//! Python, JavaScript and Prolog, which need no build.

use serde_json::{Map, Value};

use super::other_source::{OtherSource, starts_itself};
use super::project::{Project, ancestors};
use super::source::Source;
use super::{HERE, Recipe, words};
use crate::engine::bots::content::junk::PRODUCTS;
use crate::engine::bots::{Language, paths};

pub fn python(name: &str, is_module: bool, interpreter: Option<String>) -> Recipe {
    let python = interpreter.unwrap_or_else(|| Language::Python.program().into());
    let mut recipe = Recipe::for_file(name, Some(Language::Python));
    let is_nested = name.contains('/');
    let module = name.strip_suffix(".py").filter(|_| is_module && is_nested);
    recipe.run = Some(match module {
        Some(module) => vec![python, "-m".into(), module.replace('/', ".")],
        None => vec![python, paths::argument(name)],
    });
    if is_nested {
        // An IDE puts the project's top, and its src, on the path.
        let folders: Vec<_> = ancestors(name).skip(1).map(|it| format!("{HERE}/{it}")).collect();
        recipe.env.push(("PYTHONPATH".into(), folders.join(paths::LIST_SEPARATOR)));
    }
    recipe
}

pub fn javascript(project: &Project<'_>, main: &Source) -> Recipe {
    let mut recipe = Recipe::for_file(&main.name, Some(Language::JavaScript));
    recipe.run = Some(vec!["node".into(), paths::argument(&main.name)]);
    mark_package(project, &mut recipe, main.is_module && paths::extension(&main.name) == "js");
    recipe
}

/// Node decides what is an ES module by the nearest `package.json`, which must not be one above the
/// cache. Returns whether the recipe's entry is then in a package of modules.
pub fn mark_package(project: &Project<'_>, recipe: &mut Recipe, needs_module: bool) -> bool {
    let name = project.nearest("package.json", recipe.entry.as_deref().unwrap_or_default());
    let text = name.as_ref().and_then(|name| project.tree.get(name)).map(|file| file.text());
    let mut package: Map<String, Value> =
        text.and_then(|it| serde_json::from_str(&it).ok()).unwrap_or_default();
    let is_marked = package.get("type").is_some_and(|it| it == "module");
    let lacks_mark = needs_module && !is_marked;
    if lacks_mark {
        package.insert("type".into(), "module".into());
    }
    if lacks_mark || name.is_none() {
        let name = name.unwrap_or_else(|| "package.json".into());
        recipe.generated.push((name, Value::Object(package).to_string()));
    }
    is_marked || needs_module
}

pub fn prolog(main: &OtherSource, text: &str) -> Recipe {
    // Left alone, it prints `|: ` in front of each reply.
    let start = (format!("{PRODUCTS}/start.pl"), ":- prompt(_, '').\n".to_owned());
    let mut run = words(&format!("swipl -q -O -f ./{} -t halt", start.0));
    run.extend(words("-g main").into_iter().filter(|_| !starts_itself(text)));
    run.extend(["-s".into(), format!("./{}", main.name), "--".into()]);
    Recipe { run: Some(run), generated: vec![start], ..Recipe::for_other(main) }
}
