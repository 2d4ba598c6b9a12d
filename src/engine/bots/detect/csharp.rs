//! C#, with the .NET SDK and a project file of ours, which needs nothing from the network. A host
//! that has only Mono uses that where it can.

use super::other_source::OtherSource;
use super::project::{Project, ancestors};
use super::{HERE, Recipe, words};
use crate::engine::bots::content::junk::PRODUCTS;
use crate::engine::bots::{paths, toolchain};

const PROJECT: &str = r#"<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType>
    <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
    <ImplicitUsings>@USINGS@</ImplicitUsings>
    <StartupObject>@MAIN@</StartupObject>
    <AllowUnsafeBlocks>true</AllowUnsafeBlocks>
    <EnableDefaultItems>false</EnableDefaultItems>
    <GenerateAssemblyInfo>false</GenerateAssemblyInfo>
    <GenerateTargetFrameworkAttribute>false</GenerateTargetFrameworkAttribute>
    <UseAppHost>false</UseAppHost>
    <RunAnalyzers>false</RunAnalyzers>
    <NuGetAudit>false</NuGetAudit>
    <WarningLevel>0</WarningLevel>
    <ConcurrentGarbageCollection>false</ConcurrentGarbageCollection>
  </PropertyGroup>
  <ItemGroup>@SOURCES@</ItemGroup>
</Project>
"#;
const NO_PACKAGES: &str =
    "<configuration><packageSources><clear /></packageSources></configuration>";

pub fn recipe(project: &Project<'_>, main: &OtherSource) -> Recipe {
    let has_only_mono =
        toolchain::on_path("dotnet").is_none() && toolchain::on_path("mcs").is_some();
    // Mono knows only older C#, and its errors in a newer program would not be the author's fault.
    let mut projects =
        project.tree.files.iter().filter(|it| paths::extension(&it.name) == "csproj");
    let needs_dotnet = main.main.as_deref() == Some("")
        || projects.any(|it| it.text().contains("Microsoft.NET.Sdk"));
    if has_only_mono && !needs_dotnet {
        with_mono(project, main)
    } else {
        with_dotnet(project, main)
    }
}

fn with_mono(project: &Project<'_>, main: &OtherSource) -> Recipe {
    let program = format!("{PRODUCTS}/bot.exe");
    let mut build = words(&format!("mcs -optimize+ -unsafe -warn:0 -codepage:utf8 -out:{program}"));
    build.extend(main.main.iter().filter(|it| !it.is_empty()).map(|it| format!("-main:{it}")));
    build.extend(project.parts_of(main).iter().map(|it| paths::argument(&it.name)));
    Recipe {
        steps: vec![build],
        run: Some(vec!["mono".into(), program]),
        ..Recipe::for_other(main)
    }
}

fn with_dotnet(project: &Project<'_>, main: &OtherSource) -> Recipe {
    let item = |it: &&OtherSource| format!("<Compile Include=\"../{}\" />", escaped(&it.name));
    let sources: String = project.parts_of(main).iter().map(item).collect();
    // In a project without implicit usings, those would clash with names such as its own `Timer`.
    let projects = project.tree.files.iter().filter(|it| paths::extension(&it.name) == "csproj");
    let own = ancestors(&main.name)
        .find_map(|folder| projects.clone().find(|it| paths::parent(&it.name) == folder));
    let has_usings = own.is_none_or(|it| it.text().contains("<ImplicitUsings>enable"));
    let text = PROJECT
        .replace("@USINGS@", if has_usings { "enable" } else { "disable" })
        .replace("@MAIN@", &escaped(main.main.as_deref().unwrap_or_default()))
        .replace("@SOURCES@", &sources);
    let mut build = words(
        "dotnet build -c Release -v quiet --nologo --disable-build-servers -noAutoResponse -clp:NoSummary -p:ImportDirectoryBuildProps=false -p:ImportDirectoryBuildTargets=false -p:ImportDirectoryPackagesProps=false",
    );
    build.push(format!("{HERE}/{PRODUCTS}/bot.csproj"));
    build.extend(["-o".into(), format!("{HERE}/{PRODUCTS}/out")]);
    // The last two hide any that lie in the folders above.
    let files = [("bot.csproj", &*text), ("NuGet.Config", NO_PACKAGES), ("global.json", "{}")];
    Recipe {
        steps: vec![build],
        run: Some(vec!["dotnet".into(), format!("{PRODUCTS}/out/bot.dll")]),
        generated: files.map(|(name, text)| (format!("{PRODUCTS}/{name}"), text.into())).into(),
        builds_elsewhere: true,
        ..Recipe::for_other(main)
    }
}

/// MSBuild reads `%` and two hex digits as that character, and XML then has nothing to object to.
fn escaped(text: &str) -> String {
    let is_special = |it: char| it.is_ascii() && !it.is_ascii_alphanumeric() && !"/._".contains(it);
    let spelled = |it| if is_special(it) { format!("%{:02X}", it as u8) } else { it.into() };
    text.chars().map(spelled).collect()
}
