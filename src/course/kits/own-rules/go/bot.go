// Your own rules, and your bot. README.md explains the rules.
package main

import "fmt"

// sow plays one of my pits by changing the position. It returns whether I move again.
func sow(position *Position, pit int) bool {
	stones := position.MyPits[pit-1]
	position.MyPits[pit-1] = 0
	fmt.Println(stones, "stones are waiting to be sown")
	return false
}

// chooseMove returns the pit to play in a game. To try a move first, sow it on position.Copy().
func chooseMove(position *Position) int {
	pit := 1
	for position.MyPits[pit-1] == 0 {
		pit++
	}
	return pit
}

func main() {
	Run(sow, chooseMove)
}
