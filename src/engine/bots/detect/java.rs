//! Java, in any layout. The files that the main class uses are put where `javac` wants them.

use std::collections::{BTreeMap, BTreeSet};

use super::prebuilt::class_path;
use super::project::{Project, ancestors, is_auxiliary, shared_start};
use super::source::Source;
use super::{Recipe, words};
use crate::engine::bots::Language;
use crate::engine::bots::content::junk::PRODUCTS;
use crate::engine::bots::paths::{self, LIST_SEPARATOR};

/// Joining strings inline spares each start of the bot some 30 ms of linking.
pub const COMPILE: &str = "javac -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 -J-XX:-UsePerfData -encoding UTF-8 -g -nowarn -proc:none -XDstringConcat=inline -Xmaxerrs 10";

pub fn recipe(project: &Project<'_>, main: &Source) -> Recipe {
    let mut recipe = Recipe::for_file(&main.name, Some(Language::Java));
    let mut used = project.reached_from(main);
    used[1..].sort_by_key(|source| {
        let has_own_name = source
            .java
            .as_ref()
            .is_some_and(|it| it.types.iter().any(|it| it == paths::stem(&source.name)));
        (
            is_auxiliary(&source.name),
            std::cmp::Reverse(shared_start(&source.name, &main.name)),
            !has_own_name,
        )
    });
    let common = common_package(project, main, &used);
    // Of two copies of a class, the one nearest to the main class is compiled.
    let mut declared = BTreeSet::new();
    let mut staged = BTreeMap::new();
    for source in used {
        let (Some(java), Some(file)) = (&source.java, project.tree.get(&source.name)) else {
            continue;
        };
        if java.types.first().is_some_and(|name| declared.contains(&(&java.package, name))) {
            continue;
        }
        declared.extend(java.types.iter().map(|name| (&java.package, name)));

        let package = common.unwrap_or(&java.package);
        let place = paths::join(package, &format!("{}.java", java.stem));
        let text = || moved(file.text(), &java.package, package);
        staged.entry(format!("{}{place}", staging_folder())).or_insert_with(text);
    }
    let quoted =
        |name: &String| format!("\"{}\"\n", name.replace('\\', "\\\\").replace('"', "\\\""));
    let list = format!("{PRODUCTS}/sources.txt");
    recipe.generated.push((list.clone(), staged.keys().map(quoted).collect()));
    recipe.generated.extend(staged);

    let classes = format!("{PRODUCTS}/classes");
    recipe.generated.push((format!("{classes}/.keep"), String::new()));
    let folders = [vec![classes.clone()], resource_folders(project, &main.name)].concat();
    let class_path = class_path(folders, project.tree);
    let mut compile = words(COMPILE);
    compile.extend(
        ["-d", &classes, "-sourcepath", &staging_folder(), "-cp", &class_path, &format!("@{list}")]
            .map(str::to_owned),
    );
    recipe.steps.push(compile);
    let class = main.java.as_ref().map(|java| java.main_class.as_ref().unwrap_or(&java.stem));
    recipe.run =
        Some(vec!["java".into(), "-cp".into(), class_path, class.cloned().unwrap_or_default()]);
    recipe
}

/// The folders in which a class at this place may look for its data.
pub fn resource_folders(project: &Project<'_>, name: &str) -> Vec<String> {
    let with_resources = |folder: &str| {
        let resources = paths::join(folder, "resources");
        let exists = project.tree.files.iter().any(|it| paths::is_within(&it.name, &resources));
        exists.then_some(resources).into_iter().chain([folder.to_owned()])
    };
    ancestors(name).flat_map(with_resources).collect()
}

/// The main class's package, if an IDE has put a `package` line into only some of the files. Those
/// with the line and those without cannot see each other then, as none imports from that package.
fn common_package<'a>(
    project: &Project<'_>,
    main: &'a Source,
    used: &[&Source],
) -> Option<&'a str> {
    let files = used.iter().filter_map(|source| source.java.as_ref());
    let (with, without): (Vec<_>, Vec<_>) = files.partition(|java| !java.package.is_empty());
    let package = &with.first()?.package;
    let prefix = format!("{}.", package.replace('/', "."));
    let mut texts = used.iter().filter_map(|it| project.tree.get(&it.name)).map(|it| it.text());
    let is_declared_with = |name: &String| with.iter().any(|java| java.types.contains(name));
    let is_split = !without.is_empty()
        && with.iter().all(|java| java.package == *package)
        && !without.iter().flat_map(|java| &java.types).any(is_declared_with)
        && !texts.any(|text| text.contains(&prefix));
    is_split.then_some(&main.java.as_ref()?.package)
}

/// Adds or removes the `package` line. Every line keeps its number.
fn moved(text: String, from: &str, to: &str) -> String {
    let line = |package: &str| format!("package {};", package.replace('/', "."));
    match (from, to) {
        _ if from == to => text,
        ("", _) => format!("{} {text}", line(to)),
        _ => text.replacen(&line(from), "", 1),
    }
}

/// Where the sources are compiled from. It is cut from the compiler's messages.
pub fn staging_folder() -> String {
    format!("{PRODUCTS}/src/")
}

pub fn is_class_path_flag(word: &str) -> bool {
    matches!(word, "-cp" | "-classpath" | "--class-path")
}

/// For `run = "java -cp out Bot 3"` with no `build`: compiles the class, and keeps the rest.
pub fn recipe_for_command(project: &Project<'_>, run: &[String]) -> Option<Recipe> {
    let at = (1..run.len())
        .find(|&at| !run[at].starts_with('-') && !is_class_path_flag(&run[at - 1]))?;
    let class_of = |source: &Source| source.java.as_ref()?.main_class.clone();
    let is_named = |source: &&Source| {
        paths::inside(&run[at]).as_ref() == Some(&source.name)
            || class_of(source)
                .is_some_and(|it| it == run[at] || it.ends_with(&format!(".{}", run[at])))
    };
    let main = project
        .in_language(Language::Java)
        .filter(is_named)
        .min_by_key(|it| is_auxiliary(&it.name))?;
    let mut recipe = recipe(project, main);
    let [_, flag, mut class_path, class] = <[String; 4]>::try_from(recipe.run.take()?).ok()?;
    let mut command = vec![run[0].clone()];
    let mut options = run[1..at].iter();
    while let Some(option) = options.next() {
        match is_class_path_flag(option) {
            true => class_path = format!("{class_path}{LIST_SEPARATOR}{}", options.next()?),
            false => command.push(option.clone()),
        }
    }
    command.extend([flag, class_path, class]);
    command.extend_from_slice(&run[at + 1..]);
    recipe.run = Some(command);
    Some(recipe)
}
