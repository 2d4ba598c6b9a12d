import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Random;

/** The talk with the referee. There is no need to change this file. */
public final class Kalah {
    /** What a bot is: something that chooses a move. */
    public interface Player {
        int chooseMove(Board board);
    }

    /** Random numbers that are the same whenever a game is played again. */
    public static final Random RANDOM = new Random();

    private static String note = "";
    private static boolean beforeSwap;

    private Kalah() {}

    /** Adds a short remark to the move that you are about to return. Replays show it. */
    public static void note(Object text) {
        note = String.valueOf(text);
    }

    /** Plays a game with the referee, or from saved input if an argument names such a file. */
    public static void run(String[] args, Player player) throws IOException {
        try (InputStream input = openInput(args)) {
            BufferedReader lines =
                    new BufferedReader(new InputStreamReader(input, StandardCharsets.UTF_8));
            Board.Rules rules = null;
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                if (field(line, "type").equals("start")) {
                    rules = readRules(line);
                    RANDOM.setSeed(number(line, "seed"));
                    send("{\"type\":\"ready\"}");
                } else if (field(line, "type").equals("turn")) {
                    note = "";
                    Board board = readBoard(rules, line);
                    int move = player.chooseMove(board);
                    answer(number(line, "turn_id"), move, board.canSwap && move == Board.SWAP);
                }
            }
        }
    }

    private static InputStream openInput(String[] args) throws IOException {
        for (String argument : args) {
            if (isSavedInput(argument)) {
                return new FileInputStream(argument);
            }
        }
        if (System.getenv("KALAH_SCRATCH") == null) {
            System.err.println("No argument names a saved input file, so the bot reads stdin.");
            System.err.println("To see it play, run `kalah play .` in its folder.");
        }
        return System.in;
    }

    private static boolean isSavedInput(String path) {
        try (InputStream file = new FileInputStream(path)) {
            byte[] head = new byte[32];
            return file.read(head) > 0
                    && new String(head, StandardCharsets.UTF_8).contains("\"type\":\"start\"");
        } catch (IOException notAFile) {
            return false;
        }
    }

    private static Board.Rules readRules(String line) {
        return new Board.Rules(number(line, "pits"), number(line, "stones"), field(line, "capture"),
                field(line, "leftovers"), field(line, "pie"),
                field(line, "end_at_majority").equals("true"));
    }

    private static Board readBoard(Board.Rules rules, String line) {
        int[] ring = Board.numbers(String.join(",", field(line, "my_pits"), field(line, "my_store"),
                field(line, "their_pits"), field(line, "their_store")));
        boolean isSouth = field(line, "side").equals("south");

        // Under a pie rule, the swap is offered after South's first turn from the start.
        if (number(line, "turn_id") == 1) {
            beforeSwap = Board.leadsToSwap(rules, ring, isSouth);
        }
        beforeSwap &= isSouth && field(line, "their_moves").isEmpty();
        Board.Swap swap = beforeSwap ? Board.Swap.AFTER_THIS_TURN : Board.Swap.NEVER;
        if (field(line, "can_swap").equals("true")) {
            swap = Board.Swap.NOW;
        }
        return new Board(rules, ring, true, isSouth, swap, number(line, "time_ms"));
    }

    private static void answer(int turnId, int move, boolean swaps) {
        StringBuilder reply = new StringBuilder("{\"type\":");
        reply.append(swaps ? "\"swap\"" : "\"move\",\"pit\":" + move);
        reply.append(",\"turn_id\":").append(turnId);
        if (!note.isEmpty()) {
            reply.append(",\"note\":\"");
            for (char letter : note.toCharArray()) {
                if (letter < ' ' || letter > '~' || letter == '"' || letter == '\\') {
                    reply.append("\\u").append(Integer.toHexString(0x10000 + letter), 1, 5);
                } else {
                    reply.append(letter);
                }
            }
            reply.append('"');
        }
        send(reply.append('}').toString());
    }

    private static void send(String reply) {
        System.out.println(reply);
        System.out.flush();
    }

    /** A field's text, without its quotes or brackets. The referee's lines are flat and plain. */
    private static String field(String line, String name) {
        int key = line.indexOf("\"" + name + "\":");
        if (key < 0) {
            return "";
        }
        int start = key + name.length() + 3;
        char first = line.charAt(start);
        if (first == '"' || first == '[') {
            return line.substring(start + 1, line.indexOf(first == '[' ? ']' : '"', start + 1));
        }
        int comma = line.indexOf(',', start);
        return line.substring(start, comma < 0 ? line.indexOf('}', start) : comma);
    }

    private static int number(String line, String name) {
        return Integer.parseInt(field(line, name));
    }
}
