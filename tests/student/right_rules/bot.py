"""Right rules on the kit, into which `own_rules.rs` plants mistakes."""

import kalah_io


def sow(position, pit):
    pits = len(position.my_pits)
    ring = [*position.my_pits, position.my_store, *position.their_pits, position.their_store]
    at = pit - 1
    stones, ring[at] = ring[at], 0
    while stones > 0:
        at = (at + 1) % len(ring)
        if at != 2 * pits + 1:
            ring[at] += 1
            stones -= 1

    facing = 2 * pits - at
    if at < pits and ring[at] == 1 and position.capture != "never":
        if ring[facing] > 0 or position.capture == "always":
            ring[pits] += ring[at] + ring[facing]
            ring[at] = ring[facing] = 0

    mine, theirs = sum(ring[:pits]), sum(ring[pits + 1 : -1])
    if mine == 0 or theirs == 0:
        if position.leftovers == "finisher":
            mine, theirs = theirs, mine
        ring = [0] * pits + [ring[pits] + mine] + [0] * pits + [ring[-1] + theirs]
    position.my_pits, position.my_store = ring[:pits], ring[pits]
    position.their_pits, position.their_store = ring[pits + 1 : -1], ring[-1]
    return at == pits


kalah_io.run(sow, lambda position: 1 + position.my_pits.index(max(position.my_pits)))
