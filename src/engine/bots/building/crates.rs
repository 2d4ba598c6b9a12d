//! Fetching a Cargo project's crates, which the sandbox cannot reach.
//!
//! Cargo outside the sandbox never sees the bot's manifest, settings or code. It gets a manifest
//! of ours that names the same crates.io releases, and only downloads and unpacks them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use toml::{Table, Value};

use crate::engine::bots::content::Tree;
use crate::engine::bots::job::BuildError;
use crate::engine::bots::{paths, toolchain};
use crate::support::error::{Error, IoContext};

const CRATES_IO: &str = "registry+https://github.com/rust-lang/crates.io-index";
const MAX_DEPENDENCIES: usize = 200;

/// The features wanted of each crate and version requirement.
type Wanted = BTreeMap<(String, String), BTreeSet<String>>;

/// Puts the crates in `folder`, and returns the Cargo settings that make a build use them.
pub fn fetch(tree: &Tree, folder: &Path, may_download: bool) -> Result<Vec<String>, BuildError> {
    let mut wanted = Wanted::new();
    for manifest in tree.files.iter().filter(|it| paths::file_name(&it.name) == "Cargo.toml") {
        collect(&manifest.text().parse().unwrap_or_default(), 0, &mut wanted)?;
    }
    if wanted.len() > MAX_DEPENDENCIES {
        return Err(BuildError::Bot(format!("it names more than {MAX_DEPENDENCIES} crates")));
    }
    if wanted.is_empty() {
        return Ok(Vec::new());
    }
    if let Some(((name, _), _)) = wanted.first_key_value().filter(|_| !may_download) {
        return Err(BuildError::Bot(format!(
            "Cargo.toml needs the crate `{name}`, and a ladder fetches nothing for an upload. Put its source in the bot's folder, and name it with `path`."
        )));
    }
    fs::create_dir_all(folder).writing(folder)?;
    let write = |name: &str, text: String| fs::write(folder.join(name), text).writing(folder);
    write("Cargo.toml", manifest_for(&wanted))?;
    write("lib.rs", String::new())?;
    if let Some(lock) = tree.get("Cargo.lock").and_then(|file| public_lock(&file.text())) {
        write("Cargo.lock", lock)?;
    }
    vendor(folder, true).or_else(|_| vendor(folder, false))?;
    let directory = Value::from(folder.join("vendor").to_string_lossy().as_ref());
    Ok(vec![
        "source.crates-io.replace-with = \"kalah\"".into(),
        format!("source.kalah.directory = {directory}"),
    ])
}

/// Dependency tables are at the top, under `workspace`, or under `target.PLATFORM`.
fn collect(table: &Table, depth: u8, wanted: &mut Wanted) -> Result<(), BuildError> {
    for (key, inner) in table.iter().filter_map(|(key, value)| Some((key, value.as_table()?))) {
        if key.ends_with("dependencies") {
            inner.iter().try_for_each(|(name, dependency)| add(name, dependency, wanted))?;
        } else if depth == 1 || depth == 0 && matches!(key.as_str(), "workspace" | "target") {
            collect(inner, depth + 1, wanted)?;
        }
    }
    Ok(())
}

fn add(name: &str, dependency: &Value, wanted: &mut Wanted) -> Result<(), BuildError> {
    let text = |key| dependency.get(key).and_then(Value::as_str);
    if ["git", "registry", "registry-index"].iter().any(|key| dependency.get(key).is_some()) {
        return Err(BuildError::Bot(format!(
            "Cargo.toml takes `{name}` from outside crates.io; use a release from crates.io, or \
             put its source in the bot's folder"
        )));
    }
    if let Some(version) =
        dependency.as_str().or(text("version")).filter(|_| text("path").is_none())
    {
        let features = dependency.get("features").and_then(Value::as_array).into_iter().flatten();
        let key = (text("package").unwrap_or(name).to_owned(), version.to_owned());
        wanted
            .entry(key)
            .or_default()
            .extend(features.filter_map(Value::as_str).map(str::to_owned));
    }
    Ok(())
}

fn manifest_for(wanted: &Wanted) -> String {
    let mut text = "[workspace]\n[package]\nname = \"kalah-bot-crates\"\nversion = \"0.0.0\"\n\
        edition = \"2021\"\n[lib]\npath = \"lib.rs\"\n[dependencies]\n"
        .to_owned();
    for (number, ((package, version), features)) in wanted.iter().enumerate() {
        let [package, version] = [package, version].map(|text| Value::from(text.as_str()));
        let features = Value::from(Vec::from_iter(features.iter().cloned()));
        text += &format!(
            "crate{number} = {{ package = {package}, version = {version}, features = {features} }}\n"
        );
    }
    text
}

/// The lock file's crates.io releases, so that the author's versions are the ones fetched.
fn public_lock(text: &str) -> Option<String> {
    let mut lock: Table = text.parse().ok()?;
    lock.retain(|key, _| matches!(key, "version" | "package"));
    let packages = lock.get_mut("package")?.as_array_mut()?;
    packages.retain(|package| package.get("source").and_then(Value::as_str) == Some(CRATES_IO));
    Some(lock.to_string())
}

fn vendor(folder: &Path, offline: bool) -> Result<(), BuildError> {
    let [cargo, rustc] = ["cargo", "rustc"].map(|name| toolchain::find(name).map_err(Error::Input));
    let mut command = Command::new(&cargo?.program);
    command
        .args(["vendor", "--quiet", "--respect-source-config"])
        .args(offline.then_some("--offline"));
    command.env("RUSTC", &rustc?.program).current_dir(folder).stdin(Stdio::null());
    let output = command.output().trying_to("start cargo")?;
    let words = String::from_utf8_lossy(&output.stderr).trim().to_owned();
    let is_network =
        ["download", "network", "failed to update", "failed to query", "No space left"];
    match output.status.success() {
        true => Ok(()),
        false
            if is_network.iter().any(|sign| words.contains(sign))
                && !words.contains("no matching package")
                && !words.contains("failed to parse") =>
        {
            Err(Error::host(format!(
                "cannot fetch the crates that it needs from crates.io:\n{words}"
            ))
            .into())
        }
        false => Err(BuildError::Bot(format!("its crates cannot be found on crates.io:\n{words}"))),
    }
}
