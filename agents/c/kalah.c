/* The board, and the talk with the referee. There is no need to change this file. */
#include "kalah.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char remark[256];

static int sum(const short row[MAX_PITS]) {
    int total = 0;
    for (int at = 0; at < MAX_PITS; at++) total += row[at];
    return total;
}

int lead(const Board *board) { return board->my_store - board->their_store; }

bool is_over(const Board *board) {
    int mine = sum(board->my_pits), theirs = sum(board->their_pits);
    bool has_majority = board->rules->end_at_majority && abs(lead(board)) > mine + theirs;
    return mine == 0 || theirs == 0 || has_majority;
}

int legal_moves(const Board *board, int moves[MAX_MOVES]) {
    if (is_over(board)) return 0;
    const short *row = board->my_turn ? board->my_pits : board->their_pits;
    int count = 0;
    for (int pit = 1; pit <= board->rules->pits; pit++) {
        if (row[pit - 1] > 0) moves[count++] = pit;
    }
    if (board->can_swap) moves[count++] = SWAP;
    return count;
}

static void change_sides(Board *board) {
    Board before = *board;
    memcpy(board->my_pits, before.their_pits, sizeof before.my_pits);
    memcpy(board->their_pits, before.my_pits, sizeof before.my_pits);
    board->my_store = before.their_store;
    board->their_store = before.my_store;
    board->is_south = !before.is_south;
}

static void bank_leftovers(Board *board) {
    int mine = sum(board->my_pits), theirs = sum(board->their_pits);
    if (mine > 0 && theirs > 0) return;
    board->my_store += board->rules->leftovers == LEFTOVERS_FINISHER ? theirs : mine;
    board->their_store += board->rules->leftovers == LEFTOVERS_FINISHER ? mine : theirs;
    memset(board->my_pits, 0, sizeof board->my_pits);
    memset(board->their_pits, 0, sizeof board->their_pits);
}

/* Plays one of my pits, and says whether the last stone fell in my store. */
static bool sow(Board *board, int pit) {
    const Rules *rules = board->rules;
    int store = rules->pits, at = pit - 1, stones = board->my_pits[at];
    board->my_pits[at] = 0;
    for (; stones > 0; stones--) {
        at = at == 2 * store ? 0 : at + 1;
        if (at < store) board->my_pits[at]++;
        else if (at == store) board->my_store++;
        else board->their_pits[at - store - 1]++;
    }

    int facing = store - 1 - at;
    bool may_capture = at < store && board->my_pits[at] == 1 && rules->capture != CAPTURE_NEVER;
    if (may_capture && (board->their_pits[facing] > 0 || rules->capture == CAPTURE_ALWAYS)) {
        board->my_store += 1 + board->their_pits[facing];
        board->my_pits[at] = board->their_pits[facing] = 0;
    }
    bank_leftovers(board);
    return at == store;
}

Board play(const Board *board, int move) {
    const short *row = board->my_turn ? board->my_pits : board->their_pits;
    bool holds_stones = move >= 1 && move <= board->rules->pits && row[move - 1] > 0;
    if (is_over(board) || !(move == SWAP ? board->can_swap : holds_stones)) {
        char text[MAX_BOARD_TEXT];
        fprintf(stderr, "%d is not among the legal moves of %s\n", move, board_to_text(board, text));
        abort();
    }
    Board after = *board;
    bool again = false;
    if (move == SWAP) {
        change_sides(&after);
    } else if (board->my_turn) {
        again = sow(&after, move);
    } else {
        change_sides(&after);
        again = sow(&after, move);
        change_sides(&after);
    }
    if (board->before_swap && board->rules->pie == PIE_AFTER_MOVE) again = false;
    after.my_turn = board->my_turn == again;
    after.can_swap = board->before_swap && !again && !is_over(&after);
    after.before_swap = board->before_swap && again && !is_over(&after);
    return after;
}

static const Rules *standard_rules(int pits) {
    static Rules for_size[MAX_PITS + 1];
    for_size[pits].pits = pits;
    for_size[pits].stones = 4;
    return &for_size[pits];
}

Board board_start(const Rules *rules) {
    if (!rules) rules = standard_rules(6);
    Board board = {.rules = rules, .time_ms = 1000, .my_turn = true, .is_south = true};
    for (int at = 0; at < rules->pits; at++) {
        board.my_pits[at] = board.their_pits[at] = (short)rules->stones;
    }
    board.before_swap = rules->pie != PIE_OFF;
    return board;
}

/* Whether a game that begins with this board has a swap to come. */
static bool leads_to_swap(Board board) {
    Board start = board_start(board.rules);
    board.before_swap = true;
    return board_equals(&board, &start);
}

/* Reads the likes of "4,0,12/", and moves past it. Returns how many numbers there were, or 0. */
static int read_part(const char **text, short numbers[MAX_PITS]) {
    for (int count = 1; count <= MAX_PITS; count++) {
        char separator;
        int length = 0;
        if (sscanf(*text, "%4hd %c%n", &numbers[count - 1], &separator, &length) != 2) return 0;
        *text += length;
        if (numbers[count - 1] < 0) return 0;
        if (separator != ',') return separator == '/' ? count : 0;
    }
    return 0;
}

Board board_from_text(const char *text, const Rules *rules) {
    Board board = {.time_ms = 1000, .my_turn = true, .is_south = true};
    const char *rest = text;
    short south_store[MAX_PITS], north_store[MAX_PITS];
    char mover, more;
    int pits = read_part(&rest, board.my_pits);
    if (pits == 0 || read_part(&rest, south_store) != 1 ||
        read_part(&rest, board.their_pits) != pits || read_part(&rest, north_store) != 1 ||
        sscanf(rest, " %c %c", &mover, &more) != 1 || (mover != 's' && mover != 'n')) {
        fprintf(stderr, "\"%s\" is not a position such as 4,4,4/0/4,4,4/0/s\n", text);
        abort();
    }
    if (rules && rules->pits != pits) {
        fprintf(stderr, "%s has %d pits a side, but the rules have %d\n", text, pits, rules->pits);
        abort();
    }
    board.rules = rules ? rules : standard_rules(pits);
    board.my_store = south_store[0];
    board.their_store = north_store[0];
    if (mover == 'n') change_sides(&board);
    bank_leftovers(&board);
    board.before_swap = leads_to_swap(board);
    return board;
}

char *board_to_text(const Board *board, char text[MAX_BOARD_TEXT]) {
    Board seen = *board;
    if (!seen.is_south) change_sides(&seen);
    char *end = text;
    for (int side = 0; side < 2; side++, change_sides(&seen)) {
        for (int at = 0; at < seen.rules->pits; at++) {
            end += sprintf(end, at == 0 ? "%d" : ",%d", seen.my_pits[at]);
        }
        end += sprintf(end, "/%d/", seen.my_store);
    }
    strcpy(end, board->my_turn == board->is_south ? "s" : "n");
    return text;
}

bool board_equals(const Board *a, const Board *b) {
    return a->rules->pits == b->rules->pits &&
           memcmp(a->my_pits, b->my_pits, sizeof a->my_pits) == 0 &&
           memcmp(a->their_pits, b->their_pits, sizeof a->their_pits) == 0 &&
           a->my_store == b->my_store && a->their_store == b->their_store &&
           a->my_turn == b->my_turn && a->is_south == b->is_south && a->can_swap == b->can_swap &&
           a->before_swap == b->before_swap;
}

unsigned long long board_hash(const Board *board) {
    const unsigned long long mixer = 0x9E3779B97F4A7C15ULL;
    unsigned long long hash = board->my_turn;
    for (int at = 0; at < board->rules->pits; at++) {
        hash = ((hash * mixer) + board->my_pits[at]) * mixer + board->their_pits[at];
    }
    hash = (((hash * mixer) + board->my_store) * mixer + board->their_store) * mixer;
    return hash ^ (hash >> 32);
}

void note(const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(remark, sizeof remark, format, values);
    va_end(values);
}

/* What follows a field's name. The referee's lines are flat, with no spaces. */
static const char *field(const char *line, const char *name) {
    char key[32];
    snprintf(key, sizeof key, "\"%s\":", name);
    const char *found = strstr(line, key);
    return found ? found + strlen(key) : "";
}

static bool field_is(const char *line, const char *name, const char *value) {
    return strncmp(field(line, name), value, strlen(value)) == 0;
}

static void read_row(const char *list, short row[MAX_PITS]) {
    for (int at = 0; at < MAX_PITS && (*list == '[' || *list == ','); at++) {
        char *end;
        row[at] = (short)strtol(list + 1, &end, 10);
        list = end;
    }
}

static Rules read_rules(const char *line) {
    Rules rules = {.pits = atoi(field(line, "pits")), .stones = atoi(field(line, "stones"))};
    if (field_is(line, "capture", "\"always\"")) rules.capture = CAPTURE_ALWAYS;
    if (field_is(line, "capture", "\"never\"")) rules.capture = CAPTURE_NEVER;
    if (field_is(line, "leftovers", "\"finisher\"")) rules.leftovers = LEFTOVERS_FINISHER;
    if (field_is(line, "pie", "\"after-turn\"")) rules.pie = PIE_AFTER_TURN;
    if (field_is(line, "pie", "\"after-move\"")) rules.pie = PIE_AFTER_MOVE;
    rules.end_at_majority = field_is(line, "end_at_majority", "true");
    return rules;
}

static Board read_board(const Rules *rules, const char *line) {
    static bool before_swap;
    Board board = {.rules = rules, .my_turn = true};
    read_row(field(line, "my_pits"), board.my_pits);
    read_row(field(line, "their_pits"), board.their_pits);
    board.my_store = atoi(field(line, "my_store"));
    board.their_store = atoi(field(line, "their_store"));
    board.can_swap = field_is(line, "can_swap", "true");
    board.time_ms = atoi(field(line, "time_ms"));
    board.is_south = field_is(line, "side", "\"south\"");

    /* Under a pie rule, the swap is offered after South's first turn from the start. */
    if (atoi(field(line, "turn_id")) == 1) before_swap = leads_to_swap(board);
    before_swap &= board.is_south && field_is(line, "their_moves", "[]");
    board.before_swap = before_swap;
    return board;
}

static void answer(int turn_id, int move, bool can_swap) {
    if (can_swap && move == SWAP) printf("{\"type\":\"swap\",\"turn_id\":%d", turn_id);
    else printf("{\"type\":\"move\",\"turn_id\":%d,\"pit\":%d", turn_id, move);
    if (remark[0]) {
        printf(",\"note\":\"");
        for (const unsigned char *letter = (unsigned char *)remark; *letter; letter++) {
            if (*letter < ' ' || *letter == '"' || *letter == '\\') printf("\\u%04x", *letter);
            else putchar(*letter);
        }
        putchar('"');
    }
    puts("}");
}

static FILE *open_input(int argc, char **argv) {
    for (int at = 1; at < argc; at++) {
        FILE *file = fopen(argv[at], "r");
        if (!file) continue;
        char head[33] = "";
        if (fread(head, 1, 32, file) > 0 && strstr(head, "\"type\":\"start\"")) {
            rewind(file);
            return file;
        }
        fclose(file);
    }
    if (!getenv("KALAH_SCRATCH")) {
        fputs("No argument names a saved input file, so the bot reads stdin.\n", stderr);
        fputs("To see it play, run `kalah play .` in its folder.\n", stderr);
    }
    return stdin;
}

int kalah_run(int argc, char **argv, int (*choose_move)(const Board *board)) {
    FILE *input = open_input(argc, argv);
    /* Each line that you print goes out at once, so that a crash loses none. */
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
    static Rules rules;
    static char line[1 << 16];
    while (fgets(line, sizeof line, input)) {
        if (field_is(line, "type", "\"start\"")) {
            rules = read_rules(line);
            srand((unsigned)atoi(field(line, "seed")));
            puts("{\"type\":\"ready\"}");
        } else if (field_is(line, "type", "\"turn\"")) {
            Board board = read_board(&rules, line);
            remark[0] = '\0';
            answer(atoi(field(line, "turn_id")), choose_move(&board), board.can_swap);
        }
        fflush(stdout);
    }
    return 0;
}
