/* util/process.h: other programs, started from an argument list and never through a shell. */
#pragma once

#include <sys/types.h>

#include "util/error.h"

enum {
    PROCESS_EXTRA_FD = 3
};

struct process_spec {
    const char *const *argv;
    const char *display; /* its $DISPLAY; NULL to leave that alone */
    int extra_fd;        /* becomes its PROCESS_EXTRA_FD; 0 for none */
    bool disposable;     /* if we die it is killed, not asked to end */
    bool quiet;          /* its output goes nowhere, instead of to our stderr */
};

/*
 * The child leads a process group of its own and is told to end if we die. It inherits none of our
 * PORTHOLE_ variables and none of our descriptors. Returns its id, or -1.
 */
pid_t process_start(const struct process_spec *spec, struct error *error);

/* Blocks: asks the child's whole group to end, and after the grace no longer asks. */
void process_stop(pid_t pid, uint64_t grace_us);

/* "exited with status 1", from what waitpid gave. */
void process_describe_exit(int status, struct error *description);
