//! The source of every kit that students may have been given: this release's, and earlier ones.

use std::collections::BTreeMap;
use std::io::{self, Cursor};

use super::catalogue::kit;
use super::own_rules;
use crate::engine::bots::{Language, paths};
use crate::support::error::{IoContext, Result};

/// Each holds one release's kits for good, as `LANGUAGE/PART/FILE`. `PART` is `starter`, `sample`
/// or `library`. Add one before changing a kit that has been released.
const EARLIER: [(&str, &[u8]); 1] = [("release-1", include_bytes!("release-1.zip"))];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum KitPart {
    /// The file that `kalah new` gives a student to edit.
    Starter,
    /// That file in a sample bot.
    Sample,
    /// The board and the protocol.
    Library,
}

pub struct KitFile {
    pub release: &'static str,
    pub part: KitPart,
    pub name: String,
    pub text: String,
}

/// This release's files first. A file that has not changed is listed once.
pub fn kit_files(language: Language) -> Result<Vec<KitFile>> {
    let kit = kit(language);
    let bots = [(KitPart::Starter, kit.file, kit.starter), (KitPart::Sample, kit.file, kit.sample)];
    let library = kit.library.iter().map(|&(name, text)| (KitPart::Library, name, text));
    let mut files: Vec<KitFile> = (bots.into_iter().chain(library))
        .map(|(part, name, text)| KitFile {
            release: "current",
            part,
            name: name.into(),
            text: text.into(),
        })
        .collect();
    for &(name, text) in own_rules::files(language) {
        let part = if name == kit.file { KitPart::Starter } else { KitPart::Library };
        files.push(KitFile { release: "own-rules", part, name: name.into(), text: text.into() });
    }
    for (release, archive) in EARLIER {
        for (path, text) in unpack(archive).trying_to("read the kits of an earlier release")? {
            let folder = paths::parent(&path);
            if paths::parent(folder) == language.name()
                && let Ok(part) = paths::file_name(folder).parse()
                && files.iter().all(|file| !file.text.lines().eq(text.lines()))
            {
                files.push(KitFile { release, part, name: paths::file_name(&path).into(), text });
            }
        }
    }
    Ok(files)
}

fn unpack(archive: &[u8]) -> io::Result<BTreeMap<String, String>> {
    let mut zip = zip::ZipArchive::new(Cursor::new(archive))?;
    let count = zip.len();
    let read = |index| {
        let file = zip.by_index(index)?;
        Ok((String::from_utf8_lossy(file.name_raw()).into_owned(), io::read_to_string(file)?))
    };
    (0..count).map(read).collect()
}
