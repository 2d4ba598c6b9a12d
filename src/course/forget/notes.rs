//! What `forget` keeps in a folder, so that it can be repeated after the roster's row is gone.

use std::collections::BTreeSet;
use std::path::Path;

use mancala_referee::record::Digest;
use serde::{Deserialize, Serialize};

use super::person::Person;
use crate::course::names::id_key;
use crate::course::versioned;
use crate::support::error::Result;
use crate::support::layout::FORGET_NOTES;

#[derive(Default, Serialize, Deserialize)]
pub struct Notes {
    /// Those whose removal has begun, until a search finds nothing of them.
    begun: Vec<Person>,
    /// One byte of a hash of each id that was given. That tells a repeated command from a mistyped
    /// one, and is too little to tell who it was.
    finished: BTreeSet<u8>,
}

impl Notes {
    pub fn read(folder: &Path) -> Result<Notes> {
        versioned::read(&folder.join(FORGET_NOTES), "Delete it").map(Option::unwrap_or_default)
    }

    pub fn begun(&self, typed: &str) -> Option<Person> {
        self.begun.iter().find(|person| person.is_called(typed)).cloned()
    }

    pub fn has_finished(&self, typed: &str) -> bool {
        self.finished.contains(&mark(typed))
    }

    /// Saves that this person's removal has begun, or with `None` that it has ended.
    pub fn save(folder: &Path, typed: &str, person: Option<&Person>) -> Result<()> {
        let mut notes = Notes::read(folder)?;
        notes.begun.retain(|it| !it.is_called(typed));
        notes.begun.extend(person.cloned());
        notes.finished.insert(mark(typed));
        versioned::write(&folder.join(FORGET_NOTES), &notes)
    }
}

fn mark(typed: &str) -> u8 {
    Digest::of(&[id_key(typed).as_bytes()]).0[0]
}
