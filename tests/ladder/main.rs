//! A real `kalah ladder`, through its sockets and its folder.

#![cfg(target_os = "linux")]

#[path = "../support/mod.rs"]
mod support;

mod access;
mod class;
mod crashes;
mod limits;
mod privacy;
mod site;
mod submit;
mod uploads;
