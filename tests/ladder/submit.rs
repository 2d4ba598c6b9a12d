//! `kalah submit`, straight to a ladder and through a real Caddy.

use std::io::Write;
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use crate::site::{Site, bot, slowly};
use crate::support::{Finished, Workspace, installed, project};

fn submit(workspace: &Workspace, line: &str, typed: &str, variables: &[(&str, &str)]) -> Finished {
    let mut command = workspace.command(format!("submit {line}").split(' '));
    command.env("XDG_CONFIG_HOME", workspace.path("config")).env_remove("KALAH_TOKEN");
    command.envs(variables.iter().copied()).stdin(Stdio::piped());
    let mut process = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let _ = process.stdin.take().unwrap().write_all(typed.as_bytes());
    process.wait_with_output().unwrap().into()
}

#[test]
fn it_asks_once_checks_uploads_and_waits_for_the_verdict() {
    let workspace = Workspace::new();
    let Some(site) = Site::first(&workspace, "") else { return };
    workspace.write("good/bot.sh", bot(""));
    workspace.write("bad/bot.sh", bot("echo oh dear >&2; exit 1"));
    let to = format!("good --to {}/", site.url());
    submit(&workspace, &to, "", &[]).exits(2).says("KALAH_TOKEN");
    submit(&workspace, &to, "k123\n", &[]).exits(2).says("does not know that token");
    let link = format!("{}/sign-in#{}\n", site.url(), site.token("Ada"));
    submit(&workspace, "good", &link, &[])
        .succeeds()
        .says("4 pits a side")
        .says("Version 1 passed, and is");

    submit(&workspace, "bad", "", &[]).exits(1).says("oh dear").says("Nothing was uploaded");
    submit(&workspace, "bad --no-check", "", &[]).exits(1).says("oh dear").says("Version 2 failed");
    submit(&workspace, "house:perfect", "", &[]).exits(2).says("cannot be uploaded");
    let verdict =
        submit(&workspace, "good/bot.sh --json", "", &[("KALAH_TOKEN", &site.token("Bob"))]).json();
    assert_eq!(site.submission("Bob", verdict["id"].as_u64().unwrap())["status"], "passed");

    // A kept token goes to its own ladder alone.
    let other = format!("good --to http://localhost:{}", site.port);
    submit(&workspace, &other, "", &[]).exits(2).says("KALAH_TOKEN");
    let frozen = std::fs::read_to_string(project("tests/frozen/v2/ladders.toml")).unwrap();
    let frozen = frozen.replace("https://ladder.example.edu", &site.url());
    workspace.write("config/kalah/ladders.toml", frozen.replace("k0123", &site.token("Dara")));
    submit(&workspace, "good --no-check", "", &[]).succeeds().says("Version 1 passed");
    drop(site);
    submit(&workspace, "good", "", &[]).exits(3).says("cannot reach the ladder");
}

struct Caddy(Child);

impl Drop for Caddy {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn it_works_behind_caddy_with_tls() {
    let workspace = Workspace::new();
    if !installed(&["caddy", "curl"]) {
        return;
    }
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let url = format!("https://localhost:{port}");
    let Some(site) = Site::first(&workspace, &format!("--url {url}")) else { return };
    let options = "{\nadmin off\nskip_install_trust\nauto_https disable_redirects\n}";
    let proxy = format!(
        "{url} {{\nbind 127.0.0.1\ntls internal\nreverse_proxy 127.0.0.1:{}\n}}",
        site.port
    );
    let mut caddy = Command::new("caddy");
    caddy
        .args(["run", "--config"])
        .arg(workspace.write("Caddyfile", format!("{options}\n{proxy}\n")));
    caddy
        .env("XDG_DATA_HOME", workspace.path("data"))
        .env("XDG_CONFIG_HOME", workspace.path("data"));
    let _caddy = Caddy(caddy.stderr(Stdio::null()).spawn().unwrap());
    let root = workspace.path("data/caddy/pki/authorities/local/root.crt");
    let curl = |args: &[&str]| {
        let mut curl = Command::new("curl");
        curl.args(["--silent", "--include", "--noproxy", "*", "--cacert"]).arg(&root).args(args);
        Finished::from(curl.output().unwrap())
    };
    slowly("Caddy has a certificate", || {
        TcpStream::connect(("127.0.0.1", port)).is_ok() && curl(&[&url]).status == Some(0)
    });

    let link = workspace.csv("ladder/invitations.csv")[0]["link"].clone();
    let (address, token) = link.split_once('#').unwrap();
    assert_eq!(address, format!("{url}/sign-in"));
    curl(&[address, "-H", &format!("Origin: {url}"), "-d", &format!("token={token}")])
        .says("Lax; Secure");
    workspace.write("good/bot.sh", bot(""));
    submit(&workspace, "good --no-check", &link, &[]).exits(3).says("certificate");
    let trusting = [("SSL_CERT_FILE", root.to_str().unwrap())];
    submit(&workspace, "good --no-check", &link, &trusting).succeeds().says("Version 1 passed");
}
