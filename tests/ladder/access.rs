//! Who gets what, on every route.

use crate::site::{Site, has_sandbox, zipped_bot};
use crate::support::{Workspace, project};

const FORM: &str = "Content-Type: application/x-www-form-urlencoded";

#[test]
fn every_route_keeps_out_visitors_classmates_and_ended_tokens() {
    let workspace = Workspace::new();
    let Some(site) = Site::first(&workspace, "") else { return };
    let id = site.enter("Ada", "");
    let team = site.link("Ada", &format!("/versions/{id}"), "/teams/");
    site.ask("Ada", "POST /challenges", b"opponent=1").is(303);
    let games = site.link("Ada", &format!("/versions/{id}"), &format!("/versions/{id}/games/"));
    let challenge = site.link("Ada", &team, &format!("/versions/{id}/challenges/"));

    let ended = [format!("Authorization: Bearer {}", site.token("Chen")), site.sign_in("Chen")];
    let partner = site.sign_in("Dara");
    assert!(site.ask("Teacher", "POST /teacher/links/3", b"").is(200).body.contains("Chen Wu"));
    site.send("GET /", &[&partner], b"").is(200);
    site.get("Chen", "/").is(200);

    // What its owner, a classmate and the teacher get.
    let routes = [
        ("GET /".into(), [200, 200, 200]),
        ("GET /rules".into(), [200, 200, 200]),
        ("GET /kalah.toml".into(), [200, 200, 200]),
        (format!("GET {team}"), [200, 404, 200]),
        (format!("GET /versions/{id}"), [200, 404, 200]),
        ("GET /versions/1".into(), [404, 404, 200]),
        (format!("GET {games}"), [200, 404, 200]),
        (format!("GET {challenge}"), [200, 404, 200]),
        (format!("POST /versions/{id}/choose"), [303, 404, 303]),
        ("POST /challenges".into(), [404, 409, 403]),
        ("POST /uploads".into(), [400, 400, 400]),
        ("POST /sign-out".into(), [303, 303, 303]),
        ("GET /teacher".into(), [403, 403, 200]),
        ("POST /teacher/roster".into(), [403, 403, 200]),
        ("POST /teacher/links/4".into(), [403, 403, 200]),
        ("POST /api/v1/submissions".into(), [400, 400, 403]),
        (format!("GET /api/v1/submissions/{id}"), [200, 404, 200]),
        ("GET /api/v1/leaderboard".into(), [200, 200, 200]),
        ("GET /api/v1/course".into(), [200, 200, 200]),
    ];
    let router = std::fs::read_to_string(project("src/ladder/server/mod.rs")).unwrap();
    // `/sign-in` is open to all, and `/versions/ID` is listed twice.
    assert_eq!(
        router.matches(".route(").count(),
        routes.len(),
        "a route is missing from this test"
    );
    let origin = format!("Origin: {}", site.url());
    for (request, statuses) in &routes {
        for credentials in ["Accept: */*", &ended[0], &ended[1]] {
            let reply = site.send(request, &[credentials, &origin, FORM], b"");
            assert_eq!(reply.status, 401, "{request} with {credentials}");
            assert_eq!(reply.body.starts_with("{\"error\":\""), request.contains("/api/"));
        }
        let got = ["Ada", "Bob", "Teacher"].map(|who| site.ask(who, request, b"").status);
        assert_eq!(&got, statuses, "{request}");
    }
    // The staff bot's own page does not open the challenge that it was given.
    site.get("Teacher", "/versions/1/challenges/1").is(404);
}

#[test]
fn a_cookie_changes_nothing_for_another_site() {
    let workspace = Workspace::new();
    let Some(site) = Site::first(&workspace, "") else { return };
    let (token, own) = (format!("token={}", site.token("Ada")), format!("Origin: {}", site.url()));
    let cookie = site.send("POST /sign-in", &[&own, FORM], token.as_bytes()).is(303);
    assert!(cookie.header("set-cookie").ends_with("HttpOnly; SameSite=Lax"));

    let cookie = site.sign_in("Ada");
    for origin in ["Origin: http://127.0.0.1:1", "Origin: null", "Accept: */*"] {
        site.send("POST /sign-in", &[origin, FORM], token.as_bytes()).is(403);
        site.send("POST /api/v1/submissions", &[&cookie, origin], &zipped_bot("")).is(403);
        site.send("POST /sign-out", &[&cookie, origin], b"").is(403);
    }
    let page = site.send("GET /", &[&cookie], b"").is(200);
    assert!(page.header("content-security-policy").ends_with("frame-ancestors 'none'"));
    site.send("POST /sign-out", &[&cookie, &own], b"").is(303);
    site.send("GET /", &[&cookie], b"").is(401);
}

#[test]
fn tokens_are_in_the_clear_only_in_their_two_files() {
    use std::os::unix::fs::PermissionsExt;
    let workspace = Workspace::new();
    let Some(site) = Site::first(&workspace, "") else { return };
    let secrets = [site.token("Ada"), site.token("Teacher"), site.sign_in("Ada")[23..].to_owned()];
    site.enter("Ada", "");
    let invitations = workspace.read("ladder/invitations.csv");
    assert!(invitations.trim_start_matches('\u{feff}').starts_with("student,id,token,link"));
    drop(site);

    let mut holders = Vec::new();
    for file in walkdir::WalkDir::new(workspace.path("")).sort_by_file_name().into_iter().flatten()
    {
        let bytes = std::fs::read(file.path()).unwrap_or_default();
        if secrets.iter().any(|it| memchr::memmem::find(&bytes, it.as_bytes()).is_some()) {
            assert_eq!(file.path().metadata().unwrap().permissions().mode() & 0o777, 0o600);
            holders.push(file.file_name().to_string_lossy().into_owned());
        }
    }
    assert_eq!(holders, ["invitations.csv", "teacher-link.txt"]);

    std::fs::remove_file(workspace.path("ladder/invitations.csv")).unwrap();
    let site = Site::start(&workspace, "");
    assert!(!workspace.path("ladder/invitations.csv").exists());
    site.send("GET /", &[&format!("Authorization: Bearer {}", secrets[0])], b"").is(200);
    assert_eq!(site.token("Teacher"), secrets[1]);
}

#[test]
fn it_refuses_to_start_without_the_whole_sandbox_or_with_the_wrong_files() {
    let workspace = Workspace::new();
    workspace.write("roster.csv", crate::site::ROSTER);
    let line = "ladder ladder --roster roster.csv --port 0";
    workspace.kalah(&format!("{line} --sandbox off")).exits(2).says("needs the whole sandbox");
    let mut weak = workspace.command(line.split(' '));
    let weak: crate::support::Finished =
        weak.env("KALAH_SANDBOX_WITHOUT", "namespaces").output().unwrap().into();
    weak.exits(2).says("needs the whole sandbox").says("docs/sandbox.md");
    assert!(!workspace.path("ladder").exists());
    if !has_sandbox(&workspace) {
        return;
    }
    workspace.write("marks.csv", "week,topic\n1,search\n");
    workspace.kalah("ladder ladder --roster marks.csv").exits(2).says("marks.csv");
    workspace.kalah("match house:first house:first --games 2 --out run").succeeds();
    workspace
        .kalah("ladder run --roster roster.csv")
        .exits(2)
        .says("something other than a ladder");

    let site = Site::start(&workspace, "");
    workspace.kalah(&crate::site::command_line("")).exits(2).says("is running");
    drop(site);
    workspace
        .kalah(&crate::site::command_line("--pits 5"))
        .exits(2)
        .says("--pits was 4, and is now 5");
    workspace.write("roster.csv", "student,id\nEve Other,1001\nFinn Other,7\n");
    workspace
        .kalah(&crate::site::command_line(""))
        .exits(2)
        .says("has none of this ladder's 4 students");
    workspace.kalah("tournament --out ladder").exits(2).says("ladder");
}
