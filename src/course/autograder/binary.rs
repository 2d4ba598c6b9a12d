//! The `kalah` that goes into a bundle, and whether it can start on Gradescope's default image.

use std::fs;
use std::path::{Path, PathBuf};

use elf::abi::{DT_NEEDED, EM_X86_64, PT_INTERP};
use elf::endian::LittleEndian;
use elf::{ElfBytes, ParseError};

use crate::support::error::{Error, IoContext, Result};

/// What that image, Ubuntu 22.04, has.
const GLIBC: [u32; 2] = [2, 35];
const LOADER: &str = "/lib64/ld-linux-x86-64.so.2";
const LIBRARIES: [&str; 8] =
    ["libc", "libm", "libgcc_s", "libdl", "libpthread", "librt", "libutil", "ld-linux-x86-64"];

/// The given file, or else this program.
pub fn read(given: Option<&Path>) -> Result<Vec<u8>> {
    let own = || std::env::current_exe().trying_to("find kalah's own executable");
    let path: PathBuf = given.map_or_else(own, |path| Ok(path.into()))?;
    let bytes = fs::read(&path).reading(&path)?;
    let elf = ElfBytes::<LittleEndian>::minimal_parse(&bytes).ok();
    let why = match elf.filter(|elf| elf.ehdr.e_machine == EM_X86_64).map(|elf| unmet_need(&elf)) {
        Some(Ok(None)) => return Ok(bytes),
        Some(Ok(Some(need))) => format!("it needs {need}"),
        _ => "it is not built for Linux on x86-64".into(),
    };
    Err(Error::input(format!(
        "{} cannot start on Gradescope's default image, Ubuntu 22.04 with glibc 2.35: {why}. Give --binary a kalah of this release that was built on Ubuntu 22.04, or for the target x86_64-unknown-linux-musl.",
        path.display()
    )))
}

fn unmet_need(elf: &ElfBytes<LittleEndian>) -> Result<Option<String>, ParseError> {
    let loader = elf.segments().into_iter().flatten().find(|it| it.p_type == PT_INTERP);
    // A static program has no loader, and needs nothing.
    let Some(loader) = loader else { return Ok(None) };
    let loader = String::from_utf8_lossy(elf.segment_data(&loader)?).replace('\0', "");
    if loader != LOADER {
        return Ok(Some(format!("the loader {loader}")));
    }
    let Some((symbols, names)) = elf.dynamic_symbol_table()? else { return Ok(None) };
    for entry in elf.dynamic()?.into_iter().flatten().filter(|entry| entry.d_tag == DT_NEEDED) {
        let library = names.get(entry.d_val() as usize)?;
        if !LIBRARIES.contains(&library.split(".so").next().unwrap_or_default()) {
            return Ok(Some(format!("the library {library}")));
        }
    }
    let Some(versions) = elf.symbol_version_table()? else { return Ok(None) };
    let mut newest = GLIBC;
    for symbol in 0..symbols.len() {
        let version =
            versions.get_requirement(symbol)?.and_then(|it| it.name.strip_prefix("GLIBC_"));
        let mut numbers = version.unwrap_or_default().split('.').map(|it| it.parse().unwrap_or(0));
        newest = newest.max([(); 2].map(|()| numbers.next().unwrap_or(0)));
    }
    Ok((newest > GLIBC).then(|| format!("glibc {}.{}", newest[0], newest[1])))
}
