//! The compilers of C#, Kotlin and TypeScript, which need more than their own folder.

use std::path::{Path, PathBuf};

use super::{Tool, find, installation, installed, not_found, on_path};

const DOTNET_SETTINGS: [(&str, &str); 9] = [
    ("DOTNET_CLI_TELEMETRY_OPTOUT", "1"),
    ("DOTNET_NOLOGO", "1"),
    ("DOTNET_GENERATE_ASPNET_CERTIFICATE", "0"),
    ("DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", "1"),
    ("DOTNET_SKIP_WORKLOAD_INTEGRITY_CHECK", "1"),
    ("DOTNET_CLI_UI_LANGUAGE", "en"),
    ("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1"),
    // A debugger's socket and a second mapping of its code, which the sandbox would refuse.
    ("DOTNET_EnableDiagnostics", "0"),
    ("DOTNET_EnableWriteXorExecute", "0"),
];

pub fn dotnet(name: &str) -> Result<Tool, String> {
    let real = on_path(name).and_then(|found| dunce::canonicalize(found).ok());
    let real = real.ok_or_else(|| not_found(name))?;
    let root = real.parent().filter(|root| root.join("shared").is_dir()).map(Path::to_owned);
    let environment = conda_environment(&real);
    let mut tool = installed(real);
    tool.readable
        .extend(root.into_iter().chain(environment.iter().flat_map(|it| installation(it))));
    tool.env.extend(DOTNET_SETTINGS.map(|(name, value)| (name.into(), value.into())));
    Ok(tool)
}

/// `kotlinc` is a script that starts Java.
pub fn kotlin(name: &str) -> Result<Tool, String> {
    let mut tool = on_path(name).map(installed).ok_or_else(|| not_found(name))?;
    let java = find("java").map_err(|why| format!("Kotlin runs on Java. {why}"))?;
    tool.readable.extend_from_slice(&java.readable);
    tool.env.extend_from_slice(&java.env);
    tool.search.extend_from_slice(&java.search);
    // The script of conda-forge finds the real one by this variable.
    tool.env.extend(conda_environment(&tool.program).map(|it| ("CONDA_PREFIX".into(), it.into())));
    Ok(tool)
}

/// From version 7 on, `tsc` starts a program that npm installs as a package beside it.
pub fn typescript(name: &str) -> Option<Tool> {
    let mut tool = on_path(name).map(installed)?;
    let real = dunce::canonicalize(&tool.program).ok()?;
    tool.readable.extend(real.ancestors().nth(3).map(|packages| packages.join("@typescript")));
    Some(tool)
}

fn conda_environment(program: &Path) -> Option<PathBuf> {
    program.ancestors().take(4).find(|it| it.join("conda-meta").is_dir()).map(Path::to_owned)
}
