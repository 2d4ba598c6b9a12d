//! A running ladder with a small class, and bots to upload to it.

use std::io::{BufRead, BufReader, Cursor, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::Value;

use crate::support::{self, Workspace, eventually};

/// Chen and Dara are a group.
pub const ROSTER: &str = "student,id,bot\nAda Lovelace,1001,\nBob Noyce,1002,\nChen Wu,1003,owls\nDara Singh,1004,owls\n";
/// A small board makes for quick games, and a long limit for no timeouts on a busy machine.
const SETTINGS: &str = "--port 0 --json --pits 4 --stones 2 --move-time 30s --start-time 60s";

pub struct Site<'a> {
    pub workspace: &'a Workspace,
    pub process: Child,
    pub port: u16,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub head: String,
    pub body: String,
}

/// A bot in the shell, which starts quickly. It runs `on_turn` before it sows its first legal pit.
pub fn bot(on_turn: &str) -> String {
    format!(
        r#"#!/bin/sh
while read -r line; do
  case $line in
    *'"start"'*) echo '{{"type":"ready"}}' ;;
    *'"turn_id"'*)
      id=${{line#*\"turn_id\":}}; pits=${{line#*\"legal\":[}}; note=
      {on_turn}
      echo "{{\"type\":\"move\",\"turn_id\":${{id%%[!0-9]*}},\"pit\":${{pits%%[!0-9]*}},\"note\":\"$note\"}}" ;;
  esac
done
"#
    )
}

pub fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn zipped_bot(on_turn: &str) -> Vec<u8> {
    zip(&[("my bot/bot.sh", bot(on_turn).as_bytes())])
}

pub fn command_line(flags: &str) -> String {
    format!("ladder ladder --roster roster.csv {SETTINGS} {flags}")
}

/// Whether a ladder can run on this machine. If not, the test says that it is skipped.
pub fn has_sandbox(workspace: &Workspace) -> bool {
    let refusal = workspace.kalah("ladder nowhere --roster missing.csv").exits(2).stderr;
    !refusal.contains("whole sandbox") || support::skip("this system lacks the whole sandbox")
}

impl Site<'_> {
    pub fn first<'a>(workspace: &'a Workspace, flags: &str) -> Option<Site<'a>> {
        workspace.write("roster.csv", ROSTER);
        has_sandbox(workspace).then(|| Site::start(workspace, flags))
    }

    pub fn start<'a>(workspace: &'a Workspace, flags: &str) -> Site<'a> {
        let mut command = workspace.command(shell_words::split(&command_line(flags)).unwrap());
        let log = std::fs::File::options().append(true).create(true).open(workspace.path("log"));
        command.env("KALAH_CACHE", workspace.cache());
        let mut process = command.stdout(Stdio::piped()).stderr(log.unwrap()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let greeting: Value =
            serde_json::from_str(&line).unwrap_or_else(|_| panic!("{}", workspace.read("log")));
        let url = greeting["local_url"].as_str().unwrap();
        let port = url.strip_prefix("http://127.0.0.1:").unwrap().trim_end_matches('/');
        Site { workspace, process, port: port.parse().unwrap() }
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    pub fn token(&self, first_name: &str) -> String {
        if first_name == "Teacher" {
            return self
                .workspace
                .read("ladder/teacher-link.txt")
                .trim()
                .rsplit('#')
                .next()
                .unwrap()
                .into();
        }
        let rows = self.workspace.csv("ladder/invitations.csv");
        rows.iter().find(|row| row["student"].starts_with(first_name)).unwrap()["token"].clone()
    }

    pub fn send(&self, request: &str, headers: &[&str], body: &[u8]) -> Reply {
        send(self.port, request, headers, body).expect("no reply")
    }

    pub fn ask(&self, who: &str, request: &str, body: &[u8]) -> Reply {
        let form = "Content-Type: application/x-www-form-urlencoded";
        self.send(request, &[&format!("Authorization: Bearer {}", self.token(who)), form], body)
    }

    pub fn get(&self, who: &str, path: &str) -> Reply {
        self.ask(who, &format!("GET {path}"), b"")
    }

    /// The part of a page that is not the same on all.
    #[track_caller]
    pub fn page(&self, who: &str, path: &str) -> String {
        let page = self.get(who, path).is(200).body;
        page[page.find("<main>").unwrap()..page.find("</main>").unwrap()].to_owned()
    }

    pub fn upload(&self, who: &str, zip: &[u8]) -> Reply {
        self.ask(who, "POST /api/v1/submissions", zip)
    }

    pub fn submission(&self, who: &str, id: u64) -> Value {
        self.get(who, &format!("/api/v1/submissions/{id}")).is(200).json()
    }

    pub fn verdict(&self, who: &str, id: u64) -> Value {
        slowly("the upload is checked", || self.submission(who, id)["status"] != "queued");
        self.submission(who, id)
    }

    #[track_caller]
    pub fn judged(&self, who: &str, zip: &[u8]) -> Value {
        self.verdict(who, self.upload(who, zip).is(202).json()["id"].as_u64().unwrap())
    }

    /// Uploads a bot that passes, and gives its id.
    #[track_caller]
    pub fn enter(&self, who: &str, on_turn: &str) -> u64 {
        let verdict = self.judged(who, &zipped_bot(on_turn));
        assert_eq!(verdict["status"], "passed", "{verdict:#}");
        verdict["id"].as_u64().unwrap()
    }

    /// Waits for a link on a page that starts so, and gives the first.
    pub fn link(&self, who: &str, page: &str, start: &str) -> String {
        let start = format!("href=\"{start}");
        slowly(&format!("{page} has {start}"), || self.page(who, page).contains(&start));
        let page = self.page(who, page);
        page[page.find(&start).unwrap()..].split('"').nth(1).unwrap().to_owned()
    }

    /// The `Cookie` header of a new session.
    pub fn sign_in(&self, who: &str) -> String {
        let headers = [
            &*format!("Origin: {}", self.url()),
            "Content-Type: application/x-www-form-urlencoded",
        ];
        let reply =
            self.send("POST /sign-in", &headers, format!("token={}", self.token(who)).as_bytes());
        format!("Cookie: {}", reply.is(303).header("set-cookie").split(';').next().unwrap())
    }
}

/// As `eventually`, for what costs a request to look at.
#[track_caller]
pub fn slowly(what: &str, mut holds: impl FnMut() -> bool) {
    eventually(what, || {
        holds() || {
            std::thread::sleep(std::time::Duration::from_millis(100));
            false
        }
    });
}

/// `None` if the server is gone before it has answered.
pub fn send(port: u16, request: &str, headers: &[&str], body: &[u8]) -> Option<Reply> {
    let mut socket = TcpStream::connect(("127.0.0.1", port)).ok()?;
    let headers: String = headers.iter().flat_map(|header| [header, "\r\n"]).collect();
    let head = format!(
        "{request} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\n{headers}Content-Length: {}\r\nConnection: close\r\n\r\n",
        body.len()
    );
    socket.write_all(&[head.as_bytes(), body].concat()).ok()?;
    let mut text = String::new();
    socket.read_to_string(&mut text).ok()?;
    let (head, body) = text.split_once("\r\n\r\n")?;
    Some(Reply { status: head[9..12].parse().unwrap(), head: head.into(), body: body.into() })
}

impl Drop for Site<'_> {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Reply {
    #[track_caller]
    pub fn is(self, status: u16) -> Reply {
        let text = self.body.split("<main>").last().unwrap().split("</main>").next().unwrap();
        assert_eq!(self.status, status, "{text}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }

    #[track_caller]
    pub fn refuses(self, status: u16, words: &str) {
        let error = self.is(status).json()["error"].to_string();
        assert!(error.contains(words), "{error}");
    }

    pub fn header(&self, name: &str) -> &str {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).unwrap_or("")
    }
}
