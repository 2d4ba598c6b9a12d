//! Grades that a teacher must be able to defend, from real games.

use mancala_referee::record::GameResult;
use mancala_referee::rules::Side;

use crate::runs::{Ending, PATIENT, win_for};
use crate::sample_bots::{Pick, crashing, python};
use crate::support::{Finished, Workspace, installed, project};

const SMALL: &str = "--pits 4 --stones 2";

fn grade(work: &Workspace, measure: &str, keys: &str) -> Finished {
    work.write("rubric.toml", format!("[[part]]\nmeasure = '{measure}'\npoints = 100\n{keys}"));
    work.kalah("grade run --rubric rubric.toml")
}

fn grades(work: &Workspace) -> Vec<String> {
    work.columns("run/grades.csv", &["bot", "grade"])
}

/// A round robin of house bots with these names, whose games end as they are told.
fn dictated(names: &str, ending: impl Fn(&str, &str) -> Ending) -> Workspace {
    let work = Workspace::new();
    let bots: String = names.split(' ').map(|name| format!(" {name}=house:first")).collect();
    work.kalah(&format!("tournament {bots} --games 2 {SMALL} {PATIENT} --out run")).succeeds();
    work.dictate("run", |game| ending(&game.south, &game.north));
    work
}

/// `xx` never starts. Otherwise the earlier name wins.
fn with_a_broken_bot(south: &str, north: &str) -> Ending {
    let loser = if south < north { Side::North } else { Side::South };
    if [south, north].contains(&"xx") { Ending::ForfeitBy(loser) } else { win_for(loser.other()) }
}

#[test]
fn a_broken_bot_gets_nothing_and_the_others_read_why_its_games_are_left_out() {
    let work = dictated("aa bb cc xx", with_a_broken_bot);
    for measure in ["points", "win-share", "rank"] {
        grade(&work, measure, "").succeeds();
        assert_eq!(grades(&work), ["aa|100", "bb|50", "cc|0", "xx|0"], "{measure}");
    }
    let page = work.read("run/feedback/cc.html");
    assert!(page.contains("2 games are left out, because the other bot does not work"));
    assert!(page.contains("It finished no game because of its own faults."));
    assert!(work.read("run/feedback/xx.html").contains("It overslept."));
    grade(&work, "points", "against = 'xx'").exits(2).says("rests on games against xx");
}

#[test]
fn a_working_bot_with_no_game_that_counts_gets_no_zero() {
    let work = dictated("aa xx", with_a_broken_bot);
    grade(&work, "fault-free", "").exits(2).says("cannot be graded for aa: no game counts");
    assert!(!work.path("run/grades.csv").exists());
    let settled = "[[override]]\nstudent = 'aa'\ngrade = 90\nreason = 'Shown in person'";
    grade(&work, "fault-free", settled).succeeds();
    assert_eq!(grades(&work), ["aa|90", "xx|0"]);
}

#[test]
fn a_broken_staff_bot_stops_the_parts_that_rest_on_it() {
    let work = Workspace::new();
    work.write("staff/bot.toml", "run = 'no-such-file'\nbuild = 'false'");
    let play = format!("tournament aa=house:first --games 2 {PATIENT} --out run --against staff");
    work.kalah(&play).succeeds();
    for keys in ["", "against = 'staff'"] {
        grade(&work, "win-share", keys).exits(2).says("against staff, which did not build");
    }
    work.kalah(&format!("{play} --against house:greedy")).succeeds();
    grade(&work, "win-share", "against = 'staff'").exits(2);
    assert!(!work.path("run/grades.csv").exists());
    grade(&work, "fault-free", "").succeeds().says("count for nobody");
}

#[test]
fn few_games_or_judged_moves_are_graded_with_a_warning() {
    let work = Workspace::new();
    let mut seen = std::collections::HashSet::new();
    for seed in 1..=6 {
        // From the start position these bots repeat their two games, however many are played.
        let openings = if seed % 3 == 0 { "start" } else { "balanced" };
        let flags = format!("--seed {seed} --games {} --openings {openings}", 2 * seed);
        let bots = "aa=house:first --against house:greedy --pits 4 --stones 3";
        work.kalah(&format!("tournament {bots} {flags} {PATIENT} --out run")).succeeds();
        work.kalah("review run").succeeds();
        for (measure, file, column, least, words) in [
            ("points", "standings", "distinct_games", 6, "very few different games"),
            ("move-quality", "review", "exact_moves", 30, "very few judged moves"),
        ] {
            let row = work.csv(&format!("run/{file}.csv")).into_iter().find(|it| it["bot"] == "aa");
            let is_thin = row.unwrap()[column].parse::<u32>().unwrap() < least;
            let warns = grade(&work, measure, "").succeeds().stderr.contains(words);
            assert_eq!(warns, is_thin, "{measure}, seed {seed}");
            seen.insert((measure, is_thin));
        }
        std::fs::remove_dir_all(work.path("run")).unwrap();
    }
    assert_eq!(seen.len(), 4, "each warning was both given and not given");
}

#[test]
fn move_quality_from_a_quick_trial_review_gets_a_warning() {
    let work = Workspace::new();
    let bots = "aa=house:first --against house:greedy --pits 5 --stones 3";
    work.kalah(&format!("tournament {bots} {PATIENT} --out run")).succeeds();
    work.kalah("review run --nodes 1").succeeds();
    grade(&work, "move-quality", "").succeeds().says("kalah review run --anew");

    // Its games do not pass for those of an exact review.
    let review = work.read("run/review.jsonl").replacen("\"nodes\":1,", "\"nodes\":null,", 1);
    work.write("run/review.jsonl", review);
    grade(&work, "move-quality", "").exits(2).says("needs a review of every game");

    work.kalah("review run --anew").succeeds();
    assert!(!grade(&work, "move-quality", "").succeeds().stderr.contains("--anew"));
}

#[test]
fn bots_that_choose_alike_from_one_seed_get_one_grade() {
    if !installed(&["python3"]) {
        return;
    }
    let work = Workspace::new();
    let twin = "import json, random, sys\nfor m in map(json.loads, sys.stdin):\n\
        \x20if m['type'] == 'start': random.seed(m['seed']); print('{\"type\":\"ready\"}', flush=True)\n\
        \x20if m['type'] == 'turn': print(json.dumps({'type': 'move', 'turn_id': m['turn_id'], 'pit': random.choice(m['legal'])}), flush=True)\n";
    let parts = ["points", "win-share", "rank", "move-quality", "fault-free"];
    work.write(
        "rubric.toml",
        parts.map(|it| format!("[[part]]\nmeasure = '{it}'\npoints = 100\n")).concat(),
    );
    let mut seen = std::collections::HashSet::new();
    for seed in 2..6 {
        for name in ["one", "another"] {
            work.write(&format!("class-{seed}/{name}-{seed}/bot.py"), format!("{twin}# {name}"));
        }
        let bots = format!("--bots class-{seed} zz=house:greedy --against house:random");
        work.kalah(&format!(
            "tournament {bots} --games 4 --seed {seed} {SMALL} {PATIENT} --out {seed}"
        ))
        .succeeds();
        work.kalah(&format!("review {seed}")).succeeds();
        work.kalah(&format!("grade {seed} --rubric rubric.toml")).succeeds();
        let grades = work.columns(&format!("{seed}/grades.csv"), &["grade"]);
        assert_eq!(grades[0], grades[1], "seed {seed}");
        seen.insert(grades[0].clone());
    }
    assert!(seen.len() > 1, "the seed has no say");
}

#[test]
fn a_regrade_of_the_first_releases_grades_names_the_corrected_measures() {
    let work = dictated("aa bb xx", with_a_broken_bot);
    grade(&work, "points", "").succeeds();
    // As the first release wrote it, with the games against xx.
    let old = |bot: &serde_json::Value, points: u32, scored: u32| {
        let measured = format!("scored {scored} of 4 points ({points}%)");
        serde_json::json!({
            "bot": bot["bot"], "student": "", "id": "", "grade": points, "days_late": 0, "late_penalty": 0,
            "adjustments": [], "problem": null, "bot_hash": bot["bot_hash"],
            "parts": [{"name": "points", "points": points, "out_of": 100, "measured": measured, "rule": "", "luck": null}],
        })
    };
    let now: serde_json::Value = serde_json::from_str(&work.read("run/grades.json")).unwrap();
    let rows = [
        old(&now["grades"][0], 100, 4),
        old(&now["grades"][1], 50, 2),
        old(&now["grades"][2], 0, 0),
    ];
    let first = serde_json::json!({"format_version": 1, "grades": rows, "replacements": {}});
    work.write("run/grades.json", first.to_string());
    grade(&work, "points", "")
        .succeeds()
        .says("1 grade moved")
        .says("bb: 50 to 0\n    this release of kalah corrects the measures");

    work.write("run/grades.json", first.to_string());
    work.write("rubric.toml", "[[part]]\nmeasure = 'points'\npoints = 80");
    work.kalah("grade run --rubric rubric.toml")
        .succeeds()
        .says("aa: 100 to 80\n    points: 100 to 80, as the rubric changed");
}

#[test]
fn a_released_grade_is_kept_with_a_warning_if_the_rubric_changed_and_never_above_its_maximum() {
    let work = Workspace::three_students("");
    let regrade = |keys: &str, flags: &str| {
        work.write("rubric.toml", format!("[[part]]\nmeasure = 'points'\n{keys}"));
        work.kalah(&format!("grade run --rubric rubric.toml {flags}")).succeeds()
    };
    let warning = "the rubric has changed";
    regrade("points = 1000", "");
    regrade("points = 100", "--keep-released").says(warning).says("aa had 1000, bb had 500");
    assert_eq!(grades(&work), ["aa|100", "bb|100", "cc|0"]);
    regrade("points = 100", "--keep-released run/earlier-grades/1.csv").says(warning);

    regrade("points = 100", "");
    let appeal =
        "points = 100 # the same\n[[override]]\nstudent = 'cc'\nadd = 1\nreason = 'Appeal'";
    assert!(!regrade(appeal, "--keep-released").stderr.contains(warning));
    regrade("tiers = [{at-least = 0.9, points = 100}]", "--keep-released").says(warning);
    assert_eq!(grades(&work), ["aa|100", "bb|50", "cc|1"]);
}

#[test]
fn tiers_under_which_a_fault_could_pay_are_pointed_out() {
    let work = Workspace::three_students("");
    work.write(
        "rubric.toml",
        "[[part]]\nmeasure = 'points'\ntiers = [{at-least = 0.9, points = 10}, {times = 20}]",
    );
    work.kalah("grade run --rubric rubric.toml").succeeds().says("line 1: a lower tier");
}

#[test]
fn every_point_on_a_page_can_be_worked_out() {
    let work = dictated("aa bb cc", |south, north| match (south, north) {
        ("aa", "bb") => Ending::Played(GameResult::Draw),
        ("bb", "aa") => Ending::ForfeitBy(Side::South),
        ("cc", "aa") => Ending::ForfeitBy(Side::North),
        _ => win_for(Side::South),
    });
    work.write(
        "roster.csv",
        "bot,student,id,days_late\naa,Ada Lovelace,1,3\nbb,Bo Li,2,9\ncc,Cy Young,3,1\n",
    );
    work.write(
        "rubric.toml",
        "[[part]]\nmeasure = 'win-share'\ndraw = 0.25\ntiers = [{at-least = 0.9, points = 30}, {at-least = 0.5, points = 2, times = 24}]\n\
         [[part]]\nmeasure = 'fault-free'\npoints = 30\n\
         [late]\npercent-per-day = 10\npoints-per-day = 1\nfree-days = 1\nzero-after-days = 5\n\
         [[override]]\nstudent = 3\ngrade = 95\nreason = 'Helped ada lovelace'",
    );
    work.kalah("grade run --rubric rubric.toml --roster roster.csv").succeeds();
    let says = |bot: &str, sentences: &[&str]| {
        let page = work.read(&format!("run/feedback/{bot}.html"));
        sentences.iter().for_each(|it| assert!(page.contains(it), "{it}"));
        page
    };
    says(
        "aa",
        &[
            "26.4 of 60",
            "Your bot won 2 and drew 1 of 4 games (56.25%). At least 50% gives 2 + 24 × 2.25/4 = 15.5 points.",
            "a draw for 0.25",
            "at least 90% gives 30; at least 50% gives 2 + 24 × your share; less than 50% gives 0.",
            "had a fault in 1 of 3 games, which leaves 2 without (66.67%). That gives 30 × 2/3 = 20 points.",
            "1 game is left out, because the other bot forfeited",
            "Each day late costs 10% of the points earned, and 1 point more. The first day is free.",
            "earned 35.5 points, and was handed in 3 days late. That costs (3 − 1 free) × (10% of 35.5 + 1) = 9.1 points.",
        ],
    );
    says("bb", &["more than 5 days late earns nothing", "That is too late"]);
    let page = says("cc", &["within the free days", "to 95. Their reason: Helped a classmate"]);
    assert!(!page.contains("95 of 60"));
}

#[test]
fn text_stays_text_where_semicolons_split_cells_and_older_files_still_verify() {
    if !installed(&["python3"]) {
        return;
    }
    let work = Workspace::new();
    work.write("class/aa/bot.py", crashing("x;=2+5;"));
    work.write("class/b;=1/bot.py", python(Pick::Last));
    work.write("class/roster.csv", "bot,student,id\naa,A;@A,1\nb;=1,\"B;\"\"+B\",2\n");
    work.kalah(&format!(
        "tournament --bots class --against house:first --games 2 {PATIENT} --out run"
    ))
    .succeeds();
    grade(&work, "fault-free", "[[override]]\nstudent = 1\nadd = 1\nreason = 'ill; -x'").succeeds();
    for file in
        ["grades.csv", "games.csv", "standings.csv", "crosstable.csv", "graded-with/roster.csv"]
    {
        let text = work.read(&format!("run/{file}"));
        let is_formula =
            |cell: &str| cell.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@']);
        assert!(text.contains(';') && !text.split(';').any(is_formula), "{file}: {text}");
    }
    std::fs::remove_dir_all(work.path("class")).unwrap();
    work.kalah("grade run").succeeds().says("No grade has moved");
    work.write("run/games.csv", work.read("run/games.csv").replace(";'", ";"));
    work.kalah("verify run").succeeds();
}

/// The commands in the comment at the top of a shipped rubric.
pub fn commands_of(rubric: &str) -> Vec<String> {
    let header = rubric.lines().map_while(|line| line.strip_prefix('#'));
    let script = header.map(|line| format!("{}\n", line.trim())).collect::<String>();
    let script = script.replace("\\\n", "");
    script.lines().filter_map(|line| line.strip_prefix("kalah ")).map(String::from).collect()
}

/// The seed is a new secret each time. By the two bots' win rates, chance fails this test about
/// once in 10,000 runs.
#[test]
fn the_first_courses_rubric_fails_the_untouched_kit_and_passes_a_deep_search() {
    if !installed(&["python3"]) {
        return;
    }
    let work = Workspace::new();
    let rubric = std::fs::read_to_string(project("rubrics/first-course.toml")).unwrap();
    work.write("rubric.toml", &rubric);
    work.kalah("new python class/kit").succeeds();
    let [command] = &commands_of(&rubric)[..] else { panic!("the header has one command") };
    work.kalah(&format!("{command} search=house:minimax:6")).succeeds();
    let graded = work.kalah("grade run --rubric rubric.toml --json").succeeds();
    assert!(!graded.stderr.contains("warning: very few") && !graded.stderr.contains("seed"));
    let graded = graded.json();
    let [kit, search] = [0, 1].map(|at| graded["grades"][at]["grade"].as_f64().unwrap());
    assert_eq!(graded["out_of"], 100.0);
    assert!((25.0..=50.0).contains(&kit) && search >= 90.0, "{graded:#}");
}
