//! Bots whose code is another's under new names.

use std::collections::{BTreeSet, HashMap};

use super::kit_code::KitCode;
use super::program::Program;
use super::units::Unit;

/// With less code of their own than this, honest students write the same by chance.
const FEWEST_TOKENS: usize = 20;
/// A bot's evidence names no more others than this.
pub const MOST_NAMED: usize = 5;

/// What is compared of one bot.
pub struct Code<'a> {
    program: &'a Program,
    units: Vec<&'a Unit>,
    by_shape: HashMap<u64, Vec<&'a Unit>>,
    /// The tokens that are not from a kit.
    pub own_tokens: usize,
    /// The files that hold those.
    pub files: Vec<&'a str>,
}

impl<'a> Code<'a> {
    pub fn of(program: &'a Program, kits: &KitCode) -> Code<'a> {
        let (units, by_shape, files) = Default::default();
        let mut code = Code { program, units, by_shape, own_tokens: 0, files };
        for file in &program.files {
            let before = code.own_tokens;
            for unit in file.units.iter().filter(|unit| !kits.is_background(program, unit)) {
                code.units.push(unit);
                code.by_shape.entry(unit.shape).or_default().push(unit);
                code.own_tokens += kits.own_tokens(unit);
            }
            code.files.extend((code.own_tokens > before).then_some(&*file.name));
        }
        code
    }

    /// The other may hold more, so that padding a copy does not hide it.
    fn is_all_in(&self, other: &Code) -> bool {
        self.units.iter().all(|unit| other.by_shape.contains_key(&unit.shape))
            && self.units.iter().all(|unit| {
                let mut alike = other.by_shape[&unit.shape].iter();
                alike.any(|theirs| self.program.is_renamed(unit, other.program, theirs))
            })
    }
}

/// For each bot, the others that hold all of its code or whose code it holds. Of a large group, each
/// is given only a few more than are named.
pub fn find_copies(bots: &[Code]) -> Vec<BTreeSet<usize>> {
    let mut holders = HashMap::<u64, Vec<usize>>::new();
    for (place, bot) in bots.iter().enumerate() {
        bot.by_shape.keys().for_each(|&shape| holders.entry(shape).or_default().push(place));
    }
    let mut copies = vec![BTreeSet::new(); bots.len()];
    for (place, bot) in bots.iter().enumerate().filter(|(_, it)| it.own_tokens >= FEWEST_TOKENS) {
        let rarest = bot.units.iter().map(|unit| &holders[&unit.shape]).min_by_key(|it| it.len());
        for &other in rarest.into_iter().flatten().filter(|&&other| other != place) {
            let is_news = copies[place].len().min(copies[other].len()) <= MOST_NAMED;
            if is_news && !copies[place].contains(&other) && bot.is_all_in(&bots[other]) {
                copies[place].insert(other);
                copies[other].insert(place);
            }
        }
    }
    copies
}
