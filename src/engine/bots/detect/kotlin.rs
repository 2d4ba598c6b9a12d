//! Kotlin, alone or mixed with Java. Its runtime is packed with the bot, which then needs only `java`.

use super::other_source::OtherSource;
use super::prebuilt::class_path;
use super::project::{Project, is_auxiliary};
use super::source::Source;
use super::{Recipe, java, words};
use crate::engine::bots::content::junk::PRODUCTS;
use crate::engine::bots::{Language, OtherLanguage, paths};

pub fn recipe(project: &Project<'_>, main: &OtherSource) -> Recipe {
    let class = main.main.as_deref().unwrap_or_default();
    mixed(project, &project.parts_of(main), class, Recipe::for_other(main))
}

/// `None` unless this Java program uses a Kotlin file.
pub fn recipe_for_java(project: &Project<'_>, main: &Source) -> Option<Recipe> {
    let reached = project.reached_from(main);
    let java = || reached.iter().filter_map(|source| source.java.as_ref());
    let is_needed = |name: &str| {
        java().any(|it| it.words.contains(name))
            && !java().any(|it| it.types.iter().any(|declared| declared == name))
    };
    let is_used = |source: &&OtherSource| {
        let stem = paths::stem(&source.name);
        source.language == OtherLanguage::Kotlin
            && (is_needed(stem) || is_needed(&format!("{stem}Kt")))
    };
    let used = project.others.values().filter(is_used).find(|it| !is_auxiliary(&it.name))?;
    let recipe = Recipe { entry: Some(main.name.clone()), ..Recipe::for_other(used) };
    Some(mixed(project, &project.parts_of(used), main.java.as_ref()?.main_class.as_ref()?, recipe))
}

/// `kotlinc` reads the Java files only for their types, and `javac` then compiles them.
fn mixed(project: &Project<'_>, kotlin: &[&OtherSource], class: &str, recipe: Recipe) -> Recipe {
    let is_used = |source: &&Source| {
        let mut types = source.java.iter().flat_map(|java| &java.types);
        recipe.entry.as_ref() == Some(&source.name)
            || types.any(|name| kotlin.iter().any(|it| it.words.contains(name)))
    };
    let used = project.in_language(Language::Java).filter(is_used);
    let mut java_files: Vec<String> =
        used.flat_map(|it| project.reached_from(it)).map(|it| paths::argument(&it.name)).collect();
    java_files.sort();
    java_files.dedup();

    let jar = format!("{PRODUCTS}/bot.jar");
    let mut compile = words("kotlinc -nowarn -include-runtime -no-reflect -d");
    compile.extend([jar.clone(), "-cp".into(), class_path(vec![String::new()], project.tree)]);
    compile.extend(kotlin.iter().map(|it| paths::argument(&it.name)).chain(java_files.clone()));
    let start = recipe.entry.as_deref().unwrap_or_default();
    let folders = [vec![jar, PRODUCTS.into()], java::resource_folders(project, start)].concat();
    let class_path = class_path(folders, project.tree);
    let mut steps = vec![compile];
    if !java_files.is_empty() {
        let flags = ["-d", PRODUCTS, "-cp", &class_path].map(str::to_owned).into();
        steps.push([words(java::COMPILE), flags, java_files].concat());
    }
    Recipe {
        steps,
        run: Some(vec!["java".into(), "-cp".into(), class_path, class.into()]),
        ..recipe
    }
}
