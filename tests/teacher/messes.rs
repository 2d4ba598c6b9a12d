//! A generated class in four languages, with every kind of mess that submissions come in.

use crate::downloads::{Files, HandIn, Person, encrypted, file, patched, tar_gz, zip};
use crate::sample_bots::{self, Pick};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mess {
    None,
    MacLitter,
    ZipInZip,
    TarWithIdeFolders,
    SecondUpload,
    PackageAndStaleClasses,
    Virtualenv,
    HelperWithMain,
    ScriptFromWindows,
    LegacyNames,
    Windows1252,
    LinksAndEscapes,
    Late,
    Namesake,
    Group,
    OnlyAReport,
    TwoEqualMains,
    Corrupt,
    Encrypted,
}

pub const MESSES: [Mess; 19] = [
    Mess::None,
    Mess::MacLitter,
    Mess::ZipInZip,
    Mess::TarWithIdeFolders,
    Mess::SecondUpload,
    Mess::PackageAndStaleClasses,
    Mess::Virtualenv,
    Mess::HelperWithMain,
    Mess::ScriptFromWindows,
    Mess::LegacyNames,
    Mess::Windows1252,
    Mess::LinksAndEscapes,
    Mess::Late,
    Mess::Namesake,
    Mess::Group,
    Mess::OnlyAReport,
    Mess::TwoEqualMains,
    Mess::Corrupt,
    Mess::Encrypted,
];

impl Mess {
    pub fn of(number: u32) -> Mess {
        MESSES[number as usize % MESSES.len()]
    }

    pub fn is_playable(self) -> bool {
        !matches!(self, Mess::OnlyAReport | Mess::TwoEqualMains | Mess::Corrupt | Mess::Encrypted)
    }
}

/// `language` chooses among Python, C, JavaScript and Java, where the mess leaves a choice.
pub fn class(size: u32, language: impl Fn(u32) -> u32) -> Vec<HandIn> {
    (0..size).map(|number| hand_in(number, language(number))).collect()
}

fn hand_in(number: u32, language: u32) -> HandIn {
    let mess = Mess::of(number);
    let pick = if number % 8 < 4 { Pick::First } else { Pick::Last };
    let (name, source, comment) = match (mess, language % 4) {
        (Mess::PackageAndStaleClasses, _) => ("Bot.java", sample_bots::java(pick), "//"),
        (
            Mess::Virtualenv | Mess::HelperWithMain | Mess::ScriptFromWindows | Mess::TwoEqualMains,
            _,
        )
        | (_, 0) => ("bot.py", sample_bots::python(pick), "#"),
        (_, 1) => ("bot.c", sample_bots::c(pick), "//"),
        (_, 2) => ("bot.js", sample_bots::javascript(pick), "//"),
        _ => ("Bot.java", sample_bots::java(pick), "//"),
    };
    let source = format!("{source}{comment} submission {number}\n");
    let mut hand_in = HandIn::by(number, files(mess, name, &source));
    match mess {
        Mess::SecondUpload => hand_in.is_second_upload = true,
        Mess::Late => hand_in.is_late = true,
        Mess::Namesake => {
            hand_in.people[0] = Person { id: 7000 + number, ..Person::numbered(number - 1) }
        }
        Mess::Group => hand_in.people.push(Person::numbered(5000 + number)),
        _ => {}
    }
    hand_in
}

fn files(mess: Mess, name: &str, source: &str) -> Files {
    let at = |folder: &str| file(&format!("{folder}{name}"), source);
    let zipped = |files: &[_]| vec![file("work.zip", zip(files))];
    let report = file("report.pdf", "%PDF-1.7");
    match mess {
        Mess::None | Mess::SecondUpload | Mess::Late | Mess::Namesake | Mess::Group => vec![at("")],
        Mess::MacLitter => zipped(&[
            at("lab 3/final/"),
            file(&format!("__MACOSX/lab 3/final/._{name}"), [0, 5, 22, 7]),
            file(&format!("lab 3/final/._{name}"), [0, 5, 22, 7]),
            file("lab 3/.DS_Store", [0]),
        ]),
        Mess::ZipInZip => zipped(&[file("inner/bot.zip", zip(&[at("")])), report]),
        Mess::TarWithIdeFolders => {
            let files = [
                at("./p/src/"),
                file("./p/.idea/misc.xml", "<a/>"),
                file("./p/.vscode/a.json", "{}"),
            ];
            vec![file("work.tar.gz", tar_gz(&files)), report]
        }
        Mess::PackageAndStaleClasses => zipped(&[
            file("src/edu/lab/Bot.java", format!("package edu.lab;\n{source}")),
            file("bin/edu/lab/Bot.class", b"\xca\xfe\xba\xbe stale"),
        ]),
        Mess::Virtualenv => zipped(&[
            at(""),
            file("env/pyvenv.cfg", "home = /usr/bin"),
            file("env/bin/activate_this.py", "if __name__ == '__main__': pass"),
            file("env/bin/python", "-> /usr/bin/python3"),
        ]),
        Mess::HelperWithMain => vec![
            file("player.py", source),
            file("try_board.py", "if __name__ == '__main__':\n    print('a test')\n"),
        ],
        Mess::ScriptFromWindows => {
            vec![file("play", format!("#!/usr/bin/env python3\n{source}").replace('\n', "\r\n"))]
        }
        Mess::LegacyNames => {
            vec![file("work.zip", patched(zip(&[at("Pr?f\\code\\")]), b"Pr?f", b"Pr\xfcf"))]
        }
        Mess::Windows1252 => {
            vec![file(name, [source.trim_end().as_bytes(), b" caf\xe9\n"].concat())]
        }
        Mess::LinksAndEscapes => {
            zipped(&[at(""), file("../other.py", source), file("notes.txt", "-> ../roster.csv")])
        }
        Mess::OnlyAReport => vec![report],
        Mess::TwoEqualMains => vec![file("alpha.py", source), file("beta.py", source)],
        Mess::Corrupt => vec![file("work.zip", &zip(&[at("")])[..60])],
        Mess::Encrypted => vec![file("work.zip", encrypted(zip(&[at("")])))],
    }
}
