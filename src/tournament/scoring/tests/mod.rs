//! Published figures, and seeded simulations. With `--nocapture` the latter print their tables.

mod coverage;
mod order;
mod published;
mod repeats;
mod simulation;
mod swiss;
