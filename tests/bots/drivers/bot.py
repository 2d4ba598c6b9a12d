"""Walks the kit's board for `boards.rs`."""

import kalah

checksum = 0
seen = set()


def walk(board, depth):
    global checksum
    seen.add(board)
    over = board.is_over()
    rest = [board.my_store, board.their_store, board.my_turn and not over, board.can_swap, over]
    for number in board.my_pits + board.their_pits + rest:
        checksum = (checksum * 31 + number) % 1000003
    if depth == 0:
        return 1
    return sum(walk(board.play(move), depth - 1) for move in board.legal_moves())


def choose_move(board):
    global checksum
    if board.time_ms == 0:
        return -1
    checksum = 0
    seen.clear()
    leaves = walk(board, board.time_ms)
    move = board.legal_moves()[-1]
    is_start = board == kalah.Board.start(board.rules)
    is_same = board == kalah.Board.from_text(str(board), board.rules)
    after = kalah.Board.from_text(str(board.play(move)), board.rules)
    kalah.note(f'"é\\ {leaves} {checksum} {len(seen)} {is_start:d} {is_same:d} {after}')
    print("a stray {", end="")
    return move


kalah.run(choose_move)
