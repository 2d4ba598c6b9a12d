//! What a bot was made from. With its files, this is all that is needed to make it again.

use mancala_referee::record::Digest;
use serde::{Deserialize, Serialize};

use super::command_line::CommandLine;
use super::content::Content;

/// It is stored in `run.json`, and beside the run's copy of the bot.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Origin {
    House {
        bot: String,
    },
    Folder,
    File {
        entry: String,
    },
    Command(CommandLine),
    /// A submission whose files could not be read.
    Unreadable {
        why: String,
    },
}

impl Origin {
    pub fn hash(&self, content: &Content) -> Digest {
        content.hash(&match self {
            Origin::House { bot } => format!("house {bot}"),
            Origin::File { entry } if content.tree.files.len() > 1 => format!("file {entry}"),
            Origin::Folder | Origin::File { .. } => String::new(),
            Origin::Command(line) => format!("command {}", line.text),
            Origin::Unreadable { .. } => "unreadable".into(),
        })
    }

    pub fn to_json(&self) -> serde_json::Value {
        serde_json::to_value(self).expect("an origin holds only text")
    }
}
