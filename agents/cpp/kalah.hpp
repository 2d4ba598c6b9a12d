// The board, and the talk with the referee. There is no need to change this file.
#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

namespace kalah {

// The move that changes seats. It exists only under a pie rule.
constexpr int SWAP = -1;

// The rules in force. Rules{} is the standard game.
struct Rules {
    int pits = 6;
    int stones = 4;
    enum class Capture { NeedsOpposite, Always, Never } capture{};
    enum class Leftovers { Owner, Finisher } leftovers{};
    enum class Pie { Off, AfterTurn, AfterMove } pie{};
    bool end_at_majority = false;
};

// A position. "My" always means your bot, whoever is to move.
// Pits are numbered from 1, so the stones in pit 1 are my_pits[0].
// Assigning a board copies all of it, so a change to one board never reaches another.
// Boards can be compared with ==, printed with <<, and used as the keys of any set or map.
struct Board {
    // Only the first rules.pits places are in use; the rest hold 0.
    using Row = std::array<short, 16>;

    Rules rules;
    Row my_pits{};
    Row their_pits{};
    int my_store = 0;
    int their_store = 0;
    int time_ms = 0;  // the most milliseconds that this move may take
    bool my_turn = true;
    bool can_swap = false;
    bool before_swap = false;
    bool is_south = true;

    // The board on which a game begins, with you to move.
    static Board start(const Rules &rules = {}) {
        Board board;
        board.rules = rules;
        std::fill_n(board.my_pits.begin(), rules.pits, static_cast<short>(rules.stones));
        board.their_pits = board.my_pits;
        board.time_ms = 1000;
        board.before_swap = rules.pie != Rules::Pie::Off;
        return board;
    }

    // The board for a text such as "4,4,4/0/4,4,4/0/s". You are the side that is to move.
    static Board from_text(const std::string &text, const Rules &rules = {}) {
        std::istringstream parts(text);
        Board board;
        Row south_store{}, north_store{};
        std::string mover, more;
        int pits = read_part(parts, board.my_pits);
        if (pits == 0 || read_part(parts, south_store) != 1 ||
            read_part(parts, board.their_pits) != pits || read_part(parts, north_store) != 1 ||
            !(parts >> mover) || (mover != "s" && mover != "n") || parts >> more) {
            throw std::invalid_argument('"' + text + "\" is not a position such as 4,4,4/0/4,4,4/0/s");
        }
        board.rules = rules;
        board.rules.pits = pits;
        board.my_store = south_store[0];
        board.their_store = north_store[0];
        board.time_ms = 1000;
        if (mover == "n") board.change_sides();
        board.bank_leftovers();
        board.before_swap = board.leads_to_swap();
        return board;
    }

    // The text that `kalah solve` takes: South's pits and store, North's, and the mover.
    std::string to_text() const {
        Board seen = *this;
        if (!is_south) seen.change_sides();
        std::string text;
        for (int side = 0; side < 2; side++, seen.change_sides()) {
            for (int at = 0; at < rules.pits; at++) {
                text += (at == 0 ? "" : ",") + std::to_string(seen.my_pits[at]);
            }
            text += '/' + std::to_string(seen.my_store) + '/';
        }
        return text + (my_turn == is_south ? 's' : 'n');
    }

    // The pits that the side to move may play, and then SWAP if it is on offer.
    std::vector<int> legal_moves() const {
        std::vector<int> moves;
        if (is_over()) return moves;
        moves.reserve(rules.pits + 1);
        const Row &row = my_turn ? my_pits : their_pits;
        for (int pit = 1; pit <= rules.pits; pit++) {
            if (row[pit - 1] > 0) moves.push_back(pit);
        }
        if (can_swap) moves.push_back(SWAP);
        return moves;
    }

    // The board after a move by the side to move. This board stays as it is.
    Board play(int move) const {
        const Row &row = my_turn ? my_pits : their_pits;
        bool holds_stones = move >= 1 && move <= rules.pits && row[move - 1] > 0;
        if (is_over() || !(move == SWAP ? can_swap : holds_stones)) {
            throw std::invalid_argument(std::to_string(move) + " is not among the legal moves of " +
                                        to_text());
        }
        Board after = *this;
        bool again = false;
        if (move == SWAP) {
            after.change_sides();
        } else if (my_turn) {
            again = after.sow(move);
        } else {
            after.change_sides();
            again = after.sow(move);
            after.change_sides();
        }
        if (before_swap && rules.pie == Rules::Pie::AfterMove) again = false;
        after.my_turn = my_turn == again;
        after.can_swap = before_swap && !again && !after.is_over();
        after.before_swap = before_swap && again && !after.is_over();
        return after;
    }

    // Whether the game has ended. The stores are then the final score.
    bool is_over() const {
        int mine = sum(my_pits), theirs = sum(their_pits);
        bool has_majority = rules.end_at_majority && std::abs(lead()) > mine + theirs;
        return mine == 0 || theirs == 0 || has_majority;
    }

    // How many more stones my store holds than theirs.
    int lead() const { return my_store - their_store; }

    // The stones in a row.
    static int sum(const Row &row) {
        int total = 0;
        for (int stones : row) total += stones;
        return total;
    }

    // Whether a game that begins with this board has a swap to come.
    bool leads_to_swap() const {
        Board board = *this;
        board.before_swap = true;
        return board == start(rules);
    }

    bool operator==(const Board &other) const { return key() == other.key(); }
    bool operator!=(const Board &other) const { return key() != other.key(); }
    bool operator<(const Board &other) const { return key() < other.key(); }

    friend std::ostream &operator<<(std::ostream &out, const Board &board) {
        return out << board.to_text();
    }

  private:
    // All that tells two positions apart, which time_ms does not.
    std::tuple<Row, Row, std::array<int, 7>> key() const {
        return {my_pits,
                their_pits,
                {rules.pits, my_store, their_store, my_turn, is_south, can_swap, before_swap}};
    }

    // Reads the likes of "4,0,12/". Returns how many numbers there were, or 0.
    static int read_part(std::istream &parts, Row &numbers) {
        char separator = ',';
        std::size_t count = 0;
        for (; count < numbers.size() && separator == ','; count++) {
            if (!(parts >> numbers[count] >> separator) || numbers[count] < 0) return 0;
        }
        return separator == '/' ? static_cast<int>(count) : 0;
    }

    void change_sides() {
        std::swap(my_pits, their_pits);
        std::swap(my_store, their_store);
        is_south = !is_south;
    }

    void bank_leftovers() {
        int mine = sum(my_pits), theirs = sum(their_pits);
        if (mine > 0 && theirs > 0) return;
        if (rules.leftovers == Rules::Leftovers::Finisher) std::swap(mine, theirs);
        my_store += mine;
        their_store += theirs;
        my_pits = their_pits = Row{};
    }

    // Plays one of my pits, and says whether the last stone fell in my store.
    bool sow(int pit) {
        int store = rules.pits, at = pit - 1, stones = my_pits[at];
        my_pits[at] = 0;
        for (; stones > 0; stones--) {
            at = at == 2 * store ? 0 : at + 1;
            if (at < store) my_pits[at]++;
            else if (at == store) my_store++;
            else their_pits[at - store - 1]++;
        }

        int facing = store - 1 - at;
        bool may_capture = at < store && my_pits[at] == 1 && rules.capture != Rules::Capture::Never;
        if (may_capture && (their_pits[facing] > 0 || rules.capture == Rules::Capture::Always)) {
            my_store += 1 + their_pits[facing];
            my_pits[at] = their_pits[facing] = 0;
        }
        bank_leftovers();
        return at == store;
    }
};

namespace detail {

inline std::string remark;

// One line from the referee. Those are flat, with no spaces.
struct Message {
    std::string line;

    const char *field(const std::string &name) const {
        std::size_t key = line.find('"' + name + "\":");
        return key == std::string::npos ? "" : line.c_str() + key + name.size() + 3;
    }

    bool is(const std::string &name, const std::string &value) const {
        return line.find('"' + name + "\":" + value) != std::string::npos;
    }

    int number(const std::string &name) const { return std::atoi(field(name)); }

    Board::Row row(const std::string &name) const {
        Board::Row row{};
        const char *list = field(name);
        for (std::size_t at = 0; at < row.size() && (*list == '[' || *list == ','); at++) {
            char *end;
            row[at] = static_cast<short>(std::strtol(list + 1, &end, 10));
            list = end;
        }
        return row;
    }
};

inline Rules read_rules(const Message &start) {
    Rules rules;
    rules.pits = start.number("pits");
    rules.stones = start.number("stones");
    if (start.is("capture", "\"always\"")) rules.capture = Rules::Capture::Always;
    if (start.is("capture", "\"never\"")) rules.capture = Rules::Capture::Never;
    if (start.is("leftovers", "\"finisher\"")) rules.leftovers = Rules::Leftovers::Finisher;
    if (start.is("pie", "\"after-turn\"")) rules.pie = Rules::Pie::AfterTurn;
    if (start.is("pie", "\"after-move\"")) rules.pie = Rules::Pie::AfterMove;
    rules.end_at_majority = start.is("end_at_majority", "true");
    return rules;
}

inline void read_turn(const Message &turn, Board &board) {
    board.my_pits = turn.row("my_pits");
    board.their_pits = turn.row("their_pits");
    board.my_store = turn.number("my_store");
    board.their_store = turn.number("their_store");
    board.can_swap = turn.is("can_swap", "true");
    board.time_ms = turn.number("time_ms");
    board.is_south = turn.is("side", "\"south\"");

    // Under a pie rule, the swap is offered after South's first turn from the start.
    if (turn.number("turn_id") == 1) board.before_swap = board.leads_to_swap();
    board.before_swap &= board.is_south && turn.is("their_moves", "[]");
}

inline std::istream &open_input(int argc, char **argv) {
    static std::ifstream file;
    for (int at = 1; at < argc; at++) {
        std::string head(32, ' ');
        std::ifstream(argv[at]).read(head.data(), 32);
        if (Message{head}.is("type", "\"start\"")) {
            file.open(argv[at]);
            return file;
        }
    }
    if (!std::getenv("KALAH_SCRATCH")) {
        std::cerr << "No argument names a saved input file, so the bot reads stdin.\n"
                  << "To see it play, run `kalah play .` in its folder.\n";
    }
    return std::cin;
}

inline std::string reply(int turn_id, int move, bool swaps) {
    std::string text = swaps ? R"({"type":"swap")" : R"({"type":"move")";
    text += ",\"turn_id\":" + std::to_string(turn_id);
    if (!swaps) text += ",\"pit\":" + std::to_string(move);
    if (remark.empty()) return text + '}';
    text += ",\"note\":\"";
    for (char letter : remark) {
        if (letter == '"' || letter == '\\') text += '\\';
        text += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
    return text + "\"}";
}

}  // namespace detail

// Adds a short remark to the move that you are about to return. Replays show it.
inline void note(const std::string &text) { detail::remark = text; }

// Plays a game with the referee, or from saved input if an argument names such a file.
// It seeds std::rand(), so that a game goes the same way whenever it is played again.
template <typename ChooseMove>
int run(int argc, char **argv, ChooseMove choose_move) {
    std::istream &input = detail::open_input(argc, argv);
    Board board;
    detail::Message message;
    while (std::getline(input, message.line)) {
        if (message.is("type", "\"start\"")) {
            board.rules = detail::read_rules(message);
            std::srand(static_cast<unsigned>(message.number("seed")));
            std::cout << R"({"type":"ready"})" << std::endl;
        } else if (message.is("type", "\"turn\"")) {
            detail::read_turn(message, board);
            note("");
            int move = choose_move(Board(board));
            bool swaps = board.can_swap && move == SWAP;
            std::cout << detail::reply(message.number("turn_id"), move, swaps) << std::endl;
        }
    }
    return 0;
}

}  // namespace kalah

template <>
struct std::hash<kalah::Board> {
    std::size_t operator()(const kalah::Board &board) const noexcept {
        unsigned long long mixed = board.my_turn;
        auto add = [&](int number) { mixed = (mixed + number) * 0x9E3779B97F4A7C15ULL; };
        for (int at = 0; at < board.rules.pits; at++) {
            add(board.my_pits[at]);
            add(board.their_pits[at]);
        }
        add(board.my_store);
        add(board.their_store);
        return static_cast<std::size_t>(mixed ^ (mixed >> 32));
    }
};
