/* util/process.h: other programs, started from an argument list and never through a shell. */
#pragma once

#include <sys/types.h>

#include "util/account.h"

enum {
    PROCESS_EXTRA_FD = 3
};

/* What becomes of a child when the thread that started it ends, as it does if we die. */
enum process_fate {
    PROCESS_IS_ASKED_TO_END,
    PROCESS_IS_KILLED,
    PROCESS_LIVES_ON,
};

/* A program to start, and how. A descriptor of 0 is none. */
struct process_spec {
    const char *const *argv;
    const char *display;          /* its $DISPLAY; NULL to leave that alone */
    const struct account *user;   /* NULL for our own */
    const char *folder;           /* where it starts; NULL for ours, or for the home of `user` */
    const char *const *variables; /* NAME=VALUE, on top of ours, ending with NULL; or NULL */
    const char *const *secrets;   /* it gets none of our variables that holds one; likewise */
    enum process_fate fate;
    bool quiet;    /* output with no descriptor goes nowhere, instead of to our stderr */
    int input_fd;  /* becomes its stdin */
    int output_fd; /* becomes its stdout */
    int error_fd;  /* becomes its stderr */
    int extra_fd;  /* becomes its PROCESS_EXTRA_FD */
};

/*
 * Starts a program and returns its id, or -1. Blocks until the program is loaded. The child leads a
 * session of its own, and inherits none of our PORTHOLE_ variables and none of our descriptors.
 */
pid_t process_start(const struct process_spec *spec, struct error *error);

/*
 * These start a program in two steps: process_fork returns its id or -1, and process_read_report
 * whether it was loaded. The second blocks unless `*report_fd` is readable, and closes it.
 */
pid_t process_fork(const struct process_spec *spec, int *report_fd, struct error *error);
bool process_read_report(int report_fd, const struct process_spec *spec, struct error *error);

/* Blocks until a child has exited, or the time is up. Does not reap it. */
void process_await(pid_t pid, uint64_t timeout_us);

/* Asks the child's whole group to end, kills what is left after the grace, and blocks till then. */
void process_stop(pid_t pid, uint64_t grace_us);

/* Puts a status from waitpid into words, such as "exited with status 1". */
void process_describe_exit(int status, struct error *description);
