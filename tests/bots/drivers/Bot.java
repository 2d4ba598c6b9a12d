import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Walks the kit's board for `boards.rs`. */
public class Bot implements Kalah.Player {
    private final Set<Board> seen = new HashSet<>();
    private int checksum;

    private void add(int... numbers) {
        for (int number : numbers) {
            checksum = (checksum * 31 + number) % 1000003;
        }
    }

    private int walk(Board board, int depth) {
        seen.add(board);
        boolean over = board.isOver();
        add(board.myPits);
        add(board.theirPits);
        add(board.myStore, board.theirStore);
        add(board.myTurn && !over ? 1 : 0, board.canSwap ? 1 : 0, over ? 1 : 0);
        if (depth == 0) {
            return 1;
        }
        int leaves = 0;
        for (int move : board.legalMoves()) {
            leaves += walk(board.play(move), depth - 1);
        }
        return leaves;
    }

    @Override
    public int chooseMove(Board board) {
        if (board.timeMs == 0) {
            return -1;
        }
        checksum = 0;
        seen.clear();
        int leaves = walk(board, board.timeMs);
        List<Integer> moves = board.legalMoves();
        int move = moves.get(moves.size() - 1);
        int isStart = board.equals(Board.start(board.rules)) ? 1 : 0;
        int isSame = board.equals(Board.fromText(board.toString(), board.rules)) ? 1 : 0;
        Board after = Board.fromText(board.play(move).toString(), board.rules);
        Kalah.note("\"\u00e9\\ " + leaves + " " + checksum + " " + seen.size() + " " + isStart + " "
                + isSame + " " + after);
        System.out.print("a stray {");
        return move;
    }

    public static void main(String[] args) throws IOException {
        Kalah.run(args, new Bot());
    }
}
