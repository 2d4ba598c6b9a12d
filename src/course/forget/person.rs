//! Who is meant, and which bots are theirs in each folder.

use std::collections::{BTreeMap, BTreeSet};

use mancala_referee::record::Digest;
use serde::{Deserialize, Serialize};

use super::place::Place;
use crate::course::names::{are_strangers, id_key, listed, name_orders, squashed, words};
use crate::course::roster::{Student, students_called};
use crate::engine::bots::is_same_name;
use crate::support::error::{Error, Result};
use crate::support::text::did_you_mean;
use crate::tournament::manifest::Role;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Person {
    pub names: BTreeSet<String>,
    /// Ids, logins and email addresses.
    pub ids: BTreeSet<String>,
    /// In one folder, by their names.
    pub bots: BTreeMap<String, OwnBot>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OwnBot {
    pub alias: String,
    /// A group's bot keeps its source and output, since the partners' grades rest on it.
    pub is_shared: bool,
}

impl Person {
    /// Empty if no roster knows them.
    pub fn label(&self) -> String {
        let first = |set: &BTreeSet<String>| set.first().cloned().unwrap_or_default();
        Student { name: first(&self.names), id: first(&self.ids), ..Student::default() }.label()
    }

    pub fn has_id(&self, id: &str) -> bool {
        let wanted = id_key(id);
        self.ids.iter().any(|own| id_key(own) == wanted)
    }

    pub fn has_name(&self, name: &str) -> bool {
        let wanted = squashed(name);
        self.names.iter().any(|own| name_orders(own).contains(&wanted))
    }

    /// Another system may have given the same number to someone else.
    pub fn is_stranger(&self, name: &str) -> bool {
        !self.names.is_empty() && self.names.iter().all(|own| are_strangers(own, name))
    }

    pub fn is_called(&self, typed: &str) -> bool {
        self.has_id(typed) || self.has_name(typed) || self.bots.contains_key(typed)
    }

    /// The id decides, so that a namesake is someone else.
    pub fn is(&self, row: &Student) -> bool {
        match ids_of(row).next() {
            Some(id) if !self.ids.is_empty() => self.has_id(id),
            _ => self.has_name(&row.name),
        }
    }

    pub fn learn(&mut self, other: &Person) {
        self.names.extend(other.names.iter().cloned());
        self.ids.extend(other.ids.iter().cloned());
    }

    fn learn_row(&mut self, row: &Student) {
        self.names.extend(Some(row.name.clone()).filter(|name| !name.is_empty()));
        self.ids.extend(ids_of(row).cloned());
    }
}

pub fn ids_of(row: &Student) -> impl Iterator<Item = &String> {
    row.ids().chain([&row.email]).filter(|id| !id.is_empty())
}

/// The person as each folder knows them, or `None` if none does. `begun` is what an earlier try,
/// which has removed some of the evidence, found out.
pub fn identify(
    typed: &str,
    places: &[Place],
    begun: &[Option<Person>],
) -> Result<Option<Vec<Person>>> {
    let mut person = Person::default();
    begun.iter().flatten().for_each(|earlier| person.learn(earlier));
    let rows: Vec<Student> = places.iter().flat_map(Place::all_rows).cloned().collect();
    let mut bots = BTreeSet::new();
    if begun.iter().all(Option::is_none) {
        person = one_person(typed, &rows)?;
        if person.names.is_empty() && person.ids.is_empty() {
            let Some(bot) = bot_called(typed, places) else { return Ok(None) };
            bots.insert(bot);
        }
    }
    let own_rows: Vec<&Student> = rows.iter().filter(|row| person.is(row)).collect();
    for row in own_rows {
        if person.is_stranger(&row.name) && !places.iter().any(|it| it.renamed(row)) {
            return Err(Error::input(format!(
                "the id {} is {} in one folder and {} in another. Forget each in its own folders.",
                row.id,
                person.label(),
                row.name
            )));
        }
        person.learn_row(row);
        let own = if row.bot.is_empty() { vec![&row.id, &row.name] } else { vec![&row.bot] };
        bots.extend(own.into_iter().filter_map(|name| {
            bot_called(name, places).or_else(|| Some(row.bot.clone()).filter(|it| !it.is_empty()))
        }));
    }
    // The import's history has a row for each of a student's ids.
    for place in places {
        let is_known = |row: &Student| place.current.iter().any(|it| it.id == row.id);
        let is_login = |row: &&Student| {
            bots.contains(&row.bot) && person.names.contains(&row.name) && !is_known(row)
        };
        let has_namesake =
            place.current.iter().any(|it| person.has_name(&it.name) && !person.is(it));
        let logins: Vec<_> = place.past.iter().filter(is_login).filter(|_| !has_namesake).collect();
        logins.into_iter().for_each(|row| person.learn_row(row));
    }
    bots.extend(begun.iter().flatten().flat_map(|it| it.bots.keys().cloned()));

    let in_place = |(place, earlier): (&Place, &Option<Person>)| {
        let own = match earlier {
            Some(earlier) => earlier.bots.clone(),
            None => bots_in(place, places, begun, &person, &bots),
        };
        Person { bots: own, ..person.clone() }
    };
    Ok(Some(places.iter().zip(begun).map(in_place).collect()))
}

/// The one student whom the rosters know by this id, address, bot or name, or else nobody.
fn one_person(typed: &str, rows: &[Student]) -> Result<Person> {
    let mut called: Vec<&Student> =
        students_called(rows, typed).into_iter().map(|at| &rows[at]).collect();
    if called.is_empty() {
        called.extend(rows.iter().filter(|row| ids_of(row).any(|id| id_key(id) == id_key(typed))));
    }
    let mut person = Person::default();
    called.iter().take(1).for_each(|row| person.learn_row(row));
    // A row of the import's history may have the same student under a login.
    let is_same = |row: &&Student| {
        person.is(row)
            || row.days_late.is_none() && (&row.bot, &row.name) == (&called[0].bot, &called[0].name)
    };
    if !called.iter().all(is_same) {
        let labels: BTreeSet<String> = called.iter().map(|row| row.label()).collect();
        return Err(Error::input(format!(
            "`{typed}` could be any of these: {}. Give one student's id.",
            listed(&Vec::from_iter(labels), 10)
        )));
    }
    Ok(person)
}

fn bot_called(typed: &str, places: &[Place]) -> Option<String> {
    let names = || places.iter().flat_map(Place::bot_names).filter(|it| !it.starts_with("house:"));
    let near = || names().find(|name| name.to_lowercase() == typed.to_lowercase());
    names().find(|name| *name == typed).or_else(near).map(str::to_owned)
}

/// The error for someone whom no folder knows.
pub fn nobody_called(typed: &str, places: &[Place]) -> Error {
    let rows = places.iter().flat_map(Place::all_rows);
    let known = rows.map(|row| &*row.name).chain(places.iter().flat_map(Place::bot_names));
    Error::input(format!(
        "no student or bot in these folders is called `{typed}`, so nothing was removed.{} Give an id from the roster with the class folder, or a bot's name.",
        did_you_mean(typed, known)
    ))
}

fn bots_in(
    place: &Place,
    places: &[Place],
    begun: &[Option<Person>],
    person: &Person,
    candidates: &BTreeSet<String>,
) -> BTreeMap<String, OwnBot> {
    let mut bots = BTreeMap::new();
    for bot in candidates {
        let rows_in = |place: &Place| -> Vec<Student> {
            let rows =
                place.current.iter().filter(|row| row.bot.to_lowercase() == bot.to_lowercase());
            rows.cloned().collect()
        };
        let mut rows = rows_in(place);
        let earlier = begun.iter().flatten().find_map(|it| it.bots.get(bot));
        if let Some(earlier) = earlier.filter(|_| rows.is_empty()) {
            bots.insert(bot.clone(), earlier.clone());
            continue;
        } else if rows.is_empty() {
            rows = places.iter().flat_map(rows_in).collect();
        }
        let partners: Vec<&Student> = rows.iter().filter(|row| !person.is(row)).collect();
        if partners.is_empty() {
            let alias = earlier.filter(|it| !it.is_shared).map(|it| it.alias.clone());
            let alias = alias.unwrap_or_else(|| alias_of(bot, places));
            bots.insert(bot.clone(), OwnBot { alias, is_shared: false });
        } else if is_named_after(bot, person, &partners) {
            let labels: BTreeSet<String> = partners.iter().map(|row| row.label()).collect();
            let alias = format!("group-{:.8}", Digest::of(&[format!("{labels:?}").as_bytes()]));
            bots.insert(bot.clone(), OwnBot { alias, is_shared: true });
        }
    }
    // A bot that is also given with --against is entered a second time, as `class/ada` or `ada#2`.
    for entrant in place.entrants().filter(|it| it.role == Role::Opponent) {
        let first_name = entrant.name.rsplit('/').next().and_then(|it| it.split('#').next());
        let own = first_name.filter(|it| *it != entrant.name).and_then(|it| bots.get_key_value(it));
        let is_same_bot =
            |name: &str| place.entrants().any(|it| it.name == name && it.hash == entrant.hash);
        if let Some((_, own)) = own.filter(|(name, _)| is_same_bot(name)) {
            let again = OwnBot { alias: format!("{}-again", own.alias), ..*own };
            bots.insert(entrant.name.clone(), again);
        }
    }
    bots
}

/// The bot's hash is forgotten too, so nobody can test a name against the alias. It is the same
/// for each shard of a run, even if they are given to separate commands.
fn alias_of(bot: &str, places: &[Place]) -> String {
    let entrants = places.iter().flat_map(Place::entrants);
    let mut hash = entrants.filter(|it| is_same_name(&it.name, bot)).map(|it| it.hash).min();
    if hash.is_none() {
        // Without randomness the alias is as good, only no longer beyond guessing.
        let _ = getrandom::fill(&mut hash.insert(Digest::default()).0);
    }
    format!("forgotten-{:.8}", Digest::of(&[&hash.unwrap_or_default().0, bot.as_bytes()]))
}

/// Whether a group's bot has a part of this person's name or id that no partner shares.
fn is_named_after(bot: &str, person: &Person, partners: &[&Student]) -> bool {
    let forms = |text: &String| words(text).into_iter().chain(name_orders(text));
    let theirs = partners.iter().flat_map(|row| ids_of(row).chain([&row.name]));
    let theirs: BTreeSet<String> = theirs.flat_map(forms).collect();
    let mut own = person.names.iter().chain(&person.ids).flat_map(forms);
    let parts: Vec<String> = words(bot).into_iter().chain([squashed(bot)]).collect();
    own.any(|form| parts.contains(&form) && !theirs.contains(&form))
}
