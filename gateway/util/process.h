/* util/process.h: other programs, started from an argument list and never through a shell. */
#pragma once

#include <sys/types.h>

#include "util/error.h"

enum {
    PROCESS_EXTRA_FD = 3
};

enum process_fate { /* if we die */
    PROCESS_IS_ASKED_TO_END,
    PROCESS_IS_KILLED,
    PROCESS_LIVES_ON,
};

/* A descriptor of 0 is none. */
struct process_spec {
    const char *const *argv;
    const char *display; /* its $DISPLAY; NULL to leave that alone */
    enum process_fate fate;
    bool quiet;   /* its output goes nowhere, instead of to our stderr */
    int input_fd; /* becomes its stdin */
    int error_fd; /* becomes its stderr */
    int extra_fd; /* becomes its PROCESS_EXTRA_FD */
};

/*
 * The child leads a session of its own. It inherits none of our PORTHOLE_ variables and none of our
 * descriptors. Returns its id, or -1. Blocks until the program is loaded.
 */
pid_t process_start(const struct process_spec *spec, struct error *error);

/* The same in two steps. The second blocks unless `*report_fd` is readable, and closes it. */
pid_t process_fork(const struct process_spec *spec, int *report_fd, struct error *error);
bool process_read_report(int report_fd, const char *program, struct error *error);

/* Blocks: asks the child's whole group to end, and after the grace no longer asks. */
void process_stop(pid_t pid, uint64_t grace_us);

/* "exited with status 1", from what waitpid gave. */
void process_describe_exit(int status, struct error *description);
