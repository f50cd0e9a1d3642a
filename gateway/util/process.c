#include "util/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/buffer.h"
#include "util/clock.h"

#define STOP_POLL_US (10 * MILLISECOND_US)

/* glibc has this flag, and a function for its system call, only from 2.34. */
#ifndef CLOSE_RANGE_CLOEXEC
#define CLOSE_RANGE_CLOEXEC (1U << 2)
#endif

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Makes the list of a child's variables. The strings in it are borrowed. */
static char **child_environment(char *display_variable)
{
    size_t count = 0;
    while (environ[count])
        count++;
    char **variables = must_calloc(count + 2, sizeof *variables);
    char **next = variables;
    for (char **variable = environ; *variable; variable++) {
        /* With WAYLAND_DISPLAY, toolkits would open their windows on the user's own screen. */
        bool names_display =
            starts_with(*variable, "DISPLAY=") || starts_with(*variable, "WAYLAND_DISPLAY=");
        if (!starts_with(*variable, "PORTHOLE_") && !(display_variable && names_display))
            *next++ = *variable;
    }
    *next = display_variable;
    return variables;
}

/*
 * Sets the child up and loads the program. Returns only on failure. It runs between fork and exec
 * in a program with threads, so it may only make system calls.
 */
static void become(const struct process_spec *spec, char **environment, int *report_fd)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPIPE, SIG_DFL);
    setsid();
    if (spec->fate != PROCESS_LIVES_ON)
        prctl(PR_SET_PDEATHSIG, spec->fate == PROCESS_IS_KILLED ? SIGKILL : SIGTERM);

    *report_fd = fcntl(*report_fd, F_DUPFD_CLOEXEC, PROCESS_EXTRA_FD + 1);
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(spec->input_fd ? spec->input_fd : nothing, STDIN_FILENO);
    dup2(spec->quiet ? nothing : STDERR_FILENO, STDOUT_FILENO);
    dup2(spec->error_fd ? spec->error_fd : STDOUT_FILENO, STDERR_FILENO);
    syscall(__NR_close_range, PROCESS_EXTRA_FD, ~0U, CLOSE_RANGE_CLOEXEC);
    if (spec->extra_fd) {
        dup2(spec->extra_fd, PROCESS_EXTRA_FD);
        fcntl(PROCESS_EXTRA_FD, F_SETFD, 0);
    }
    execvpe(spec->argv[0], (char *const *)spec->argv, environment);
}

static bool explain(const char *program, int failure, struct error *error)
{
    return error_set(error, "cannot start %.200s: %s", program,
                     failure == ENOENT ? "no such program is installed" : strerror(failure));
}

pid_t process_fork(const struct process_spec *spec, int *report_fd, struct error *error)
{
    int report[2]; /* closes with the exec, or brings its errno */
    if (pipe2(report, O_CLOEXEC) < 0) {
        explain(spec->argv[0], errno, error);
        return -1;
    }
    struct buffer display = {0};
    if (spec->display)
        buffer_printf(&display, "DISPLAY=%s", spec->display);
    char **environment = child_environment(spec->display ? buffer_text(&display) : NULL);

    pid_t pid = fork();
    if (pid == 0) {
        become(spec, environment, &report[1]);
        int failure = errno;
        _exit(write(report[1], &failure, sizeof failure) > 0 ? 127 : 126);
    }
    if (pid < 0) {
        explain(spec->argv[0], errno, error);
        close(report[0]);
    }
    close(report[1]);
    *report_fd = report[0];
    free(environment);
    buffer_destroy(&display);
    return pid;
}

bool process_read_report(int report_fd, const char *program, struct error *error)
{
    int failure;
    bool has_failed = read(report_fd, &failure, sizeof failure) > 0;
    close(report_fd);
    return !has_failed || explain(program, failure, error);
}

pid_t process_start(const struct process_spec *spec, struct error *error)
{
    int report_fd;
    pid_t pid = process_fork(spec, &report_fd, error);
    if (pid < 0 || process_read_report(report_fd, spec->argv[0], error))
        return pid;
    waitpid(pid, NULL, 0);
    return -1;
}

void process_stop(pid_t pid, uint64_t grace_us)
{
    kill(-pid, SIGTERM);
    uint64_t deadline_us = clock_now_us() + grace_us;
    siginfo_t ended = {0};
    /* Not reaped yet, so that the group's id stays ours for the last signal. */
    while (waitid(P_PID, (id_t)pid, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && !ended.si_pid &&
           clock_now_us() < deadline_us)
        usleep(STOP_POLL_US);
    kill(-pid, SIGKILL);
    waitpid(pid, NULL, 0);
}

void process_describe_exit(int status, struct error *description)
{
    if (WIFSIGNALED(status))
        error_set(description, "was ended by a signal (%s)", strsignal(WTERMSIG(status)));
    else
        error_set(description, "exited with status %d", WEXITSTATUS(status));
}
