// The board, and the talk with the referee. There is no need to change this file.

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math/rand"
	"os"
	"strconv"
	"strings"
)

// Swap is the move that changes seats. It exists only under a pie rule.
const Swap = -1

// Random gives numbers that are the same whenever a game is played again.
var Random = rand.New(rand.NewSource(0))

var remark string

// Rules are the rules in force.
type Rules struct {
	Pits          int
	Stones        int
	Capture       string
	Leftovers     string
	Pie           string
	EndAtMajority bool `json:"end_at_majority"`
}

// StandardRules gives the rules of the standard game.
func StandardRules() Rules {
	return Rules{Pits: 6, Stones: 4, Capture: "needs-opposite", Leftovers: "owner", Pie: "off"}
}

// Row is one side's pits. Only the first Rules.Pits places are in use; the rest hold 0.
type Row [16]int

// Board is a position. "My" always means your bot, whoever is to move.
// Pits are numbered from 1, so the stones in pit 1 are MyPits[0].
// Assigning a board copies all of it, so a change to one board never reaches another.
type Board struct {
	Rules      Rules `json:"-"`
	MyPits     Row   `json:"my_pits"`
	MyStore    int   `json:"my_store"`
	TheirPits  Row   `json:"their_pits"`
	TheirStore int   `json:"their_store"`
	MyTurn     bool  `json:"-"`
	CanSwap    bool  `json:"can_swap"`
	TimeMs     int   `json:"time_ms"` // the most milliseconds that this move may take
	beforeSwap bool
	isSouth    bool
}

// BoardKey is the same for two boards only if they are equal. Use it as the key of a map.
type BoardKey struct {
	myPits, theirPits                    Row
	pits, myStore, theirStore            int
	myTurn, isSouth, canSwap, beforeSwap bool
}

// StartBoard gives the board on which a game begins, with you to move.
func StartBoard(rules Rules) Board {
	board := Board{Rules: rules, MyTurn: true, TimeMs: 1000, isSouth: true}
	for at := 0; at < rules.Pits; at++ {
		board.MyPits[at], board.TheirPits[at] = rules.Stones, rules.Stones
	}
	board.beforeSwap = rules.Pie != "off"
	return board
}

// BoardFromText gives the board for a text such as "4,4,4/0/4,4,4/0/s".
// You are the side that is to move.
func BoardFromText(text string, rules Rules) Board {
	require := func(holds bool) {
		if !holds {
			panic(fmt.Sprintf("%q is not a position such as 4,4,4/0/4,4,4/0/s", text))
		}
	}
	parts := strings.Split(strings.Join(strings.Fields(text), ""), "/")
	require(len(parts) == 5 && (parts[4] == "s" || parts[4] == "n"))
	rules.Pits = strings.Count(parts[0], ",") + 1
	read := func(part string, length int) (row Row) {
		numbers := strings.Split(part, ",")
		require(len(numbers) == length && length <= len(row))
		for at, number := range numbers {
			stones, err := strconv.Atoi(number)
			require(err == nil && stones >= 0)
			row[at] = stones
		}
		return row
	}
	board := Board{Rules: rules, MyTurn: true, TimeMs: 1000, isSouth: true}
	board.MyPits, board.MyStore = read(parts[0], rules.Pits), read(parts[1], 1)[0]
	board.TheirPits, board.TheirStore = read(parts[2], rules.Pits), read(parts[3], 1)[0]
	if parts[4] == "n" {
		board.changeSides()
	}
	board.bankLeftovers()
	board.beforeSwap = board.leadsToSwap()
	return board
}

// String gives the text that `kalah solve` takes: South's pits and store, North's, and the mover.
func (board Board) String() string {
	mover := "n"
	if board.MyTurn == board.isSouth {
		mover = "s"
	}
	if !board.isSouth {
		board.changeSides()
	}
	pits := board.Rules.Pits
	text := fmt.Sprintf("%v/%d/%v/%d/%s",
		board.MyPits[:pits], board.MyStore, board.TheirPits[:pits], board.TheirStore, mover)
	return strings.NewReplacer("[", "", "]", "", " ", ",").Replace(text)
}

// Key gives all that tells two positions apart, which TimeMs does not.
func (board Board) Key() BoardKey {
	return BoardKey{
		board.MyPits, board.TheirPits, board.Rules.Pits, board.MyStore, board.TheirStore,
		board.MyTurn, board.isSouth, board.CanSwap, board.beforeSwap,
	}
}

// Equals says whether two boards are the same position.
func (board Board) Equals(other Board) bool {
	return board.Key() == other.Key()
}

// LegalMoves lists the pits that the side to move may play, and then Swap if it is on offer.
func (board Board) LegalMoves() []int {
	if board.IsOver() {
		return nil
	}
	moves := make([]int, 0, board.Rules.Pits+1)
	for at, stones := range board.moversRow() {
		if stones > 0 {
			moves = append(moves, at+1)
		}
	}
	if board.CanSwap {
		moves = append(moves, Swap)
	}
	return moves
}

// Play gives the board after a move by the side to move. This board stays as it is.
func (board Board) Play(move int) Board {
	holdsStones := move >= 1 && move <= board.Rules.Pits && board.moversRow()[move-1] > 0
	if board.IsOver() || !(holdsStones || move == Swap && board.CanSwap) {
		panic(fmt.Sprint(move, " is not among the legal moves ", board.LegalMoves(), " of ", board))
	}
	after, again := board, false
	switch {
	case move == Swap:
		after.changeSides()
	case board.MyTurn:
		again = after.sow(move)
	default:
		after.changeSides()
		again = after.sow(move)
		after.changeSides()
	}
	if board.beforeSwap && board.Rules.Pie == "after-move" {
		again = false
	}
	after.MyTurn = board.MyTurn == again
	after.CanSwap = board.beforeSwap && !again && !after.IsOver()
	after.beforeSwap = board.beforeSwap && again && !after.IsOver()
	return after
}

// IsOver says whether the game has ended. The stores are then the final score.
func (board Board) IsOver() bool {
	mine, theirs := board.MyPits.sum(), board.TheirPits.sum()
	hasMajority := board.Lead() > mine+theirs || -board.Lead() > mine+theirs
	return mine == 0 || theirs == 0 || board.Rules.EndAtMajority && hasMajority
}

// Lead is how many more stones my store holds than theirs.
func (board Board) Lead() int {
	return board.MyStore - board.TheirStore
}

func (row *Row) sum() (total int) {
	for _, stones := range row {
		total += stones
	}
	return total
}

func (board *Board) moversRow() *Row {
	if board.MyTurn {
		return &board.MyPits
	}
	return &board.TheirPits
}

func (board *Board) changeSides() {
	board.MyPits, board.TheirPits = board.TheirPits, board.MyPits
	board.MyStore, board.TheirStore = board.TheirStore, board.MyStore
	board.isSouth = !board.isSouth
}

// leadsToSwap says whether a game that begins with this board has a swap to come.
func (board Board) leadsToSwap() bool {
	board.beforeSwap = true
	return board.Equals(StartBoard(board.Rules))
}

// sow plays one of my pits, and says whether the last stone fell in my store.
func (board *Board) sow(pit int) bool {
	store, at := board.Rules.Pits, pit-1
	stones := board.MyPits[at]
	board.MyPits[at] = 0
	for ; stones > 0; stones-- {
		at = (at + 1) % (2*store + 1)
		switch {
		case at < store:
			board.MyPits[at]++
		case at == store:
			board.MyStore++
		default:
			board.TheirPits[at-store-1]++
		}
	}

	facing := store - 1 - at
	mayCapture := at < store && board.MyPits[at] == 1 && board.Rules.Capture != "never"
	if mayCapture && (board.TheirPits[facing] > 0 || board.Rules.Capture == "always") {
		board.MyStore += 1 + board.TheirPits[facing]
		board.MyPits[at], board.TheirPits[facing] = 0, 0
	}
	board.bankLeftovers()
	return at == store
}

func (board *Board) bankLeftovers() {
	if mine, theirs := board.MyPits.sum(), board.TheirPits.sum(); mine == 0 || theirs == 0 {
		if board.Rules.Leftovers == "finisher" {
			mine, theirs = theirs, mine
		}
		board.MyStore += mine
		board.TheirStore += theirs
		board.MyPits, board.TheirPits = Row{}, Row{}
	}
}

// Note adds a short remark to the move that you are about to return. Replays show it.
func Note(text string) {
	remark = text
}

// message has the fields of all the referee's lines.
type message struct {
	Rules
	Board
	Type       string
	Seed       int64
	TurnID     int `json:"turn_id"`
	Side       string
	TheirMoves []int `json:"their_moves"`
}

// Run plays a game with the referee, or from saved input if an argument names such a file.
func Run(chooseMove func(Board) int) {
	var rules Rules
	beforeSwap := false
	for lines := bufio.NewScanner(openInput()); lines.Scan(); {
		var received message
		if json.Unmarshal(lines.Bytes(), &received) != nil {
			continue
		}
		switch received.Type {
		case "start":
			rules = received.Rules
			Random.Seed(received.Seed)
			fmt.Println(`{"type":"ready"}`)
		case "turn":
			board := received.Board
			board.Rules, board.MyTurn, board.isSouth = rules, true, received.Side == "south"
			// Under a pie rule, the swap is offered after South's first turn from the start.
			if received.TurnID == 1 {
				beforeSwap = board.leadsToSwap()
			}
			beforeSwap = beforeSwap && board.isSouth && len(received.TheirMoves) == 0
			board.beforeSwap = beforeSwap
			Note("")
			answer(received.TurnID, chooseMove(board), board.CanSwap)
		}
	}
}

func openInput() *os.File {
	for _, argument := range os.Args[1:] {
		if file, err := os.Open(argument); err == nil {
			head := make([]byte, 32)
			length, _ := file.ReadAt(head, 0)
			if strings.Contains(string(head[:length]), `"type":"start"`) {
				return file
			}
			file.Close()
		}
	}
	if os.Getenv("KALAH_SCRATCH") == "" {
		fmt.Fprintln(os.Stderr, "No argument names a saved input file, so the bot reads stdin.")
		fmt.Fprintln(os.Stderr, "To see it play, run `kalah play .` in its folder.")
	}
	return os.Stdin
}

func answer(turnID, move int, canSwap bool) {
	reply := map[string]interface{}{"type": "swap", "turn_id": turnID}
	if move != Swap || !canSwap {
		reply["type"], reply["pit"] = "move", move
	}
	if remark != "" {
		reply["note"] = remark
	}
	if err := json.NewEncoder(os.Stdout).Encode(reply); err != nil {
		panic(err)
	}
}
