//! What the test programs share: a scratch folder in which to run the real `kalah`.

#![allow(dead_code, reason = "each test program uses its own part of this")]

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use mancala_referee::record::GameRecord;
use serde_json::Value;

pub const KALAH: &str = env!("CARGO_BIN_EXE_kalah");

/// A path in the checkout.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Whether these programs are installed. If not, the test says so and returns; in CI it fails.
pub fn installed(programs: &[&str]) -> bool {
    match programs.iter().find(|program| which::which(program).is_err()) {
        Some(missing) => skip(&format!("{missing} is not installed")),
        None => true,
    }
}

/// Says that a test is skipped, past the harness's capture, and returns false. In CI it fails.
pub fn skip(why: &str) -> bool {
    use std::io::Write;
    assert!(std::env::var_os("CI").is_none(), "{why}, and CI skips nothing");
    let test = std::thread::current().name().unwrap_or("a test").to_owned();
    std::io::stderr().write_all(format!("skipped {test}: {why}\n").as_bytes()).unwrap();
    false
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// An empty working folder, with a cache of its own beside it.
pub struct Workspace(tempfile::TempDir);

pub struct Finished {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Workspace {
    pub fn new() -> Workspace {
        let root = tempfile::Builder::new().prefix("kalah-test-").tempdir().unwrap();
        std::fs::create_dir(root.path().join("work")).unwrap();
        Workspace(root)
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join("work").join(relative)
    }

    pub fn cache(&self) -> PathBuf {
        self.0.path().join("cache")
    }

    /// Writes a file, and the folders above it.
    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    pub fn read(&self, relative: &str) -> String {
        std::fs::read_to_string(self.path(relative))
            .unwrap_or_else(|error| panic!("{relative}: {error}"))
    }

    /// `kalah` with these arguments, ready to be started in this folder.
    pub fn command<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Command {
        let mut command = Command::new(KALAH);
        command
            .args(args)
            .current_dir(self.path(""))
            .env("KALAH_CACHE", self.cache())
            .stdin(Stdio::null());
        #[cfg(unix)]
        heed_signals(&mut command);
        command
    }

    /// Runs `kalah` with a line of arguments, split as a shell would.
    pub fn kalah(&self, line: &str) -> Finished {
        self.command(shell_words::split(line).unwrap()).output().unwrap().into()
    }

    /// The lines of a run's `games.jsonl`.
    pub fn games(&self, run: &str) -> Vec<Value> {
        self.read(&format!("{run}/games.jsonl"))
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    pub fn records(&self, run: &str) -> Vec<GameRecord> {
        let log = self.read(&format!("{run}/games.jsonl"));
        log.lines().map(|line| GameRecord::from_line(line.as_bytes()).unwrap()).collect()
    }

    /// Writes `course/requirements.txt`, with one package that pip finds in a folder. Its module
    /// `stones` has `PER_PIT`.
    pub fn write_requirements(&self) {
        use std::io::Write;
        let path = self.write("wheels/stones-1.0-py3-none-any.whl", "");
        let mut wheel = zip::ZipWriter::new(std::fs::File::create(path).unwrap());
        for (name, text) in [
            ("stones.py", "PER_PIT = 4"),
            (
                "stones-1.0.dist-info/METADATA",
                "Metadata-Version: 2.1\nName: stones\nVersion: 1.0\n",
            ),
            (
                "stones-1.0.dist-info/WHEEL",
                "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
            ),
            ("stones-1.0.dist-info/RECORD", ""),
        ] {
            wheel.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
            wheel.write_all(text.as_bytes()).unwrap();
        }
        wheel.finish().unwrap();
        let wheels = self.path("wheels").to_string_lossy().replace('\\', "/");
        // As `pip freeze >` writes it in PowerShell.
        let list = format!("--no-index\r\n--find-links '{wheels}'\r\nstones==1.0  # ours\r\n");
        self.write("course/requirements.txt", utf16(&list));
    }

    /// The rows of a CSV file, each by column name.
    pub fn csv(&self, relative: &str) -> Vec<std::collections::BTreeMap<String, String>> {
        csv::Reader::from_path(self.path(relative))
            .unwrap()
            .deserialize()
            .map(Result::unwrap)
            .collect()
    }
}

impl From<Output> for Finished {
    fn from(output: Output) -> Finished {
        Finished {
            status: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}

impl Finished {
    #[track_caller]
    pub fn exits(self, status: i32) -> Finished {
        assert_eq!(self.status, Some(status), "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn succeeds(self) -> Finished {
        self.exits(0)
    }

    /// Asserts that the text is on stdout or stderr.
    #[track_caller]
    pub fn says(self, text: &str) -> Finished {
        let found = self.stdout.contains(text) || self.stderr.contains(text);
        assert!(found, "expected {text:?}\nstdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}:\n{}", self.stdout))
    }
}

/// Under `nohup` or in the background, signals that the tests send would be ignored.
#[cfg(unix)]
fn heed_signals(command: &mut Command) {
    let restore = || {
        for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGTERM] {
            // SAFETY: `signal` may be called between fork and exec.
            unsafe { libc::signal(signal, libc::SIG_DFL) };
        }
        Ok(())
    };
    // SAFETY: the hook neither allocates nor locks.
    unsafe { std::os::unix::process::CommandExt::pre_exec(command, restore) };
}
