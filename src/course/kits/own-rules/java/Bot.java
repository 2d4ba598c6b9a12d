import java.io.IOException;

/** Your own rules, and your bot. README.md explains the rules. Add any classes that you like. */
public class Bot implements KalahIO.Player {
    /** Plays one of my pits by changing the position. Returns whether I move again. */
    @Override
    public boolean sow(KalahIO.Position position, int pit) {
        int stones = position.myPits[pit - 1];
        position.myPits[pit - 1] = 0;
        System.out.println(stones + " stones are waiting to be sown");
        return false;
    }

    /** Returns the pit to play in a game. To try a move first, sow it on position.copy(). */
    @Override
    public int chooseMove(KalahIO.Position position) {
        int pit = 1;
        while (position.myPits[pit - 1] == 0) {
            pit++;
        }
        return pit;
    }

    public static void main(String[] args) throws IOException {
        KalahIO.run(args, new Bot());
    }
}
