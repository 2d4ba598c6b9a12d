// Reads the referee's lines and writes your answers. It knows no rules. Leave it as it is.
package main

import (
	"bufio"
	"encoding/json"
	"os"
	"strings"
)

// Position is the stones, as the side to move sees them, and the rules in force.
type Position struct {
	MyPits        []int  `json:"my_pits"`
	MyStore       int    `json:"my_store"`
	TheirPits     []int  `json:"their_pits"`
	TheirStore    int    `json:"their_store"`
	Capture       string `json:"capture"`
	Leftovers     string `json:"leftovers"`
	EndAtMajority bool   `json:"end_at_majority"`
	TimeMs        int    `json:"time_ms"`
}

// Copy gives a position that can be changed without changing this one.
func (position Position) Copy() *Position {
	position.MyPits = append([]int(nil), position.MyPits...)
	position.TheirPits = append([]int(nil), position.TheirPits...)
	return &position
}

// Run answers the referee, or saved input if an argument names such a file.
func Run(sow func(*Position, int) bool, chooseMove func(*Position) int) {
	type reply = map[string]interface{}
	var start Position
	output := json.NewEncoder(os.Stdout)
	for lines := bufio.NewScanner(kalahInput()); lines.Scan(); {
		var message struct {
			Type   string
			TurnID int `json:"turn_id"`
			Pit    int
		}
		position := start
		if json.Unmarshal(lines.Bytes(), &message) != nil || json.Unmarshal(lines.Bytes(), &position) != nil {
			continue
		}
		switch message.Type {
		case "start":
			start = position
			output.Encode(reply{"type": "ready"})
		case "sow":
			again := sow(&position, message.Pit)
			output.Encode(reply{
				"type": "board", "turn_id": message.TurnID, "again": again,
				"my_pits": position.MyPits, "my_store": position.MyStore,
				"their_pits": position.TheirPits, "their_store": position.TheirStore,
			})
		case "turn":
			output.Encode(reply{"type": "move", "turn_id": message.TurnID, "pit": chooseMove(&position)})
		}
	}
}

func kalahInput() *os.File {
	for _, path := range os.Args[1:] {
		if file, err := os.Open(path); err == nil {
			head := make([]byte, 32)
			length, _ := file.ReadAt(head, 0)
			if strings.Contains(string(head[:length]), `"type":"start"`) {
				return file
			}
			file.Close()
		}
	}
	return os.Stdin
}
