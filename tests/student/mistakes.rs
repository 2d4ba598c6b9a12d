//! One Python bot for each mistake that `check` can name.

use crate::sample_bots::{CHOICE, Edits, LAST_BRANCH, PYTHON, check_class, edited, first_problem};
use crate::support::{Workspace, installed};

const PRINT: &str = "print(json.dumps(reply), flush=True)";
const LOOP: &str = "for line in sys.stdin:";
const READY: &str = r#"send({"type": "ready"})"#;
const MOVE: &str = r#"send({"type": "move", "turn_id": m["turn_id"], "pit": pit})"#;
const TURN_ID: &str = r#""turn_id": m["turn_id"]"#;

/// Each case is the mistake's name, the check's status, and how the bot differs from a sound one.
#[track_caller]
fn assert_named(flags: &str, cases: &[(&str, &str, Edits<'_>)]) {
    if !installed(&["python3"]) {
        return;
    }
    let workspace = Workspace::new();
    for (number, (_, _, edits)) in cases.iter().enumerate() {
        workspace.write(&format!("class/bot{number}/bot.py"), edited(PYTHON, edits));
    }
    let reports = check_class(&workspace, flags);
    let misnamed = cases.iter().enumerate().filter_map(|(number, (mistake, status, edits))| {
        let found = first_problem(&reports, &format!("bot{number}"));
        let right = found["mistake"] == *mistake && found["status"] == *status;
        (!right).then(|| format!("expected {mistake} ({status}) for {edits:?}, not {found:#}"))
    });
    let misnamed: Vec<String> = misnamed.collect();
    assert!(misnamed.is_empty(), "{}", misnamed.join("\n"));
}

#[test]
fn replies_that_never_arrive() {
    let unflushed_ready = r#"print('{"type":"ready"}')"#;
    let unflushed_move =
        r#"print(json.dumps({"type": "move", "turn_id": m["turn_id"], "pit": pit}))"#;
    let one_behind = "line = sys.stdin.readline()\nfor following in sys.stdin:\n    line, following = following, line";
    assert_named(
        "",
        &[
            ("no-flush", "wrong", &[(", flush=True", "")]),
            ("no-flush", "wrong", &[(READY, unflushed_ready)]),
            ("no-flush", "wrong", &[(MOVE, unflushed_move)]),
            ("no-flush", "wrong", &[(", flush=True", ""), ("count += 1", "time.sleep(0.3)")]),
            ("reads-to-end", "wrong", &[(LOOP, "for line in sys.stdin.readlines():")]),
            ("reads-to-end", "wrong", &[(LOOP, "for line in [sys.stdin.read()]:")]),
            ("reads-ahead", "wrong", &[(LOOP, one_behind), ("loads(line)", "loads(following)")]),
            ("no-newline", "wrong", &[("flush=True", "end='', flush=True")]),
            ("no-newline", "wrong", &[(PRINT, "sys.stdout.write(json.dumps(reply))")]),
            ("never-ready", "wrong", &[(READY, "pass")]),
            (
                "never-ready",
                "wrong",
                &[(r#"if m["type"] == "start""#, "if False"), (r#"m["type"] == "turn""#, "True")],
            ),
            ("replies-on-stderr", "wrong", &[("flush=True", "file=sys.stderr")]),
            ("answers-once", "wrong", &[(MOVE, &format!("{MOVE}; break"))]),
            ("answers-once", "wrong", &[(MOVE, &format!("{MOVE}; sys.stdin.read()"))]),
            ("skips-turn", "wrong", &[(MOVE, "pass")]),
            ("never-ready", "wrong", &[(PRINT, "pass")]),
            (
                "takes-all-for-turns",
                "wrong",
                &[
                    ("count = 0", &format!("count = 0; {READY}")),
                    ("loads(line)", "loads(line); len(m.get('legal'))"),
                ],
            ),
            (
                "skips-turn",
                "wrong",
                &[(MOVE, &format!("{MOVE}; count == 2 and sys.stdin.readline()"))],
            ),
        ],
    );
}

#[test]
fn replies_that_are_not_the_protocols() {
    assert_named(
        "",
        &[
            ("single-quotes", "wrong", &[("json.dumps(reply)", "reply")]),
            ("several-lines", "wrong", &[("dumps(reply)", "dumps(reply, indent=2)")]),
            (
                "capital-boolean",
                "wrong",
                &[(READY, r#"print('{"type":"ready","reuse":%s}' % False, flush=True)"#)],
            ),
            ("bare-reply", "wrong", &[(MOVE, "print(pit, flush=True)")]),
            ("wrong-type", "wrong", &[(r#""type": "move", "#, "")]),
            ("number-as-string", "wrong", &[(r#""pit": pit"#, r#""pit": str(pit)"#)]),
            ("missing-turn-id", "wrong", &[(&format!("{TURN_ID}, "), "")]),
            ("wrong-turn-id", "wrong", &[(TURN_ID, r#""turn_id": 1"#)]),
            ("wrong-turn-id", "wrong", &[(TURN_ID, r#""turn_id": count"#)]),
            ("missing-pit", "wrong", &[(r#""pit": pit"#, r#""move": pit"#)]),
            ("no-move-chosen", "wrong", &[(CHOICE, "pit = None")]),
        ],
    );
}

#[test]
fn illegal_moves() {
    let pick = |expression: &str| format!("pit = {expression}");
    let fullest = r#"m["my_pits"].index(max(m["my_pits"]))"#;
    let theirs = r#"next(i + 1 for i, n in enumerate(m["their_pits"]) if n)"#;
    let by_seat = format!(r#"m["legal"][0] if m["side"] == "south" else {theirs}"#);
    assert_named(
        "",
        &[
            ("counts-from-zero", "wrong", &[(CHOICE, &pick(fullest))]),
            ("counts-from-zero", "wrong", &[(CHOICE, &pick(r#"m["legal"][-1] - 1"#))]),
            ("one-too-high", "wrong", &[(CHOICE, &pick(r#"m["legal"][0] + 1"#))]),
            ("opponents-row", "wrong", &[(CHOICE, &pick(theirs))]),
            ("beyond-own-row", "wrong", &[(CHOICE, &pick(r#"m["legal"][0] + 7"#))]),
            ("reversed-row", "wrong", &[(CHOICE, &pick(r#"7 - m["legal"][0]"#))]),
            ("stones-for-pit", "wrong", &[(CHOICE, &pick(r#"max(m["my_pits"])"#))]),
            ("empty-pit", "wrong", &[(CHOICE, &pick("3"))]),
            ("unoffered-swap", "wrong", &[(r#""type": "move""#, r#""type": "swap""#)]),
            ("assumes-south", "wrong", &[(CHOICE, &pick(&by_seat))]),
            (
                "assumes-south",
                "wrong",
                &[(r#"== "turn""#, r#"== "turn" and m["side"] == "south""#)],
            ),
        ],
    );
}

#[test]
fn a_bot_that_keeps_its_own_board() {
    const SOW: &str = "board = [4] * 6 + [0] + [4] * 6 + [0]
def sow(base, pit):
    at = base + pit - 1
    stones, board[at] = board[at], 0
    while stones:
        at = (at + 1) % 14
        if at != 13 - base:
            board[at] += 1
            stones -= 1
count = 0";
    let follow = r#"[sow(7, p) for p in m["their_moves"]]"#;
    let play = "pit = next(i + 1 for i in range(6) if board[i]); sow(0, pit)";
    let always = format!("{follow}; {play}");
    let never_first = format!("count > 1 and {always}");
    assert_named(
        "--capture never",
        &[
            ("assumes-start", "wrong", &[("count = 0", SOW), (CHOICE, &always)]),
            ("ignores-board", "wrong", &[("count = 0", SOW), (CHOICE, &never_first)]),
        ],
    );
}

#[test]
fn a_bug_that_first_shows_as_north_is_not_put_down_to_the_seat() {
    // Its search moves stones about on the board that it was sent. Only a North meets that in time.
    let changes_its_board = r#"row = m["my_pits"]
        if count == 1: opened_second = m["turn_id"] > 1 or 0 in row
        if opened_second: row.append(row.pop(0)); row.append(row.pop(0))
        pit = next(i + 1 for i, n in enumerate(row) if n)"#;
    assert_named("", &[("empty-pit", "wrong", &[(CHOICE, changes_its_board)])]);
}

#[test]
fn printing_in_a_search_is_not_called_an_endless_loop() {
    let search = |stream| {
        format!("for node in range(10**9): node % 40 or print('at', node, file=sys.{stream})")
    };
    assert_named(
        "--move-time 1s --openings start",
        &[
            ("prints-too-much", "slow", &[("count += 1", &search("stdout"))]),
            ("prints-too-much", "slow", &[("count += 1", &search("stderr"))]),
        ],
    );
}

#[test]
fn slowness_and_bad_manners() {
    let chatter = "print(m, flush=True); print(7, flush=True); time.sleep(1.2)";
    assert_named(
        "--move-time 400ms",
        &[
            ("too-slow", "slow", &[("count += 1", "time.sleep(0.5)")]),
            ("too-slow", "slow", &[("count += 1", chatter)]),
            ("never-finishes", "slow", &[("count += 1", "time.sleep(600)")]),
            ("slow-start", "slow", &[("count = 0", "count = 0; time.sleep(4)")]),
            ("slow-start", "slow", &[("count = 0", "count = 0; time.sleep(8)")]),
            ("crashes-on-end", "warning", &[("break", r#"print(m["legal"])"#)]),
            ("never-exits", "warning", &[("break", "time.sleep(60)")]),
            (
                "trips-on-unknown",
                "warning",
                &[(
                    LAST_BRANCH,
                    &format!("{LAST_BRANCH}    else:\n        raise ValueError(line)\n"),
                )],
            ),
        ],
    );
}
