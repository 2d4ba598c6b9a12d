//! The figures of `docs/measurements.md`: `cargo bench --bench ladder`. It needs Linux and Python.

#![cfg_attr(not(target_os = "linux"), allow(unused))]

#[cfg(target_os = "linux")]
#[path = "../tests/ladder/site.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod site;
#[path = "../tests/support/mod.rs"]
mod support;

#[cfg(not(target_os = "linux"))]
fn main() {}

#[cfg(target_os = "linux")]
fn main() {
    measure::all();
}

#[cfg(target_os = "linux")]
mod measure {
    use std::io::Write;
    use std::thread::{scope, sleep};
    use std::time::{Duration, Instant};

    use crate::site::{Site, send, zip};
    use crate::support::Workspace;

    const STUDENTS: u32 = 300;
    const WATCHERS: u32 = 200;
    const RUSH: Duration = Duration::from_secs(60);
    const VERSIONS: u64 = 10_000;
    const GAMES: u64 = 1_000_000;
    /// What a teacher gets who changes nothing.
    const USUAL: &str = "--pits 6 --stones 4 --move-time 1s --start-time 10s";

    pub fn all() {
        let workspace = Workspace::new();
        let rows = (0..=STUDENTS).map(|id| format!("Student {id} of the class,{}\n", 1000 + id));
        workspace.write("roster.csv", format!("student,id\n{}", rows.collect::<String>()));
        workspace.kalah("new python kit").succeeds();
        let site = Site::start(&workspace, USUAL);
        wait_until_shown(&site, "being rated</dt><dd>0<");

        let began = Instant::now();
        let verdict = site.judged(&format!("Student {STUDENTS} "), &upload(&workspace, STUDENTS));
        println!("an idle ladder's verdict ({}): {:.1?}", verdict["status"], began.elapsed());
        rush(&site);
        drop(site);
        start_with_a_long_log(&workspace);
    }

    /// The Python kit, thinking for a tenth of a second at its first move of each game.
    fn upload(workspace: &Workspace, student: u32) -> Vec<u8> {
        let bot = format!(
            "# {student}\nimport time\nimport kalah\nthought = False\n\
             def choose(board):\n global thought\n end = time.process_time() + 0.1\n \
             while not thought and time.process_time() < end: pass\n thought = True\n \
             return board.legal_moves()[-1]\nkalah.run(choose)\n"
        );
        zip(&[("bot.py", bot.as_bytes()), ("kalah.py", workspace.read("kit/kalah.py").as_bytes())])
    }

    fn wait_until_shown(site: &Site, text: &str) {
        while !site.page("Teacher", "/teacher").contains(text) {
            sleep(Duration::from_secs(1));
        }
    }

    fn peak_memory(site: &Site) -> String {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", site.process.id())).unwrap();
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap().trim().to_owned()
    }

    /// Each watcher loads a whole page every second, which is three times as often as a browser.
    fn rush(site: &Site) {
        let tokens = site.workspace.csv("ladder/invitations.csv");
        let bearer =
            |student: u32| format!("Authorization: Bearer {}", tokens[student as usize]["token"]);
        let (began, port) = (Instant::now(), site.port);
        let timed = |request: &str, student: u32, body: &[u8]| {
            let asked = Instant::now();
            let reply = send(port, request, &[&bearer(student)], body);
            (asked.elapsed(), reply.is_some_and(|it| it.status < 300))
        };
        let (mut pages, mut uploads) = (Vec::new(), Vec::new());
        scope(|threads| {
            let uploaders = Vec::from_iter((0..STUDENTS).map(|student| {
                let zip = upload(site.workspace, student);
                threads.spawn(move || {
                    sleep(RUSH * student / STUDENTS);
                    timed("POST /api/v1/submissions", student, &zip)
                })
            }));
            let watchers = Vec::from_iter((0..WATCHERS).map(|student| {
                threads.spawn(move || {
                    let own = format!("GET /teams/{}", student + 5);
                    let mut times = Vec::new();
                    sleep(Duration::from_secs(1) * student / WATCHERS);
                    while began.elapsed() < 2 * RUSH {
                        times.push(timed(
                            if times.len() % 2 == 0 { "GET /" } else { &own },
                            student,
                            b"",
                        ));
                        sleep(Duration::from_secs(1));
                    }
                    times
                })
            }));
            uploads.extend(uploaders.into_iter().map(|it| it.join().unwrap()));
            pages.extend(watchers.into_iter().flat_map(|it| it.join().unwrap()));
        });
        for (kind, mut times) in [("uploads", uploads), ("pages", pages)] {
            times.sort();
            let (count, failed) = (times.len(), times.iter().filter(|it| !it.1).count());
            let [median, slow] = [count / 2, count * 99 / 100].map(|at| times[at].0);
            println!(
                "{count} {kind}: {failed} failed, median {median:.0?}, 99th percentile {slow:.0?}"
            );
        }
        wait_until_shown(site, "Uploads to check</dt><dd>0<");
        let passed =
            site.page("Teacher", "/teacher").contains(&format!("<dd>{}<small>", STUDENTS + 1));
        println!("the last verdict came after {:.0?}; all passed: {passed}", began.elapsed());
        sleep(RUSH);
        let games = site.workspace.read("ladder/games.jsonl");
        let late = games.lines().filter(|line| line.contains("\"timeout\"")).count();
        println!(
            "{} games, {late} timeouts; peak memory {}",
            games.lines().count(),
            peak_memory(site)
        );
    }

    /// Lengthens the log with copies of its games, between made-up versions that are near in number.
    fn start_with_a_long_log(workspace: &Workspace) {
        drop(Site::start(workspace, USUAL));
        let database = rusqlite::Connection::open(workspace.path("ladder/ladder.db")).unwrap();
        database.execute_batch(&format!(
            "WITH RECURSIVE counter (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM counter WHERE n < {VERSIONS})
             INSERT INTO versions (team, number, name, uploaded, status)
             SELECT 5 + n % {STUDENTS}, 10 + n, 'old-' || n, 0, 'failed' FROM counter"
        )).unwrap();
        let mut games = workspace.records("ladder");
        let log = std::fs::File::options().append(true).open(workspace.path("ladder/games.jsonl"));
        let mut log = std::io::BufWriter::new(log.unwrap());
        for pair in 0..GAMES / 2 {
            let first = pair % (VERSIONS - 300);
            let names = [first, first + 1 + pair * 7 % 293].map(|it| format!("old-{it}"));
            let at = 2 * (pair as usize % (games.len() / 2));
            for (seat, game) in games[at..at + 2].iter_mut().enumerate() {
                (game.south, game.north) = (names[seat].clone(), names[1 - seat].clone());
                log.write_all(&game.to_line()).unwrap();
            }
        }
        drop((log, database));
        for start in ["that must index them all", "after that"] {
            let began = Instant::now();
            let site = Site::start(workspace, USUAL);
            site.page("Teacher", "/");
            println!(
                "{GAMES} games, the start {start}: {:.1?}, {}",
                began.elapsed(),
                peak_memory(&site)
            );
        }
    }
}
