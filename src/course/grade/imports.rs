//! What `import` recorded of the class that a run was played with.

use std::collections::BTreeMap;

use crate::course::import::{History, Imported, Layout};
use crate::course::names::id_key;
use crate::support::error::Result;
use crate::tournament::store::run::Run;

#[derive(Default)]
pub struct Imports {
    /// None for a class that release 1 imported, and for one that was not imported at all.
    pub layout: Option<Layout>,
    pub had_worksheet: bool,
    /// Whether the class folder is gone, as it is for an assistant who has only the run.
    pub is_gone: bool,
    by_id: BTreeMap<String, Imported>,
}

impl Imports {
    pub fn read(run: &Run) -> Result<Imports> {
        let mut imports = Imports::default();
        for folder in &run.manifest().bot_folders {
            let folder = run.folder().join(folder);
            let history = History::read(&folder)?;
            imports.is_gone |= !folder.exists();
            imports.layout = imports.layout.or(history.layout);
            imports.had_worksheet |= history.had_worksheet;
            imports.by_id.extend(history.students.into_iter().map(|(id, it)| (id_key(&id), it)));
        }
        Ok(imports)
    }

    pub fn of_id(&self, id: &str) -> Option<&Imported> {
        self.by_id.get(&id_key(id))
    }

    /// The import of this student's bot, even if the teacher has changed their id or their bot.
    pub fn of(&self, id: &str, bot: &str) -> Option<&Imported> {
        let own = self.of_id(id);
        own.filter(|it| it.bot == bot)
            .or_else(|| self.by_id.values().find(|it| it.bot == bot))
            .or(own)
    }
}
