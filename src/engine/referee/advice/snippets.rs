//! Lines of code for advice, in each language.

/// As `kalah new` spells them and as people do, in the order of every [`Code`].
pub const LANGUAGES: [(&str, &str); 7] = [
    ("python", "Python"),
    ("java", "Java"),
    ("javascript", "JavaScript"),
    ("c", "C"),
    ("cpp", "C++"),
    ("go", "Go"),
    ("rust", "Rust"),
];

pub type Code = [&'static str; LANGUAGES.len()];

pub const SEND_LINE: Code = [
    "print(reply, flush=True)",
    "System.out.println(reply); System.out.flush();  (or flush() on your own writer)",
    "console.log(reply);",
    r#"printf("%s\n", reply); fflush(stdout);"#,
    "std::cout << reply << std::endl;  (std::endl flushes)",
    "fmt.Println(reply)  (with a bufio.Writer, call writer.Flush() after it)",
    r#"println!("{reply}");  (with a BufWriter, call out.flush() after it)"#,
];

pub const READ_LINES: Code = [
    "for line in sys.stdin:  (not read() or readlines())",
    "Scanner in = new Scanner(System.in); while (in.hasNextLine()) { String line = in.nextLine(); ... }",
    r#"require("readline").createInterface({ input: process.stdin }).on("line", (line) => { ... });"#,
    "char line[4096]; while (fgets(line, sizeof line, stdin)) { ... }",
    "for (std::string line; std::getline(std::cin, line);) { ... }",
    "in := bufio.NewScanner(os.Stdin); for in.Scan() { line := in.Text(); ... }",
    "for line in std::io::stdin().lines() { ... }",
];

pub const SEND_READY: Code = [
    r#"print(json.dumps({"type": "ready"}), flush=True)"#,
    r#"System.out.println("{\"type\":\"ready\"}");"#,
    r#"console.log(JSON.stringify({ type: "ready" }));"#,
    r#"puts("{\"type\":\"ready\"}"); fflush(stdout);"#,
    r#"std::cout << "{\"type\":\"ready\"}" << std::endl;"#,
    r#"fmt.Println(`{"type":"ready"}`)"#,
    r##"println!(r#"{{"type":"ready"}}"#);"##,
];

pub const SEND_MOVE: Code = [
    r#"print(json.dumps({"type": "move", "turn_id": message["turn_id"], "pit": pit}), flush=True)"#,
    r#"System.out.println("{\"type\":\"move\",\"turn_id\":" + turnId + ",\"pit\":" + pit + "}");"#,
    r#"console.log(JSON.stringify({ type: "move", turn_id: message.turn_id, pit }));"#,
    r#"printf("{\"type\":\"move\",\"turn_id\":%d,\"pit\":%d}\n", turn_id, pit); fflush(stdout);"#,
    r#"std::cout << "{\"type\":\"move\",\"turn_id\":" << turn_id << ",\"pit\":" << pit << "}" << std::endl;"#,
    r#"fmt.Printf("{\"type\":\"move\",\"turn_id\":%d,\"pit\":%d}\n", turnID, pit)"#,
    r##"println!(r#"{{"type":"move","turn_id":{turn_id},"pit":{pit}}}"#);"##,
];

pub const PIT_OF_INDEX: Code = [
    "pit = index + 1",
    "int pit = index + 1;",
    "const pit = index + 1;",
    "int pit = index + 1;",
    "int pit = index + 1;",
    "pit := index + 1",
    "let pit = index + 1;",
];

pub const EACH_LEGAL: Code = [
    r#"for pit in message["legal"]:"#,
    "for (int pit : legal) { ... }",
    "for (const pit of message.legal) { ... }",
    "for (int i = 0; i < legal_count; i++) { int pit = legal[i]; ... }",
    "for (int pit : legal) { ... }",
    "for _, pit := range legal { ... }",
    "for &pit in &legal { ... }",
];

pub const STOP_AT_END: Code = [
    r#"if message["type"] == "end": break"#,
    r#"if (line.startsWith("{\"type\":\"end\"")) break;"#,
    r#"if (message.type === "end") process.exit(0);"#,
    r#"if (strstr(line, "\"type\":\"end\"")) return 0;"#,
    r#"if (line.find("\"type\":\"end\"") != std::string::npos) return 0;"#,
    r#"if strings.HasPrefix(line, `{"type":"end"`) { return }"#,
    r##"if line.starts_with(r#"{"type":"end""#) { break; }"##,
];

pub const ONLY_ON_TURN: Code = [
    r#"if message["type"] == "turn":"#,
    r#"if (line.startsWith("{\"type\":\"turn\"")) { ... }"#,
    r#"if (message.type === "turn") { ... }"#,
    r#"if (strstr(line, "\"type\":\"turn\"")) { ... }"#,
    r#"if (line.find("\"type\":\"turn\"") != std::string::npos) { ... }"#,
    r#"if strings.HasPrefix(line, `{"type":"turn"`) { ... }"#,
    r##"if line.starts_with(r#"{"type":"turn""#) { ... }"##,
];

pub const READ_CLOCK: Code = [
    "time.monotonic() reads a clock",
    "System.nanoTime() reads a clock",
    "performance.now() reads a clock",
    "timespec_get(&now, TIME_UTC) reads a clock",
    "std::chrono::steady_clock::now() reads a clock",
    "time.Since(began) reads a clock",
    "std::time::Instant::now() reads a clock",
];

pub const EACH_KIT_MOVE: Code = [
    "for move in board.legal_moves():",
    "for (int move : board.legalMoves()) { ... }",
    "for (const move of board.legalMoves()) { ... }",
    "int count = legal_moves(board, moves); ... return moves[best];",
    "for (int move : board.legal_moves()) { ... }",
    "for _, move := range board.LegalMoves() { ... }",
    "for chosen in board.legal_moves() { ... }",
];

pub const RUN_KIT: Code = [
    r#"if __name__ == "__main__": kalah.run(choose_move)  (not indented)"#,
    "Kalah.run(args, new Bot());",
    "kalah.run(chooseMove);",
    "return kalah_run(argc, argv, choose_move);",
    "return kalah::run(argc, argv, choose_move);",
    "Run(chooseMove)",
    "kalah::run(choose_move)",
];
