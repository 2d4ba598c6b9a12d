//! Naming a mistake from what one game showed. `kalah check` can go on to experiment.

use mancala_referee::protocol::{BadReply, Reply};
use mancala_referee::record::Reason;
use mancala_referee::rules::{Game, Rules, Side};
use serde_json::{Map, Value};

use super::stderr::{last_error, mistake_in, names_an_error};
use super::{Evidence, MUCH_OUTPUT, Mistake, near_reply};
use crate::engine::dialect::Protocol;

pub fn recognise(evidence: &Evidence<'_>) -> Option<Mistake> {
    if evidence.traits.protocol == Protocol::Kgp {
        return super::kgp::recognise(evidence);
    }
    let known_error = mistake_in(evidence.stderr).filter(|_| evidence.exited);
    let mistake = match evidence.reason {
        Reason::NoStart if evidence.replied_late => Some(Mistake::SlowStart),
        Reason::Timeout if evidence.replied_late => Some(Mistake::TooSlow),
        Reason::IllegalMove if has_reply_left_over(evidence) => Some(Mistake::ExtraReply),
        Reason::IllegalMove => illegal(evidence),
        Reason::BadMessage => malformed(evidence),
        Reason::OutputLimit => repeats_itself(evidence).then_some(Mistake::AnswersOnce),
        Reason::Crash | Reason::NoStart if known_error.is_some() => known_error,
        _ if evidence.is_unanswered() => misdelivered(evidence).or_else(|| absent(evidence)),
        _ => None,
    };
    let is_only_late = evidence.reason == Reason::Timeout
        && mistake.is_none_or(|it| it.is_slowness() || it.is_vague());
    if is_only_late && evidence.printed >= MUCH_OUTPUT {
        return Some(Mistake::PrintsTooMuch);
    }
    mistake
}

fn replies(output: &str, evidence: &Evidence<'_>) -> Vec<Result<Reply, BadReply>> {
    // Hearing does not depend on the game.
    let mut translator =
        evidence.traits.protocol.translator(Game::new(Rules::default()), Side::South);
    let heard = output.lines().filter_map(|line| translator.parse(line.as_bytes(), evidence.turn));
    heard.map(|parsed| parsed.reply).collect()
}

fn turn_of(reply: &Result<Reply, BadReply>) -> Option<i64> {
    match reply {
        Ok(Reply::Move { turn_id, .. } | Reply::Swap { turn_id, .. }) => Some(*turn_id),
        Ok(_) => None,
        Err(bad) => bad.turn_id,
    }
}

fn is_ready(reply: &Result<Reply, BadReply>) -> bool {
    matches!(reply, Ok(Reply::Ready { .. }))
}

/// Whether this output holds an answer to the open request, right or wrong.
fn answers(output: &str, evidence: &Evidence<'_>) -> bool {
    replies(output, evidence).iter().any(|reply| match evidence.turn {
        0 => is_ready(reply),
        turn => !is_ready(reply) && turn_of(reply).is_none_or(|id| id >= turn.into()),
    })
}

/// Without turn numbers, a bot that has sent one reply too many is answering an older board.
fn has_reply_left_over(evidence: &Evidence<'_>) -> bool {
    !evidence.traits.protocol.is_stateless() && answers(evidence.after_close, evidence)
}

fn illegal(evidence: &Evidence<'_>) -> Option<Mistake> {
    Some(match replies(evidence.lines, evidence).pop()?.ok()? {
        Reply::Move { pit: 0, .. } => Mistake::SentZero,
        Reply::Move { pit: -1, .. } => Mistake::NoMoveChosen,
        Reply::Move { pit, .. } if pit < 0 || pit > evidence.pits.into() => Mistake::BeyondOwnRow,
        Reply::Move { .. } => Mistake::EmptyPit,
        // A kit takes -1 for a swap.
        _ if evidence.traits.has_kit => Mistake::NoMoveChosen,
        _ => Mistake::UnofferedSwap,
    })
}

fn malformed(evidence: &Evidence<'_>) -> Option<Mistake> {
    if evidence.traits.protocol == Protocol::Manchester {
        return Some(Mistake::NotManchester);
    }
    let object = evidence
        .lines
        .lines()
        .rev()
        .find_map(|line| line.get(Reply::find(line.as_bytes())?.start..))?;
    let fields: Map<String, Value> = serde_json::from_str(object).ok()?;
    let is_quoted_number = |text: &str| text.trim().parse::<f64>().is_ok();
    Some(match (fields.get("turn_id"), fields.get("pit")) {
        (None | Some(Value::Null), _) => Mistake::MissingTurnId,
        (Some(Value::String(text)), _) if is_quoted_number(text) => Mistake::NumberAsString,
        (Some(id), _) if id.as_f64() != Some(evidence.turn.into()) => Mistake::WrongTurnId,
        (_, None) if evidence.traits.has_kit => Mistake::NoMoveChosen,
        (_, None) => Mistake::MissingPit,
        (_, Some(Value::Null)) => Mistake::NoMoveChosen,
        (_, Some(Value::String(text))) if is_quoted_number(text) => Mistake::NumberAsString,
        _ => Mistake::PitNotWhole,
    })
}

/// The bot did try to reply, but not so that it counted.
fn misdelivered(evidence: &Evidence<'_>) -> Option<Mistake> {
    let Evidence { lines, unfinished_line, after_close, stderr, .. } = *evidence;
    if answers(unfinished_line, evidence) {
        return Some(Mistake::NoNewline);
    }
    if answers(after_close, evidence) {
        // A bot that is merely slow may also finish while it is being dismissed.
        return Some(match evidence.moves_made {
            1.. => Mistake::TooSlow,
            0 if evidence.turn > 0 && evidence.traits.protocol.has_handshake() => {
                Mistake::LateOrUnflushed
            }
            0 => Mistake::HeldBack,
        });
    }
    let printed = format!("{lines}{unfinished_line}");
    let flaw = |output| near_reply::find(output, evidence).map(|(_, mistake)| mistake);
    if let Some(mistake) = flaw(&printed).or_else(|| flaw(after_close)) {
        return Some(mistake);
    }
    let dropped = replies(lines, evidence);
    match evidence.turn {
        _ if repeats_itself(evidence) => Some(Mistake::AnswersOnce),
        0 if !dropped.is_empty() => Some(Mistake::NeverReady),
        1.. if !evidence.exited && dropped.iter().any(|reply| turn_of(reply).is_some()) => {
            Some(Mistake::WrongTurnId)
        }
        // Stderr is not cut at the request, and an old Manchester move looks like a new one.
        _ if evidence.moves_made == 0 || evidence.traits.protocol == Protocol::Json => {
            (answers(stderr, evidence) && (!evidence.exited || evidence.clean_exit))
                .then_some(Mistake::RepliesOnStderr)
        }
        _ => None,
    }
}

/// Nothing like a reply was printed.
fn absent(evidence: &Evidence<'_>) -> Option<Mistake> {
    const TURN_FIELDS: [&str; 3] =
        ["KeyError: 'legal'", "KeyError: 'my_pits'", "KeyError: 'turn_id'"];
    let took_it_for_a_turn = evidence.exited
        && TURN_FIELDS.iter().any(|error| last_error(evidence.stderr).contains(error));
    match (evidence.turn, evidence.moves_made) {
        (0, _) if !evidence.exited => Some(Mistake::SilentStart),
        (0, _) if took_it_for_a_turn => Some(Mistake::NeverReady),
        (_, 0) if took_it_for_a_turn => Some(Mistake::TakesAllForTurns),
        // A bot may catch its own exception, print it, and exit as if all were well.
        _ if !evidence.clean_exit || evidence.stderr.lines().any(names_an_error) => None,
        (1.., 0) if evidence.traits.protocol.has_handshake() => Some(Mistake::AnswersOnce),
        (_, 1) => Some(Mistake::AnswersOnce),
        _ => Some(Mistake::QuitsEarly),
    }
}

/// A loop that prints without reading again.
fn repeats_itself(evidence: &Evidence<'_>) -> bool {
    replies(evidence.lines, evidence).len() > 10
}

#[cfg(test)]
mod tests {
    use super::*;

    fn on_turn_3(reason: Reason, lines: &str) -> Option<Mistake> {
        recognise(&Evidence { reason, pits: 6, turn: 3, lines, ..Evidence::default() })
    }

    #[test]
    fn tries_at_a_reply_are_told_apart() {
        for (printed, mistake) in [
            ("{'type': 'move', 'turn_id': 3, 'pit': 3}", Mistake::SingleQuotes),
            ("{ type: 'move', turn_id: 3, pit: 3 }", Mistake::SingleQuotes),
            ("{type=move, turn_id=3, pit=3}", Mistake::MissingQuotes),
            ("map[pit:3 turn_id:3 type:move]", Mistake::MissingQuotes),
            (r#"{"type":move,"turn_id":3,"pit":3}"#, Mistake::MissingQuotes),
            (r#"{"type":"move","turn_id":3,"pit":3,"sure":True}"#, Mistake::CapitalBoolean),
            ("{\n  \"type\": \"move\",\n  \"turn_id\": 3,\n  \"pit\": 3\n}", Mistake::SeveralLines),
            (r#"{"type":"move","turn_id":3,"pit":-Infinity}"#, Mistake::NotFinite),
            ("4", Mistake::BareReply),
            ("MOVE 4", Mistake::BareReply),
            ("MOVE;4", Mistake::SpeaksManchester),
            (r#"{"Type":"move","TurnID":3,"Pit":3}"#, Mistake::WrongType),
            (r#"{"turn_id":3,"pit":3}"#, Mistake::WrongType),
            (r#"{"type":"move","turn_id":3,"pit":3}/n"#, Mistake::TextAfterReply),
            (r#""{\"type\": \"move\", \"turn_id\": 3, \"pit\": 3}""#, Mistake::EncodedTwice),
            (r#"b'{"type": "move", "turn_id": 3, "pit": 3}'"#, Mistake::EncodedTwice),
            (r#"{"type":"move","turn_id":3,"pit":3,}"#, Mistake::InvalidJson),
            (r#"{"type":"move","turn_id":3"pit":3"#, Mistake::InvalidJson),
            (r#"{"type":"move","turn_id":1,"pit":3}"#, Mistake::WrongTurnId),
        ] {
            assert_eq!(on_turn_3(Reason::Timeout, printed), Some(mistake), "{printed}");
        }
    }

    #[test]
    fn a_slow_bots_debug_output_is_not_blamed() {
        for printed in [
            "{'type': 'turn', 'turn_id': 3, 'my_pits': [4, 4], 'can_swap': False}",
            r#"got {"type":"turn","turn_id":3,"my_pits":[4,4],"can_swap":false}"#,
            "{'pit': 3, 'score': -2}",
            "1\n2\n3\n",
            "thinking about move 3",
        ] {
            assert_eq!(on_turn_3(Reason::Timeout, printed), None, "{printed}");
        }
    }

    #[test]
    fn a_bot_that_has_replied_well_is_not_blamed_for_lines_that_only_resemble_a_reply() {
        let late = Evidence { reason: Reason::Timeout, turn: 3, ..Evidence::default() };
        let kit = super::super::BotTraits { has_kit: true, ..late.traits };
        for lines in ["4", "move 4", "{'pit': 3}", "MOVE;4"] {
            assert!(recognise(&Evidence { lines, ..late }).is_some(), "{lines}");
            assert_eq!(recognise(&Evidence { lines, moves_made: 1, ..late }), None, "{lines}");
            assert_eq!(recognise(&Evidence { lines, traits: kit, ..late }), None, "{lines}");
        }
        let lines = r#"{"type":"move","turn_id":3,"pit":NaN}"#;
        assert_eq!(recognise(&Evidence { lines, moves_made: 1, ..late }), Some(Mistake::NotFinite));
    }

    #[test]
    fn only_the_error_that_ended_it_is_named() {
        let crash =
            Evidence { reason: Reason::Crash, exited: true, turn: 3, ..Evidence::default() };
        let stderr = "ModuleNotFoundError: No module named 'numba'\n";
        assert_eq!(recognise(&Evidence { stderr, ..crash }), Some(Mistake::MissingModule));
        let stderr = &format!("{stderr}Doing without.\nIndexError: list index out of range\n");
        assert_eq!(recognise(&Evidence { stderr, ..crash }), None);
    }

    #[test]
    fn a_window_is_named_below_the_error_that_wraps_it() {
        let stderr = "Exception in thread \"main\" java.lang.ExceptionInInitializerError\n\tat Main.main(Main.java:3)\nCaused by: java.awt.HeadlessException:\nNo X11 DISPLAY variable was set,\n";
        let (reason, exited) = (Reason::Crash, true);
        let crash = Evidence { reason, exited, turn: 1, stderr, ..Evidence::default() };
        assert_eq!(recognise(&crash), Some(Mistake::OpensWindow));
    }

    #[test]
    fn a_reply_during_dismissal_may_only_be_slow() {
        let after_close = r#"{"type":"move","turn_id":3,"pit":3}"#;
        let late =
            Evidence { reason: Reason::Timeout, turn: 3, after_close, ..Evidence::default() };
        assert_eq!(recognise(&late), Some(Mistake::LateOrUnflushed));
        assert_eq!(recognise(&Evidence { moves_made: 1, ..late }), Some(Mistake::TooSlow));
    }

    #[test]
    fn a_caught_exception_is_not_a_missing_loop() {
        let (reason, exited, clean_exit) = (Reason::Crash, true, true);
        let quit =
            Evidence { reason, exited, clean_exit, turn: 3, moves_made: 1, ..Evidence::default() };
        assert_eq!(recognise(&quit), Some(Mistake::AnswersOnce));
        assert_eq!(recognise(&Evidence { stderr: "java.lang.NullPointerException", ..quit }), None);
    }

    #[test]
    fn wrong_fields_and_moves_are_told_apart() {
        for (reason, fields, mistake) in [
            (Reason::BadMessage, r#""pit":3"#, Mistake::MissingTurnId),
            (Reason::BadMessage, r#""turn_id":4,"pit":3"#, Mistake::WrongTurnId),
            (Reason::BadMessage, r#""turn_id":"3","pit":3"#, Mistake::NumberAsString),
            (Reason::BadMessage, r#""turn_id":3,"pit":"3""#, Mistake::NumberAsString),
            (Reason::BadMessage, r#""turn_id":3,"move":3"#, Mistake::MissingPit),
            (Reason::BadMessage, r#""turn_id":3,"pit":null"#, Mistake::NoMoveChosen),
            (Reason::BadMessage, r#""turn_id":3,"pit":[3,12]"#, Mistake::PitNotWhole),
            (Reason::IllegalMove, r#""turn_id":3,"pit":0"#, Mistake::SentZero),
            (Reason::IllegalMove, r#""turn_id":3,"pit":-1"#, Mistake::NoMoveChosen),
            (Reason::IllegalMove, r#""turn_id":3,"pit":-37"#, Mistake::BeyondOwnRow),
            (Reason::IllegalMove, r#""turn_id":3,"pit":6"#, Mistake::EmptyPit),
            (Reason::IllegalMove, r#""turn_id":3,"pit":7"#, Mistake::BeyondOwnRow),
        ] {
            let printed = format!(r#"{{"type":"move",{fields}}}"#);
            assert_eq!(on_turn_3(reason, &printed), Some(mistake), "{printed}");
        }
    }
}
