import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A position, which never changes. "My" always means your bot, whoever is to move. Boards can be
 * compared with equals, and used in a HashSet or a HashMap. There is no need to change this file.
 */
public final class Board {
    /** The move that changes seats. It exists only under a pie rule. */
    public static final int SWAP = -1;

    /** The rules in force. */
    public static final class Rules {
        public static final Rules STANDARD =
                new Rules(6, 4, "needs-opposite", "owner", "off", false);

        public final int pits;
        public final int stones;
        public final String capture;
        public final String leftovers;
        public final String pie;
        public final boolean endAtMajority;

        public Rules(int pits, int stones, String capture, String leftovers, String pie,
                boolean endAtMajority) {
            this.pits = pits;
            this.stones = stones;
            this.capture = capture;
            this.leftovers = leftovers;
            this.pie = pie;
            this.endAtMajority = endAtMajority;
        }
    }

    /** When a swap is on offer. */
    enum Swap { NEVER, AFTER_THIS_TURN, NOW }

    public final Rules rules;
    /** Pits are numbered from 1, so the stones in pit 1 are myPits[0]. Only read this array. */
    public final int[] myPits;
    public final int myStore;
    public final int[] theirPits;
    public final int theirStore;
    public final boolean myTurn;
    public final boolean canSwap;
    /** The most milliseconds that this move may take. */
    public final int timeMs;

    /** My pits, my store, their pits and their store: the order of sowing. */
    private final int[] ring;
    private final boolean isSouth;
    private final boolean isOver;
    private final Swap swap;

    /** Takes the ring for its own, and banks the leftovers if a row is empty. */
    Board(Rules rules, int[] ring, boolean myTurn, boolean isSouth, Swap swap, int timeMs) {
        this.isOver = finish(ring, rules);
        this.rules = rules;
        this.ring = ring;
        this.myPits = Arrays.copyOfRange(ring, 0, rules.pits);
        this.myStore = ring[rules.pits];
        this.theirPits = Arrays.copyOfRange(ring, rules.pits + 1, ring.length - 1);
        this.theirStore = ring[ring.length - 1];
        this.myTurn = myTurn;
        this.isSouth = isSouth;
        this.swap = isOver ? Swap.NEVER : swap;
        this.canSwap = this.swap == Swap.NOW;
        this.timeMs = timeMs;
    }

    /** The board on which a standard game begins, with you to move. */
    public static Board start() {
        return start(Rules.STANDARD);
    }

    public static Board start(Rules rules) {
        return atStartOfGame(rules, fullRing(rules), true);
    }

    /** The board for a text such as "4,4,4/0/4,4,4/0/s". You are the side that is to move. */
    public static Board fromText(String text) {
        return fromText(text, Rules.STANDARD);
    }

    public static Board fromText(String text, Rules rules) {
        String plain = text.replaceAll("\\s", "");
        String[] parts = plain.split("/");
        if (!plain.matches("(\\d+(,\\d+)*/\\d+/){2}[sn]")
                || parts[0].split(",").length != parts[2].split(",").length) {
            throw new IllegalArgumentException(
                    "\"" + text + "\" is not a position such as 4,4,4/0/4,4,4/0/s");
        }
        int[] ring = numbers(String.join(",", Arrays.copyOf(parts, 4)));
        boolean isSouth = parts[4].equals("s");
        Rules sized = new Rules(ring.length / 2 - 1, rules.stones, rules.capture, rules.leftovers,
                rules.pie, rules.endAtMajority);
        return atStartOfGame(sized, isSouth ? ring : turned(ring), isSouth);
    }

    /** The pits that the side to move may play, and then SWAP if it is on offer. */
    public List<Integer> legalMoves() {
        List<Integer> moves = new ArrayList<>();
        for (int pit = 1; pit <= rules.pits && !isOver; pit++) {
            if (ring[indexOf(pit)] > 0) {
                moves.add(pit);
            }
        }
        if (canSwap) {
            moves.add(SWAP);
        }
        return moves;
    }

    /** The board after a move by the side to move. This board stays as it is. */
    public Board play(int move) {
        checkUnchanged();
        if (move == SWAP && canSwap) {
            return new Board(rules, turned(ring), !myTurn, !isSouth, Swap.NEVER, timeMs);
        }
        if (isOver || move < 1 || move > rules.pits || ring[indexOf(move)] == 0) {
            throw new IllegalArgumentException(
                    move + " is not among the legal moves " + legalMoves() + " of " + this);
        }
        int[] after = ring.clone();
        boolean again = sow(after, indexOf(move));
        Swap offer = Swap.NEVER;
        if (swap == Swap.AFTER_THIS_TURN) {
            again &= !rules.pie.equals("after-move");
            offer = again ? Swap.AFTER_THIS_TURN : Swap.NOW;
        }
        return new Board(rules, after, myTurn == again, isSouth, offer, timeMs);
    }

    /** Whether the game has ended. The stores are then the final score. */
    public boolean isOver() {
        return isOver;
    }

    /** How many more stones my store holds than theirs. */
    public int lead() {
        return myStore - theirStore;
    }

    @Override
    public boolean equals(Object object) {
        if (!(object instanceof Board)) {
            return false;
        }
        Board other = (Board) object;
        return Arrays.equals(ring, other.ring) && myTurn == other.myTurn
                && isSouth == other.isSouth && swap == other.swap;
    }

    @Override
    public int hashCode() {
        return 2 * Arrays.hashCode(ring) + (myTurn ? 1 : 0);
    }

    /** The text that `kalah solve` takes: South's pits and store, North's, and the mover. */
    @Override
    public String toString() {
        StringBuilder text = new StringBuilder();
        int[] southFirst = isSouth ? ring : turned(ring);
        for (int at = 0; at < ring.length; at++) {
            text.append(southFirst[at]).append(at % (rules.pits + 1) < rules.pits - 1 ? ',' : '/');
        }
        return text.append(myTurn == isSouth ? 's' : 'n').toString();
    }

    /** Whether a game that begins with this ring, and me to move, has a swap to come. */
    static boolean leadsToSwap(Rules rules, int[] ring, boolean isSouth) {
        return !rules.pie.equals("off") && isSouth && Arrays.equals(ring, fullRing(rules));
    }

    /** The numbers in a text such as "4,0,12". */
    static int[] numbers(String text) {
        String[] parts = text.split(",");
        int[] numbers = new int[parts.length];
        for (int at = 0; at < parts.length; at++) {
            numbers[at] = Integer.parseInt(parts[at]);
        }
        return numbers;
    }

    private static Board atStartOfGame(Rules rules, int[] ring, boolean isSouth) {
        Swap swap = leadsToSwap(rules, ring, isSouth) ? Swap.AFTER_THIS_TURN : Swap.NEVER;
        return new Board(rules, ring, true, isSouth, swap, 1000);
    }

    private static int[] fullRing(Rules rules) {
        int[] ring = new int[2 * rules.pits + 2];
        Arrays.fill(ring, 0, rules.pits, rules.stones);
        Arrays.fill(ring, rules.pits + 1, ring.length - 1, rules.stones);
        return ring;
    }

    /** The ring as the other side sees it. */
    private static int[] turned(int[] ring) {
        int[] turned = new int[ring.length];
        for (int at = 0; at < ring.length; at++) {
            turned[at] = ring[(at + ring.length / 2) % ring.length];
        }
        return turned;
    }

    /** Where a pit of the side to move is in the ring. */
    private int indexOf(int pit) {
        return myTurn ? pit - 1 : rules.pits + pit;
    }

    /** Java cannot forbid writing to an array, so a change is reported here. */
    private void checkUnchanged() {
        for (int at = 0; at < rules.pits; at++) {
            if (myPits[at] != ring[at] || theirPits[at] != ring[rules.pits + 1 + at]) {
                throw new IllegalStateException("Your code changed myPits or theirPits of a board."
                        + " Change a copy instead: int[] pits = board.myPits.clone();");
            }
        }
    }

    /** Sows from this place in the ring, and says whether the last stone fell in the store. */
    private boolean sow(int[] after, int from) {
        int pits = rules.pits;
        int store = myTurn ? pits : 2 * pits + 1;
        int skipped = myTurn ? 2 * pits + 1 : pits;
        int at = from;
        int stones = after[at];
        after[at] = 0;
        while (stones > 0) {
            at = at + 1 < after.length ? at + 1 : 0;
            if (at != skipped) {
                after[at]++;
                stones--;
            }
        }

        int facing = 2 * pits - at;
        boolean inOwnRow = store - pits <= at && at < store;
        boolean mayCapture = inOwnRow && after[at] == 1 && !rules.capture.equals("never");
        if (mayCapture && (after[facing] > 0 || rules.capture.equals("always"))) {
            after[store] += 1 + after[facing];
            after[at] = 0;
            after[facing] = 0;
        }
        return at == store;
    }

    /** Says whether the game is over, and banks the leftovers if a row is empty. */
    private static boolean finish(int[] ring, Rules rules) {
        int pits = rules.pits;
        int last = ring.length - 1;
        int mine = 0;
        int theirs = 0;
        for (int at = 0; at < pits; at++) {
            mine += ring[at];
            theirs += ring[pits + 1 + at];
        }
        if (mine > 0 && theirs > 0) {
            return rules.endAtMajority && Math.abs(ring[pits] - ring[last]) > mine + theirs;
        }
        boolean toFinisher = rules.leftovers.equals("finisher");
        ring[pits] += toFinisher ? theirs : mine;
        ring[last] += toFinisher ? mine : theirs;
        Arrays.fill(ring, 0, pits, 0);
        Arrays.fill(ring, pits + 1, last, 0);
        return true;
    }
}
