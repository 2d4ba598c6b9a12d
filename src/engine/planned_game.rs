//! A game's id and its bots' seeds. Stored runs depend on these hashes, so they never change.

use mancala_referee::record::{Digest, FaultPolicy, GameRecord, Limits, SeedStream};
use mancala_referee::rules::{BySide, Position, Rules, Side};
use serde::{Deserialize, Serialize};

/// What every game of a run is played under. A game's id depends on all of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GameSettings {
    pub rules: Rules,
    pub limits: Limits,
    pub on_fault: FaultPolicy,
    pub seed: u64,
}

/// Everything that decides one game.
#[derive(Clone, Copy, Debug)]
pub struct PlannedGame<'a> {
    pub settings: &'a GameSettings,
    pub start: Position,
    pub repeat: u32,
    pub names: BySide<&'a str>,
    pub hashes: BySide<Digest>,
    /// `None` in a run of release 1, whose seeds follow from the names.
    pub seed_streams: Option<BySide<SeedStream>>,
}

impl GameSettings {
    pub fn of(record: &GameRecord) -> GameSettings {
        GameSettings {
            rules: record.rules,
            limits: record.limits,
            on_fault: record.on_fault,
            seed: record.run_seed,
        }
    }
}

impl<'a> PlannedGame<'a> {
    pub fn of(record: &'a GameRecord, settings: &'a GameSettings) -> PlannedGame<'a> {
        let names = BySide::from_fn(|player| record.name(player));
        PlannedGame {
            settings,
            start: record.start,
            repeat: record.repeat,
            names,
            hashes: record.bot_hashes,
            seed_streams: record.seed_streams,
        }
    }

    pub fn id(&self) -> Digest {
        let GameSettings { rules, limits, on_fault, .. } = self.settings;
        let mut fields = self.seating(self.names);
        fields.bytes(&[rules.pits(), rules.stones(), u8::from(rules.end_at_majority)]);
        for name in [
            rules.capture.name(),
            rules.leftovers.name(),
            rules.pie.name(),
            limits.clock.name(),
            on_fault.name(),
        ] {
            fields.bytes(name.as_bytes());
        }
        let increment = Some(limits.increment_ms);
        for limit in [
            limits.move_time_ms,
            limits.game_time_ms,
            increment,
            limits.start_time_ms,
            limits.memory_bytes,
        ] {
            fields.number(limit.unwrap_or(u64::MAX));
        }
        if let Some(streams) = self.seed_streams {
            Side::BOTH.into_iter().for_each(|side| fields.bytes(streams[side].name().as_bytes()));
        }
        Digest::of(&[b"game", &fields.0, &self.hashes.south.0, &self.hashes.north.0])
    }

    /// A seed depends on neither bot's name or content, nor on the opponent's stream. So all
    /// players meet the same luck, and a seed tells a bot nothing about its opponent.
    pub fn seeds(&self) -> BySide<u32> {
        BySide::from_fn(|side| {
            let Digest(bytes) = match self.seed_streams {
                Some(streams) => {
                    let (stream, nobody) = (streams[side].name(), BySide::default());
                    Digest::of(&[b"stream", stream.as_bytes(), &self.seating(nobody).0])
                }
                None => Digest::of(&[b"seeds", &self.seating(self.names).0]),
            };
            let at = BySide::new(0, 4)[side];
            u32::from_le_bytes(std::array::from_fn(|index| bytes[at + index])) >> 1
        })
    }

    /// The record of this game before its first move.
    pub fn blank_record(&self) -> GameRecord {
        let mut record =
            GameRecord::new(self.names.map(str::to_owned), self.settings.rules, self.start);
        record.id = self.id();
        record.limits = self.settings.limits;
        record.on_fault = self.settings.on_fault;
        record.run_seed = self.settings.seed;
        record.repeat = self.repeat;
        record.seeds = self.seeds();
        record.seed_streams = self.seed_streams;
        record.bot_hashes = self.hashes;
        record
    }

    fn seating(&self, names: BySide<&str>) -> Fields {
        let mut fields = Fields(Vec::with_capacity(256));
        fields.number(self.settings.seed);
        fields.number(self.repeat.into());
        fields.bytes(&[self.start.pits(), u8::from(self.start.mover() == Side::North)]);
        for side in Side::BOTH {
            fields.bytes(names[side].as_bytes());
            for stones in self.start.row(side).iter().chain([&self.start.store(side)]) {
                fields.0.extend(stones.to_le_bytes());
            }
        }
        fields
    }
}

/// Bytes to hash, laid out so that no two lists of fields look alike.
struct Fields(Vec<u8>);

impl Fields {
    fn number(&mut self, number: u64) {
        self.0.extend(number.to_le_bytes());
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.0.extend((bytes.len() as u32).to_le_bytes());
        self.0.extend(bytes);
    }
}
