//! The teacher's side, through the real `kalah`: import, grades, appeals and publication.

#[path = "../support/mod.rs"]
mod support;

mod accounting;
mod appeals;
mod auditing;
mod autograder;
mod bad_archives;
mod downloads;
mod forgetting;
mod frozen;
mod gradebooks;
mod grading;
mod guide;
mod importing;
mod interrupted_imports;
mod measures;
mod messes;
mod privacy;
mod reimporting;
mod runs;
mod sample_bots;
mod sheets;
mod systems;
mod term;
mod whole_class;
