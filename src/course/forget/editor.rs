//! Taking a person out of a file, by the kind of file and whatever its name: a sheet loses their
//! rows, JSON and TOML their entries, and all other text their name.

use std::io::{self, Cursor, Read, Write};

use serde_json::Value;

use super::EditPage;
use super::games::OwnGames;
use super::mentions::{Certainty, Mentions, may_be_opponent};
use super::person::{OwnBot, Person};
use super::place::Place;
use super::sheets;
use crate::course::names::words;
use crate::course::roster::Student;
use crate::engine::bots::{is_same_name, paths};
use crate::support::error::Result;
use crate::support::layout::STALLS;
use crate::support::text::decode_text;

/// The keys whose value is a bot's name. A page lists its opponents under `bots`.
const BOT_KEYS: &[&str] = &["bot", "bots", "opponent"];
const MAX_ENTRY_BYTES: u64 = 64 << 20;

pub struct Editor<'a> {
    pub person: &'a Person,
    pub place: &'a Place,
    pub mentions: Mentions,
    pub games: OwnGames,
    edit_page: EditPage,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Edit {
    Keep,
    Write(Vec<u8>),
    Delete,
}

impl<'a> Editor<'a> {
    pub fn new(person: &'a Person, place: &'a Place, edit_page: EditPage) -> Result<Editor<'a>> {
        let (mentions, games) = (Mentions::of(person, place), OwnGames::of(person, place)?);
        Ok(Editor { person, place, mentions, games, edit_page })
    }

    pub fn text(&self, text: &str) -> String {
        self.mentions.replace(&self.games.with_new_ids(text), Certainty::Unusual)
    }

    /// Whether this is a bot that goes with the person, and not one that stays with a group.
    pub fn is_own_bot(&self, name: &str) -> bool {
        self.person.bots.get(name).is_some_and(|bot| !bot.is_shared)
    }

    /// Whether a row or an entry with these fields is about the person.
    pub fn is_own_row(&self, ids: &[&str], name: &str, bot: &str) -> bool {
        let has_namesake = || {
            let mut rows = self.place.current.iter();
            rows.any(|row| self.person.has_name(&row.name) && !self.person.is(row))
        };
        if ids.iter().any(|id| self.person.has_id(id)) {
            !self.person.is_stranger(name) || self.is_own_bot(bot)
        } else if ids.iter().any(|id| !id.is_empty()) && !self.person.ids.is_empty() {
            // A gradebook may know them by an id that no roster has.
            let is_others = |id: &&str| self.place.all_rows().any(|row| row.id == *id);
            self.person.has_name(name) && !has_namesake() && !ids.iter().any(is_others)
        } else {
            self.is_own_bot(bot) || self.person.has_name(name) && !has_namesake()
        }
    }

    pub fn file(&self, name: &str, bytes: &[u8]) -> Edit {
        let extension = paths::extension(name);
        if extension == "zip" {
            return self.zip(bytes).ok().flatten().map_or(Edit::Keep, Edit::Write);
        }
        let text = match extension.as_str() {
            "csv" | "tsv" => decode_text(name, bytes).0,
            "log" => String::from_utf8_lossy(bytes).into_owned(),
            _ => match std::str::from_utf8(bytes) {
                Ok(text) if !text.contains('\0') => text.to_owned(),
                _ => return Edit::Keep,
            },
        };
        let edited = match extension.as_str() {
            "csv" | "tsv" => sheets::without_person(&text, self),
            "json" => self.json(&text, "", |value| format!("{value:#}\n")),
            _ if extension == "jsonl" || name == STALLS => {
                let lines = text.split_inclusive('\n');
                lines.map(|line| self.json(line, "", |value| format!("{value}\n"))).collect()
            }
            "toml" => self.toml(&text),
            "html" => match self.page(&text) {
                Some(page) => page,
                None => return Edit::Delete,
            },
            _ => self.text(&text),
        };
        if edited == text { Edit::Keep } else { Edit::Write(edited.into_bytes()) }
    }

    fn json(&self, text: &str, key: &str, write: fn(&Value) -> String) -> String {
        let Ok(old) = serde_json::from_str::<Value>(text) else { return self.text(text) };
        let new = self.value(&old, key);
        if new == old { text.into() } else { write(&new) }
    }

    /// A rubric that changes is written anew, without its comments.
    fn toml(&self, text: &str) -> String {
        let edited = toml::from_str::<Value>(text).ok().and_then(|old| {
            let new = self.value(&old, "");
            toml::to_string(&new).ok().filter(|_| new != old)
        });
        edited.unwrap_or_else(|| self.text(text))
    }

    fn value(&self, value: &Value, key: &str) -> Value {
        match value {
            Value::String(text) => self
                .bot_named(text, key)
                .map_or_else(|| self.text(text), |it| it.alias.clone())
                .into(),
            Value::Array(items) => {
                let kept = items.iter().filter(|item| !self.is_own_entry("", item));
                kept.map(|item| self.value(item, key)).collect()
            }
            Value::Object(fields) => {
                let kept = fields.iter().filter(|(name, item)| !self.is_own_entry(name, item));
                let edit = |(name, item): (&String, &Value)| {
                    let bot = self.person.bots.get(name).filter(|_| key == "replacements");
                    // The description of a run's copy of a bot begins with that bot's name.
                    let role = if key.is_empty() && name == "name" { "bot" } else { name };
                    (bot.map_or(name, |bot| &bot.alias).clone(), self.value(item, role))
                };
                Value::Object(kept.map(edit).collect())
            }
            other => other.clone(),
        }
    }

    fn bot_named(&self, text: &str, key: &str) -> Option<&OwnBot> {
        let is_meant = |bot: &str| match key {
            "against" => is_same_name(bot, text.trim()) && may_be_opponent(bot, self.place),
            "student" => bot == text && !self.is_own_bot(bot),
            _ => BOT_KEYS.contains(&key) && bot == text,
        };
        self.person.bots.iter().find(|(bot, _)| is_meant(bot)).map(|(_, own)| own)
    }

    /// Such as a grade, an entry of the import's history under its id, or a rubric's override.
    fn is_own_entry(&self, key: &str, entry: &Value) -> bool {
        let field = |name: &str| entry.get(name).and_then(Value::as_str);
        let [id, student, name, bot] = ["id", "student", "name", "bot"].map(field);
        match (student, bot) {
            (Some(called), None) if id.is_none() => {
                self.is_own_row(&[called], "", "") || self.is_own_row(&[], called, called)
            }
            (None, None) if id.is_none() => false,
            _ => {
                let name = student.or(name).unwrap_or_default();
                self.is_own_row(&[id.unwrap_or(key)], name, bot.unwrap_or_default())
            }
        }
    }

    /// `None` for the person's own feedback page.
    fn page(&self, page: &str) -> Option<String> {
        let mut is_own = false;
        let edited = (self.edit_page)(page, &mut |part, text| match part {
            "owner" => {
                is_own = self.is_own_label(text);
                text.into()
            }
            "markup" => self.text(text),
            _ => self.json(text, part, Value::to_string),
        });
        (!is_own).then_some(edited)
    }

    fn is_own_label(&self, label: &str) -> bool {
        let none = [String::new()];
        let names = self.person.names.iter().chain(&none);
        let mut labels = names.flat_map(|name| {
            self.person.ids.iter().chain(&none).map(move |id| {
                Student { name: name.clone(), id: id.clone(), ..Student::default() }.label()
            })
        });
        let is_others =
            self.place.current.iter().any(|it| it.label() == label && !self.person.is(it));
        let has_label = labels.any(|own| !own.is_empty() && words(&own) == words(label));
        (self.is_own_bot(label) || has_label) && !is_others
    }

    /// Only the pages in an archive are edited. Anything else in it may be someone's source.
    fn zip(&self, bytes: &[u8]) -> io::Result<Option<Vec<u8>>> {
        let mut old = zip::ZipArchive::new(Cursor::new(bytes))?;
        let (mut new, mut is_changed) = (zip::ZipWriter::new(Cursor::new(Vec::new())), false);
        for index in 0..old.len() {
            let (mut page, mut edit) = (Vec::new(), Edit::Keep);
            let mut entry = old.by_index(index)?;
            let mut name = String::from_utf8_lossy(entry.name_raw()).into_owned();
            if paths::extension(&name) == "html" && entry.size() <= MAX_ENTRY_BYTES {
                entry.read_to_end(&mut page)?;
                edit = self.file(&name, &page);
                let new_name = self.text(&name);
                if edit == Edit::Keep && new_name != name {
                    edit = Edit::Write(page);
                }
                name = new_name;
            }
            drop(entry);
            is_changed |= edit != Edit::Keep;
            match edit {
                Edit::Keep => new.raw_copy_file(old.by_index_raw(index)?)?,
                Edit::Delete => {}
                Edit::Write(page) => {
                    new.start_file(name, zip::write::SimpleFileOptions::default())?;
                    new.write_all(&page)?;
                }
            }
        }
        Ok(Some(new.finish()?.into_inner()).filter(|_| is_changed))
    }
}
