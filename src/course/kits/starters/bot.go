// Your bot. README.md lists all that a board can tell you.
package main

// chooseMove returns the pit to play. Pit 1 is the furthest from your store.
func chooseMove(board Board) int {
	moves := board.LegalMoves()
	for _, move := range moves {
		after := board.Play(move)
		if after.MyTurn {
			Note("an extra turn")
			return move
		}
	}
	return moves[Random.Intn(len(moves))]
}

func main() {
	Run(chooseMove)
}
