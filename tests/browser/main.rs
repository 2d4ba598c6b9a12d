//! The report and the server, through files, sockets and a real browser.

#[path = "../support/mod.rs"]
mod support;

mod browsers;
mod client;
mod following;
mod guards;
mod playing;
mod report;
