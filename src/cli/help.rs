//! The top-level help, which lists the commands by who uses them. Clap has only one list.

use clap::Command;

const GROUPS: &[(&str, &[&str])] = &[
    ("For students", &["new", "check", "play", "match", "replay", "exam", "input", "submit"]),
    (
        "For teachers",
        &["ladder", "import", "audit", "grade", "rerun", "publish", "forget", "autograder"],
    ),
    (
        "For anyone who runs a tournament",
        &["tournament", "standings", "report", "serve", "verify", "merge"],
    ),
    ("For researchers", &["solve", "review", "perft"]),
    ("For setting up", &["cache", "schema", "completions", "man"]),
];

pub fn with_grouped_commands(cli: Command) -> Command {
    let (header, literal) = (cli.get_styles().get_header(), cli.get_styles().get_literal());
    let width = cli.get_subcommands().map(|command| command.get_name().len()).max().unwrap_or(0);
    let mut template = String::from("{about-with-newline}\n{usage-heading} {usage}\n");
    for (heading, names) in GROUPS {
        template += &format!("\n{header}{heading}:{header:#}\n");
        for name in *names {
            let about = cli.find_subcommand(name).and_then(Command::get_about);
            let about = about.map(ToString::to_string).unwrap_or_default();
            template += &format!("  {literal}{name:width$}{literal:#}  {about}\n");
        }
    }
    template += &format!("\n{header}Options:{header:#}\n{{options}}{{after-help}}");
    cli.help_template(template)
}
