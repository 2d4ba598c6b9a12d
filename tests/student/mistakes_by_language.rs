//! The commonest mistakes in the other languages, each with its fix in that language.

use crate::sample_bots::{Edits, check_class, edited, first_problem};
use crate::support::{Workspace, installed};

const JAVA: &str = r#"import java.io.*;
import java.util.*;
public class Bot {
    static String after(String line, String key) {
        return line.substring(line.indexOf(key) + key.length()).split("[^0-9]")[0];
    }
    public static void main(String[] args) throws IOException {
        Scanner in = new Scanner(System.in);
        PrintWriter out = new PrintWriter(System.out, true);
        while (in.hasNextLine()) {
            String line = in.nextLine();
            if (line.contains("\"start\"")) out.println("{\"type\":\"ready\"}");
            if (line.contains("\"turn\"")) {
                int pit = Integer.parseInt(after(line, "\"legal\":["));
                out.println("{\"type\":\"move\",\"turn_id\":" + after(line, "\"turn_id\":") + ",\"pit\":" + pit + "}");
            }
        }
    }
}
"#;

const JAVASCRIPT: &str = r#"const send = (reply) => console.log(JSON.stringify(reply));
function handle(line) {
  const m = JSON.parse(line);
  if (m.type === "start") send({ type: "ready" });
  if (m.type === "turn") send({ type: "move", turn_id: m.turn_id, pit: m.legal[0] });
}
require("readline").createInterface({ input: process.stdin }).on("line", handle);
"#;

const C: &str = r#"#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(void) {
    char line[1024];
    while (fgets(line, sizeof line, stdin)) {
        if (strstr(line, "\"start\"")) printf("{\"type\":\"ready\"}\n");
        if (strstr(line, "\"turn\"")) {
            int pit = atoi(strstr(line, "\"legal\":[") + 9);
            printf("{\"type\":\"move\",\"turn_id\":%d,\"pit\":%d}\n", atoi(strstr(line, "_id\":") + 5), pit);
        }
        fflush(stdout);
    }
    return 0;
}
"#;

const GO: &str = r#"package main
import ("bufio"; "fmt"; "os"; "strings")
func after(line, key string) (number int) {
	fmt.Sscanf(line[strings.Index(line, key)+len(key):], "%d", &number)
	return
}
func main() {
	in, out := bufio.NewScanner(os.Stdin), bufio.NewWriter(os.Stdout)
	defer out.Flush()
	for in.Scan() {
		if line := in.Text(); strings.Contains(line, `"start"`) {
			fmt.Fprintln(out, `{"type":"ready"}`)
		} else if strings.Contains(line, `"turn"`) {
			fmt.Fprintf(out, "{\"type\":\"move\",\"turn_id\":%d,\"pit\":%d}\n", after(line, `_id":`), after(line, `"legal":[`))
		}
	}
}
"#;

const RUST: &str = r##"fn after<'a>(line: &'a str, key: &str) -> &'a str {
    line.split(key).nth(1).unwrap().split([',', ']']).next().unwrap()
}
fn main() {
    for line in std::io::read_to_string(std::io::stdin()).unwrap().lines() {
        if line.contains("\"start\"") {
            println!(r#"{{"type":"ready"}}"#);
        } else if line.contains("\"turn\"") {
            let (id, pit) = (after(line, "_id\":"), after(line, "\"legal\":["));
            println!(r#"{{"type":"move","turn_id":{id},"pit":{pit}}}"#);
        }
    }
}
"##;

/// Each case is the mistake's name, some of the code in its fix, and how the bot is broken.
#[track_caller]
fn assert_named(
    programs: &[&str],
    (file, source): (&str, &str),
    cases: &[(&str, &str, Edits<'_>)],
) {
    if !installed(programs) {
        return;
    }
    let workspace = Workspace::new();
    for (number, (_, _, edits)) in cases.iter().enumerate() {
        workspace.write(&format!("class/bot{number}/{file}"), edited(source, edits));
    }
    let reports = check_class(&workspace, "");
    for (number, (mistake, code, _)) in cases.iter().enumerate() {
        let found = first_problem(&reports, &format!("bot{number}"));
        assert_eq!(found["mistake"], *mistake, "{found:#}");
        assert!(found["fix"].to_string().contains(code), "expected {code}: {found:#}");
    }
}

#[test]
fn java() {
    let all_input = "new Scanner(new String(System.in.readAllBytes()))";
    assert_named(
        &["javac"],
        ("Bot.java", JAVA),
        &[
            ("no-flush", "System.out.flush()", &[("System.out, true", "System.out")]),
            ("reads-to-end", "in.nextLine()", &[("new Scanner(System.in)", all_input)]),
            ("no-newline", "System.out.println", &[("out.println", "System.out.print")]),
        ],
    );
}

#[test]
fn javascript() {
    let by_line =
        r#"require("readline").createInterface({ input: process.stdin }).on("line", handle);"#;
    let all_input = r#"require("fs").readFileSync(0, "utf8").trim().split("\n").forEach(handle);"#;
    assert_named(
        &["node"],
        ("bot.js", JAVASCRIPT),
        &[
            ("reads-to-end", "readline", &[(by_line, all_input)]),
            ("single-quotes", "JSON.stringify", &[("JSON.stringify(reply)", "reply")]),
            ("no-newline", "console.log", &[("console.log", "process.stdout.write")]),
        ],
    );
}

#[test]
fn c() {
    assert_named(
        &["cc"],
        ("bot.c", C),
        &[
            ("no-flush", "fflush(stdout)", &[("fflush(stdout);", "")]),
            (
                "reads-to-end",
                "while (fgets",
                &[(
                    "while (fgets(line, sizeof line, stdin))",
                    "line[1023] = 0; if (fread(line, 1, 1023, stdin))",
                )],
            ),
            ("counts-from-zero", "In C: int pit = index + 1", &[("+ 9);", "+ 9) - 1;")]),
            (
                "answers-once",
                "while (fgets",
                &[("while (fgets", "for (int n = 0; n < 2 && fgets"), ("stdin))", "stdin); n++)")],
            ),
            (
                "reads-ahead",
                "while (fgets",
                &[("fgets(line, sizeof line, stdin)", r#"scanf("%1000[^\n]\n", line) == 1"#)],
            ),
        ],
    );
}

#[test]
fn cpp() {
    assert_named(
        &["c++"],
        ("bot.cpp", C),
        &[("no-flush", "std::endl", &[("fflush(stdout);", "")])],
    );
}

#[test]
#[ignore = "Go first compiles its standard library, which takes 15 s"]
fn go() {
    assert_named(&["go"], ("main.go", GO), &[("no-flush", "writer.Flush()", &[])]);
}

#[test]
fn rust() {
    assert_named(&["rustc"], ("main.rs", RUST), &[("reads-to-end", "stdin().lines()", &[])]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_sanitizers_finding_is_quoted_and_its_legend_is_not() {
    if !installed(&["cc"]) {
        return;
    }
    let workspace = Workspace::new();
    let overflow = "((volatile int *)malloc(8))[2] = 1; int pit =";
    workspace.write("bot/bot.c", edited(C, &[("int pit =", overflow)]));
    workspace.write("bot/bot.toml", "build = 'cc -g -fsanitize=address -o bot bot.c'");
    workspace.kalah("match bot house:first --games 1 --move-time 20s --out run").succeeds();
    let detail = workspace.games("run")[0]["faults"][0]["detail"].to_string();
    assert!(detail.contains("heap-buffer-overflow") && detail.contains("bot.c:9"), "{detail}");
    assert!(!detail.contains("redzone"), "{detail}");
}
