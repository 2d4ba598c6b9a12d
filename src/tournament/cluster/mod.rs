//! Playing one run on many machines: joining its parts, and handing them to Slurm.

mod merge;
mod slurm;
mod union;

pub use merge::{Merged, merge};
pub use slurm::{SlurmSettings, Task, play_on_slurm};
pub use union::report_conflicts;
