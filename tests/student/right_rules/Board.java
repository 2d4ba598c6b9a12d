/** A student's own board with the standard rules, into which `own_rules.rs` plants mistakes. */
final class Board {
    private Board() {}

    static boolean sow(KalahIO.Position p, int pit) {
        int pits = p.myPits.length;
        int at = pit - 1;
        int stones = p.myPits[at];
        p.myPits[at] = 0;
        for (; stones > 0; stones--) {
            at = (at + 1) % (2 * pits + 1);
            if (at < pits) {
                p.myPits[at]++;
            } else if (at == pits) {
                p.myStore++;
            } else {
                p.theirPits[at - pits - 1]++;
            }
        }
        boolean again = at == pits;
        int facing = pits - 1 - at;
        if (at < pits && p.myPits[at] == 1 && p.theirPits[facing] > 0) {
            p.myStore += p.myPits[at] + p.theirPits[facing];
            p.myPits[at] = 0;
            p.theirPits[facing] = 0;
        }
        int mine = java.util.Arrays.stream(p.myPits).sum();
        int theirs = java.util.Arrays.stream(p.theirPits).sum();
        if (mine == 0 || theirs == 0) {
            p.myStore += mine;
            p.theirStore += theirs;
            p.myPits = new int[pits];
            p.theirPits = new int[pits];
        }
        return again;
    }
}
