/* Reads the referee's lines and writes your answers. It knows no rules. Leave it as it is. */
#ifndef KALAH_IO_H
#define KALAH_IO_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The stones, as the side to move sees them, and the rules in force. Assigning it copies it. */
typedef struct {
    int pits; /* how many places of each row are in use */
    int my_pits[16];
    int my_store;
    int their_pits[16];
    int their_store;
    char capture[16];
    char leftovers[16];
    bool end_at_majority;
    int time_ms;
} Position;

/* Where a field's value begins. The referee's lines are flat and plain. */
static inline const char *kalah_field(const char *line, const char *name) {
    char key[32];
    snprintf(key, sizeof key, "\"%s\":", name);
    const char *found = strstr(line, key);
    return found ? found + strlen(key) : "";
}

static inline void kalah_read_row(const char *text, int *row, int pits) {
    for (int at = 0; at < pits; at++) {
        char *end;
        row[at] = (int)strtol(text + 1, &end, 10);
        text = end;
    }
}

static inline void kalah_write_side(const char *owner, const int *row, int pits, int store) {
    printf(",\"%s_pits\":[", owner);
    for (int at = 0; at < pits; at++) printf(at == 0 ? "%d" : ",%d", row[at]);
    printf("],\"%s_store\":%d", owner, store);
}

static inline FILE *kalah_input(int argc, char **argv) {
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
    return stdin;
}

/* Answers the referee, or saved input if an argument names such a file. */
static inline int kalah_run(int argc, char **argv, bool (*sow)(Position *position, int pit),
                            int (*choose_move)(Position position)) {
    FILE *input = kalah_input(argc, argv);
    static Position start;
    static char line[8192];
    while (fgets(line, sizeof line, input)) {
        bool is_sow = strstr(line, "\"type\":\"sow\"") != NULL;
        if (strstr(line, "\"type\":\"start\"")) {
            start.pits = atoi(kalah_field(line, "pits"));
            sscanf(kalah_field(line, "capture"), "\"%15[^\"]", start.capture);
            sscanf(kalah_field(line, "leftovers"), "\"%15[^\"]", start.leftovers);
            start.end_at_majority = *kalah_field(line, "end_at_majority") == 't';
            srand((unsigned)atoi(kalah_field(line, "seed")));
            puts("{\"type\":\"ready\"}");
        } else if (is_sow || strstr(line, "\"type\":\"turn\"")) {
            Position position = start;
            kalah_read_row(kalah_field(line, "my_pits"), position.my_pits, start.pits);
            kalah_read_row(kalah_field(line, "their_pits"), position.their_pits, start.pits);
            position.my_store = atoi(kalah_field(line, "my_store"));
            position.their_store = atoi(kalah_field(line, "their_store"));
            position.time_ms = atoi(kalah_field(line, "time_ms"));
            if (is_sow) {
                bool again = sow(&position, atoi(kalah_field(line, "pit")));
                printf("{\"type\":\"board\",\"again\":%s", again ? "true" : "false");
                kalah_write_side("my", position.my_pits, start.pits, position.my_store);
                kalah_write_side("their", position.their_pits, start.pits, position.their_store);
            } else {
                printf("{\"type\":\"move\",\"pit\":%d", choose_move(position));
            }
            printf(",\"turn_id\":%d}\n", atoi(kalah_field(line, "turn_id")));
        }
        fflush(stdout);
    }
    return 0;
}

#endif
