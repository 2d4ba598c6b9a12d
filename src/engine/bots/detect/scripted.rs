//! Python and JavaScript, which need no build.

use serde_json::{Map, Value};

use super::project::{Project, ancestors};
use super::source::Source;
use super::{HERE, Recipe};
use crate::engine::bots::{Language, paths};

pub fn python(main: &Source, interpreter: Option<String>) -> Recipe {
    let python = interpreter.unwrap_or_else(|| Language::Python.program().into());
    let mut recipe = Recipe::for_file(&main.name, Some(Language::Python));
    let is_nested = main.name.contains('/');
    let module = main.name.strip_suffix(".py").filter(|_| main.is_module && is_nested);
    recipe.run = Some(match module {
        Some(module) => vec![python, "-m".into(), module.replace('/', ".")],
        None => vec![python, paths::argument(&main.name)],
    });
    if is_nested {
        // An IDE puts the project's top, and its src, on the path.
        let folders: Vec<_> =
            ancestors(&main.name).skip(1).map(|it| format!("{HERE}/{it}")).collect();
        recipe.env.push(("PYTHONPATH".into(), folders.join(paths::LIST_SEPARATOR)));
    }
    recipe
}

pub fn javascript(project: &Project<'_>, main: &Source) -> Recipe {
    let mut recipe = Recipe::for_file(&main.name, Some(Language::JavaScript));
    recipe.run = Some(vec!["node".into(), paths::argument(&main.name)]);
    // Node decides by the nearest package.json, which must not be one above the cache.
    let name = project.nearest("package.json", &main.name);
    let text = name.as_ref().and_then(|name| project.tree.get(name)).map(|file| file.text());
    let mut package: Map<String, Value> =
        text.and_then(|it| serde_json::from_str(&it).ok()).unwrap_or_default();
    let is_marked = package.get("type").is_some_and(|it| it == "module");
    let lacks_mark = main.is_module && !is_marked && paths::extension(&main.name) == "js";
    if lacks_mark {
        package.insert("type".into(), "module".into());
    }
    if lacks_mark || name.is_none() {
        let name = name.unwrap_or_else(|| "package.json".into());
        recipe.generated.push((name, Value::Object(package).to_string()));
    }
    recipe
}
