// Walks the kit's board for `boards.rs`.
package main

import "fmt"

var checksum int
var seen map[BoardKey]bool

func add(numbers ...int) {
	for _, number := range numbers {
		checksum = (checksum*31 + number) % 1000003
	}
}

func bit(flag bool) int {
	if flag {
		return 1
	}
	return 0
}

func walk(board Board, depth int) (leaves int) {
	seen[board.Key()] = true
	add(board.MyPits[:board.Rules.Pits]...)
	add(board.TheirPits[:board.Rules.Pits]...)
	add(board.MyStore, board.TheirStore)
	add(bit(board.MyTurn && !board.IsOver()), bit(board.CanSwap), bit(board.IsOver()))
	if depth == 0 {
		return 1
	}
	for _, move := range board.LegalMoves() {
		leaves += walk(board.Play(move), depth-1)
	}
	return leaves
}

func main() {
	Run(func(board Board) int {
		if board.TimeMs == 0 {
			return -1
		}
		checksum, seen = 0, map[BoardKey]bool{}
		leaves := walk(board, board.TimeMs)
		moves := board.LegalMoves()
		move := moves[len(moves)-1]
		isStart := bit(board.Equals(StartBoard(board.Rules)))
		isSame := bit(board.Equals(BoardFromText(board.String(), board.Rules)))
		after := BoardFromText(board.Play(move).String(), board.Rules)
		Note(fmt.Sprintf(`"é\ %d %d %d %d %d %v`, leaves, checksum, len(seen), isStart, isSame, after))
		fmt.Print("a stray {")
		return move
	})
}
