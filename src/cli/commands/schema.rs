//! `kalah schema`.

use mancala_referee::protocol::{Reply, Request, VERSION};
use schemars::generate::SchemaSettings;
use serde_json::json;

use crate::course::check::own_rules::{RulesReply, RulesRequest};
use crate::support::error::{Error, Exit, Result};

#[derive(clap::Args)]
pub struct Args {
    /// Changes nothing: a schema is always JSON
    #[arg(long, hide = true)]
    json: bool,
}

pub fn run(_: Args) -> Result<Exit> {
    let mut generator = SchemaSettings::draft2020_12().into_generator();
    let lines = [
        generator.subschema_for::<Request>(),
        generator.subschema_for::<Reply>(),
        generator.subschema_for::<RulesRequest>(),
        generator.subschema_for::<RulesReply>(),
    ];
    let schema = json!({
        "$schema": generator.settings().meta_schema,
        "title": format!("Kalah bot protocol, version {VERSION}"),
        "description": "One line of the protocol: a Request from the referee, or a bot's Reply. Only a test of a program's own rules has the other two.",
        "oneOf": lines,
        "$defs": generator.take_definitions(true),
    });
    outln!("{}", serde_json::to_string_pretty(&schema).map_err(Error::host)?);
    Ok(Exit::Done)
}
