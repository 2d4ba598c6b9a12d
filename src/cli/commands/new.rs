//! `kalah new`.

use std::path::PathBuf;

use clap::builder::PossibleValue;

use crate::cli::output;
use crate::course::kits;
use crate::engine::bots::{self, BotSpec, Language};
use crate::support::error::{Exit, Result};
use crate::support::text::{printable, shell_word};

#[derive(clap::Args)]
pub struct Args {
    /// The language to write the bot in
    #[arg(ignore_case = true)]
    language: Language,
    /// The folder to make for it
    folder: PathBuf,
    /// Start a program whose sowing and captures you write yourself
    #[arg(long)]
    own_rules: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl clap::ValueEnum for Language {
    fn value_variants<'a>() -> &'a [Language] {
        &Language::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let aliases: &[&str] = match self {
            Language::Python => &["py", "python3"],
            Language::JavaScript => &["js", "node"],
            Language::Cpp => &["c++", "cxx"],
            Language::Go => &["golang"],
            Language::Rust => &["rs"],
            Language::Java | Language::C => &[],
        };
        Some(PossibleValue::new(self.name()).aliases(aliases.iter().copied()))
    }
}

pub fn run(args: Args) -> Result<Exit> {
    let bot = kits::create(args.language, args.own_rules, &args.folder)?;
    if let Some(why) = bots::missing_language(&BotSpec::submission(&args.folder))? {
        log::warn!("this bot cannot run yet. {why}");
    }
    let folder = args.folder.to_string_lossy();
    if args.json {
        output::json(&serde_json::json!({
            "language": args.language,
            "folder": folder,
            "files": bot.files,
            "edit": bot.edit,
            "function": bot.function,
        }))?;
        return Ok(Exit::Done);
    }
    let (file, word) = (args.folder.join(bot.edit), shell_word(&folder));
    if args.own_rules {
        let (folder, file) = (printable(&folder), file.to_string_lossy());
        outln!(
            "Started a {} program in {folder}. Its README.md explains the rules.\n",
            args.language
        );
        outln!("  Write the rules: edit {} in {}", bot.function, printable(&file));
        outln!("  Test them:       kalah check {word} --own-rules");
        return Ok(Exit::Done);
    }
    outln!("Started a {} bot in {}. It plays already.\n", args.language, printable(&folder));
    outln!("  Make it better:  edit {} in {}", bot.function, printable(&file.to_string_lossy()));
    outln!("  Test it:         kalah check {word}");
    outln!("  Measure it:      kalah match {word} house:random");
    outln!("  Play against it: kalah play {word}");
    Ok(Exit::Done)
}
