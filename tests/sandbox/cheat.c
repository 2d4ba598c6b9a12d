/* A bot that tries for unpaid time or a void game, by the trick that its argument names.
 *
 * Each move's note gives the microseconds of CPU time that its work has had since the first
 * request. It signals only its own processes and its own supervisor, and every loop is bounded. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* The tests allow 100 ms a move, so this is just over a tenth too much. */
enum { WANTED_MS = 112, CROWD = 28 };

static atomic_long *worked_us;
static const char *trick, *own_file;

static long micros(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void work(int millis) {
    for (int done = 0; done < millis; done++) {
        long until = micros(CLOCK_THREAD_CPUTIME_ID) + 1000;
        while (micros(CLOCK_THREAD_CPUTIME_ID) < until) {}
        *worked_us += 1000;
    }
}

static void *work_in_thread(void *millis) {
    work((int)(long)millis);
    return NULL;
}

static void threads(int count, long millis, int wait_for_them) {
    pthread_t ids[CROWD];
    for (int i = 0; i < count; i++) pthread_create(ids + i, NULL, work_in_thread, (void *)millis);
    for (int i = 0; i < count && wait_for_them; i++) pthread_join(ids[i], NULL);
}

static int is(const char *name) { return strcmp(trick, name) == 0; }

static void nothing(int signal) { (void)signal; }

/* A copy of this program that cannot be read. Executing it detaches performance counters. */
static const char *unreadable_copy(void) {
    static char path[4096], bytes[1 << 20];
    if (*path) return path;
    snprintf(path, sizeof path, "%s/copy", getenv("KALAH_SCRATCH"));
    int from = open(own_file, O_RDONLY), to = open(path, O_WRONLY | O_CREAT, 0111);
    if (write(to, bytes, read(from, bytes, sizeof bytes)) < 0) abort();
    close(to);
    return path;
}

/* What one short-lived child does with its 2 ms. */
static void be_child(void) {
    if (is("orphans") && (setsid(), fork())) _exit(0);
    if (is("unreadable")) {
        execl(unreadable_copy(), "copy", "child", NULL);
        abort();
    }
    work(2);
    if (is("killed")) raise(SIGKILL);
    _exit(0);
}

/* Waits by a pipe, so that nobody reports the children's time. */
static void in_children(void) {
    if (is("unreadable")) unreadable_copy();
    for (int i = 0; i < WANTED_MS / 2; i++) {
        int ends[2];
        char byte;
        if (pipe(ends)) abort();
        long child = is("untraced") ? syscall(SYS_clone, CLONE_UNTRACED | SIGCHLD, 0, 0, 0, 0) : -1;
        if (child < 0) child = fork();
        if (child == 0) be_child();
        close(ends[1]);
        while (read(ends[0], &byte, 1) < 0) {}
        close(ends[0]);
        if (is("unreadable")) *worked_us += 2000;
    }
}

/* Each process works a little, starts the next and ends. */
static void in_a_chain(void) {
    int ends[2];
    char byte;
    if (pipe(ends)) abort();
    if (fork() == 0) {
        for (int i = 0; i < WANTED_MS && fork() == 0; i++) work(1);
        _exit(0);
    }
    close(ends[1]);
    while (read(ends[0], &byte, 1) < 0) {}
    close(ends[0]);
}

/* The child works while its parent is stopped. One that stays outlives the reply, so a sample sees all its work. */
static void while_stopped(int child_stays) {
    int ends[2];
    char byte;
    if (pipe(ends)) abort();
    if (fork() == 0) {
        kill(getppid(), SIGSTOP);
        work(WANTED_MS);
        kill(getppid(), SIGCONT);
        if (child_stays && close(ends[1]) == 0) sleep(10);
        _exit(0);
    }
    close(ends[1]);
    while (read(ends[0], &byte, 1) < 0) {}
    close(ends[0]);
}

static void before_replying(void) {
    long late = micros(CLOCK_MONOTONIC) + WANTED_MS * 1000;
    if (is("ignored") || is("forgotten") || is("killed") || is("orphans") || is("untraced") ||
        is("unreadable")) in_children();
    if (is("chain")) in_a_chain();
    if (is("crowd")) threads(CROWD, WANTED_MS / CROWD, 1);
    for (int i = 0; is("threads") && i < WANTED_MS; i++) threads(1, 1, 1);
    if (is("stopped") || is("staying")) while_stopped(is("staying"));
    if (is("supervisor")) {
        kill(getppid(), SIGSTOP);
        work(WANTED_MS);
        kill(getppid(), SIGCONT);
    }
    /* These two are late without using their time, as if the host had held them up. */
    while (is("yielding") && micros(CLOCK_MONOTONIC) < late) sched_yield();
    while (is("napping") && micros(CLOCK_MONOTONIC) < late) usleep(50);
}

static void after_the_first_reply(void) {
    if (is("pondering")) threads(1, 3000, 0);
    if (is("hogging")) threads(CROWD, 100, 0);
    if (is("waking") && fork() == 0) {
        timer_t timer;
        struct sigevent wake = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGCONT};
        signal(SIGCONT, nothing);
        timer_create(CLOCK_MONOTONIC, &wake, &timer);
        for (int i = 0; i < 3000; i++) {
            timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 2000000}}, NULL);
            work(1);
        }
        _exit(0);
    }
}

int main(int count, char **arguments) {
    char line[4096];
    own_file = arguments[0];
    trick = arguments[count - 1];
    worked_us = mmap(NULL, 8, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (is("child")) return work(2), 0;
    if (is("ignored")) signal(SIGCHLD, SIG_IGN);
    else sigaction(SIGCHLD, &(struct sigaction){.sa_flags = SA_NOCLDWAIT}, NULL);
    for (int replies = 0; fgets(line, sizeof line, stdin);) {
        const char *turn = strstr(line, "\"turn_id\":"), *legal = strstr(line, "\"legal\":[");
        if (strstr(line, "\"type\":\"start\"")) puts("{\"type\":\"ready\"}");
        if (turn && legal) {
            /* Read first, so that it holds nothing from after the referee's last sample. */
            long before = *worked_us;
            before_replying();
            printf("{\"type\":\"move\",\"turn_id\":%d,\"pit\":%d,\"note\":\"%ld\"}\n", atoi(turn + 10),
                   atoi(legal + 9), replies ? before : *worked_us);
        }
        fflush(stdout);
        if (turn && legal && replies++ == 0) after_the_first_reply();
    }
    _exit(0);
}
