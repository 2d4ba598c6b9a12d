//! Each limit has a clear refusal.

use std::io::{Read, Write};
use std::net::TcpStream;

use crate::site::{Site, zip, zipped_bot};
use crate::support::{Workspace, eventually};

#[test]
fn uploads_and_challenges_are_limited_for_each_group() {
    let workspace = Workspace::new();
    let Some(site) = Site::first(&workspace, "--uploads-a-day 2 --challenges-an-hour 1") else {
        return;
    };
    site.upload("Chen", &vec![b'P'; (20 << 20) + 1]).refuses(413, "at most 20 MiB");
    site.upload("Chen", b"print(1)").refuses(400, "must be a zip");
    site.enter("Chen", "");
    site.upload("Dara", &zipped_bot(": 2")).is(202);
    site.upload("Chen", &zipped_bot(": 3")).refuses(429, "2 uploads in 24 hours");
    site.upload("Ada", &zipped_bot("")).is(202);
    site.ask("Chen", "POST /challenges", b"opponent=1").is(303);
    assert!(
        site.ask("Dara", "POST /challenges", b"opponent=1")
            .is(429)
            .body
            .contains("1 challenge an hour")
    );
    assert_eq!(workspace.path("ladder/uploads").read_dir().unwrap().count(), 3);
}

#[test]
fn an_upload_that_states_no_length_is_counted_and_a_students_room_is_limited() {
    let workspace = Workspace::new();
    let Some(site) = Site::first(&workspace, "--max-upload 8KiB --disk-per-student 20KiB") else {
        return;
    };
    let mut socket = TcpStream::connect(("127.0.0.1", site.port)).unwrap();
    let (token, piece) =
        (site.token("Ada"), format!("1000\r\n{}\r\n", "PK".repeat(2048)).repeat(3));
    write!(
        socket,
        "POST /api/v1/submissions HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {token}\r\n"
    )
    .unwrap();
    write!(socket, "Connection: close\r\nTransfer-Encoding: chunked\r\n\r\n{piece}0\r\n\r\n")
        .unwrap();
    assert!(std::io::read_to_string(socket).unwrap().starts_with("HTTP/1.1 413"));

    let settings = b"build = ['sh', '-c', 'head -c 30000 /dev/zero > book']\nrun = ['false']";
    site.judged("Ada", &zip(&[("bot.toml", settings), ("bot.py", b"")]));
    site.upload("Ada", &zipped_bot("")).refuses(413, "of the 20 KiB that you may keep");
}

#[test]
fn neither_wrong_tokens_nor_idle_connections_keep_a_student_out() {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    let workspace = Workspace::new();
    let Some(site) = Site::first(&workspace, "") else { return };
    let guess = || site.send("GET /api/v1/leaderboard", &["Authorization: Bearer k0"], b"");
    assert!((0..100).all(|_| guess().status == 401));
    guess().refuses(429, "sign-ins have failed");
    site.sign_in("Ada");

    let most = getrlimit(Resource::Nofile).maximum;
    setrlimit(Resource::Nofile, Rlimit { current: most, maximum: most }).unwrap();
    let connect = |_| TcpStream::connect(("127.0.0.1", site.port)).unwrap();
    let (mut upload, zip) = (connect(0), zipped_bot(""));
    let head =
        format!("Authorization: Bearer {}\r\nContent-Length: {}", site.token("Bob"), zip.len());
    write!(upload, "POST /api/v1/submissions HTTP/1.1\r\nConnection: close\r\n{head}\r\n\r\n")
        .unwrap();
    eventually("it arrives", || {
        workspace.path("ladder/.unfinished").read_dir().unwrap().count() > 0
    });
    let mut idle: Vec<TcpStream> = (0..2_050).map(connect).collect();
    site.get("Ada", "/api/v1/leaderboard").is(200);
    assert_eq!(idle[0].read(&mut [0]).unwrap_or(0), 0, "the oldest has given way");
    upload.write_all(&zip).unwrap();
    assert!(std::io::read_to_string(upload).unwrap().starts_with("HTTP/1.1 202"));
}
