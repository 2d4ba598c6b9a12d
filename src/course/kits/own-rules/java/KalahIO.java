import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Reads the referee's lines and writes your answers. It knows no rules. Leave it as it is. */
public final class KalahIO {
    /** What you write. */
    public interface Player {
        boolean sow(Position position, int pit);

        int chooseMove(Position position);
    }

    /** The stones, as the side to move sees them, and the rules in force. */
    public static final class Position {
        public int[] myPits;
        public int myStore;
        public int[] theirPits;
        public int theirStore;
        public String capture;
        public String leftovers;
        public boolean endAtMajority;
        public int timeMs;

        public Position copy() {
            Position other = new Position();
            other.myPits = myPits.clone();
            other.myStore = myStore;
            other.theirPits = theirPits.clone();
            other.theirStore = theirStore;
            other.capture = capture;
            other.leftovers = leftovers;
            other.endAtMajority = endAtMajority;
            other.timeMs = timeMs;
            return other;
        }
    }

    private KalahIO() {}

    /** Answers the referee, or saved input if an argument names such a file. */
    public static void run(String[] args, Player player) throws IOException {
        try (BufferedReader lines =
                new BufferedReader(new InputStreamReader(input(args), StandardCharsets.UTF_8))) {
            String start = "";
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                String type = field(line, "type");
                String turnId = "\"turn_id\":" + field(line, "turn_id");
                if (type.equals("start")) {
                    start = line;
                    System.out.println("{\"type\":\"ready\"}");
                } else if (type.equals("sow")) {
                    Position position = read(start, line);
                    boolean again = player.sow(position, numbers(line, "pit")[0]);
                    System.out.println("{\"type\":\"board\"," + turnId
                            + ",\"my_pits\":" + Arrays.toString(position.myPits)
                            + ",\"my_store\":" + position.myStore
                            + ",\"their_pits\":" + Arrays.toString(position.theirPits)
                            + ",\"their_store\":" + position.theirStore
                            + ",\"again\":" + again + "}");
                } else if (type.equals("turn")) {
                    Position position = read(start, line);
                    position.timeMs = numbers(line, "time_ms")[0];
                    int pit = player.chooseMove(position);
                    System.out.println("{\"type\":\"move\"," + turnId + ",\"pit\":" + pit + "}");
                }
                System.out.flush();
            }
        }
    }

    private static InputStream input(String[] args) {
        for (String path : args) {
            try (InputStream file = new FileInputStream(path)) {
                byte[] head = new byte[32];
                if (file.read(head) > 0
                        && new String(head, StandardCharsets.UTF_8).contains("\"type\":\"start\"")) {
                    return new FileInputStream(path);
                }
            } catch (IOException notAFile) {
                // The argument is the bot's own.
            }
        }
        return System.in;
    }

    private static Position read(String start, String line) {
        Position position = new Position();
        position.myPits = numbers(line, "my_pits");
        position.myStore = numbers(line, "my_store")[0];
        position.theirPits = numbers(line, "their_pits");
        position.theirStore = numbers(line, "their_store")[0];
        position.capture = field(start, "capture");
        position.leftovers = field(start, "leftovers");
        position.endAtMajority = field(start, "end_at_majority").equals("true");
        return position;
    }

    private static int[] numbers(String line, String name) {
        return Arrays.stream(field(line, name).split(",")).mapToInt(Integer::parseInt).toArray();
    }

    /** A field's text, without its quotes or brackets. The referee's lines are flat and plain. */
    private static String field(String line, String name) {
        int key = line.indexOf("\"" + name + "\":");
        if (key < 0) {
            return "";
        }
        String rest = line.substring(key + name.length() + 3);
        boolean isEnclosed = rest.startsWith("[") || rest.startsWith("\"");
        return isEnclosed ? rest.substring(1).split("[\\]\"]")[0] : rest.split("[,}]")[0];
    }
}
