import java.io.IOException;
import java.util.List;

/** Your bot. README.md lists all that a board can tell you. */
public class Bot implements Kalah.Player {
    /** Returns the pit to play. Pit 1 is the furthest from your store. */
    @Override
    public int chooseMove(Board board) {
        List<Integer> moves = board.legalMoves();
        for (int move : moves) {
            Board after = board.play(move);
            if (after.myTurn) {
                Kalah.note("an extra turn");
                return move;
            }
        }
        return moves.get(Kalah.RANDOM.nextInt(moves.size()));
    }

    public static void main(String[] args) throws IOException {
        Kalah.run(args, new Bot());
    }
}
