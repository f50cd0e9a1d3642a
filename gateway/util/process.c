#include "util/process.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/string_list.h"

#define STOP_POLL_US (10 * MILLISECOND_US)

/* glibc has this flag, and a function for its system call, only from 2.34. */
#ifndef CLOSE_RANGE_CLOEXEC
#define CLOSE_RANGE_CLOEXEC (1U << 2)
#endif

/* What a child writes to its parent if the program cannot be loaded. */
struct report {
    enum step {
        STEP_USER,
        STEP_FOLDER,
        STEP_PROGRAM,
    } step;
    int failure;
};

/* Whether an inherited variable is about us or our user, and so would mislead the child. */
static bool is_ours_alone(const struct process_spec *spec, const char *variable)
{
    /* With WAYLAND_DISPLAY, toolkits would open their windows on the user's own screen. */
    return fnmatch("PORTHOLE_*", variable, 0) == 0 ||
           (spec->display && fnmatch("WAYLAND_DISPLAY=*", variable, 0) == 0) ||
           (spec->user && fnmatch("@(XDG_*_HOME|XDG_RUNTIME_DIR|XAUTHORITY|DBUS_SESSION_*|MAIL|"
                                  "SSH_AUTH_SOCK|SUDO_*)=*",
                                  variable, FNM_EXTMATCH) == 0);
}

static bool holds_secret(const struct process_spec *spec, const char *variable)
{
    for (const char *const *secret = spec->secrets; secret && *secret; secret++)
        if (**secret && strstr(variable, *secret))
            return true;
    return false;
}

static bool has_name_of(const struct string_list *variables, const char *variable)
{
    size_t length = strcspn(variable, "=") + 1;
    for (size_t i = 0; i < variables->count; i++)
        if (strncmp(variables->items[i], variable, length) == 0)
            return true;
    return false;
}

/* Lists a child's variables. Of two with one name, the one that is offered first is taken. */
static struct string_list child_environment(const struct process_spec *spec)
{
    struct string_list defaults = {0};
    if (spec->display)
        string_list_add(&defaults, "DISPLAY=%s", spec->display);
    if (spec->user) {
        string_list_add(&defaults, "HOME=%s", spec->user->home);
        string_list_add(&defaults, "SHELL=%s", spec->user->shell);
        string_list_add(&defaults, "USER=%s", spec->user->name);
        string_list_add(&defaults, "LOGNAME=%s", spec->user->name);
    }
    for (char **variable = environ; *variable; variable++)
        if (!is_ours_alone(spec, *variable) && !holds_secret(spec, *variable))
            string_list_add(&defaults, "%s", *variable);

    struct string_list variables = {0};
    for (const char *const *variable = spec->variables; variable && *variable; variable++)
        string_list_add(&variables, "%s", *variable);
    for (size_t i = 0; i < defaults.count; i++)
        if (!has_name_of(&variables, defaults.items[i]))
            string_list_add(&variables, "%s", defaults.items[i]);
    string_list_destroy(&defaults);
    return variables;
}

static void set_descriptors(const struct process_spec *spec, int *report_fd)
{
    *report_fd = fcntl(*report_fd, F_DUPFD_CLOEXEC, PROCESS_EXTRA_FD + 1);
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    int unnamed = spec->quiet ? nothing : STDERR_FILENO;
    dup2(spec->input_fd ? spec->input_fd : nothing, STDIN_FILENO);
    dup2(spec->output_fd ? spec->output_fd : unnamed, STDOUT_FILENO);
    dup2(spec->error_fd ? spec->error_fd : unnamed, STDERR_FILENO);
    syscall(__NR_close_range, PROCESS_EXTRA_FD, ~0U, CLOSE_RANGE_CLOEXEC);
    if (spec->extra_fd) {
        dup2(spec->extra_fd, PROCESS_EXTRA_FD);
        fcntl(PROCESS_EXTRA_FD, F_SETFD, 0);
    }
}

static bool enter_folder(const struct process_spec *spec)
{
    if (spec->folder)
        return chdir(spec->folder) == 0;
    return !spec->user || chdir(spec->user->home) == 0 || chdir("/") == 0;
}

/*
 * Sets the child up and loads the program. Returns only on failure, with the step that failed. It
 * runs between fork and exec in a program with threads, so it may only make system calls.
 */
static enum step become(const struct process_spec *spec, char **environment, int *report_fd)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    /* signal() refuses glibc's own two, which posix_spawn leaves ignored. Zeros are SIG_DFL. */
    for (int number = 1; number < NSIG; number++) /* we, or whoever started us, may ignore some */
        syscall(SYS_rt_sigaction, number, (const uint64_t[4]){0}, NULL, sizeof(uint64_t));
    setsid();
    set_descriptors(spec, report_fd);
    if (spec->user && !account_become(spec->user))
        return STEP_USER;
    if (spec->fate != PROCESS_LIVES_ON) /* only now, since a change of user clears it */
        prctl(PR_SET_PDEATHSIG, spec->fate == PROCESS_IS_KILLED ? SIGKILL : SIGTERM);
    if (!enter_folder(spec))
        return STEP_FOLDER;
    environ = environment; /* so that the program is looked for on the child's own PATH */
    execvp(spec->argv[0], (char *const *)spec->argv);
    return STEP_PROGRAM;
}

static bool explain(const struct process_spec *spec, struct report report, struct error *error)
{
    const char *cause = strerror(report.failure);
    if (report.step == STEP_USER)
        return error_set(error, "cannot become %.100s: %s", spec->user->name, cause);
    if (report.step == STEP_FOLDER)
        return error_set(error, "cannot enter the folder %.300s: %s",
                         spec->folder ? spec->folder : "/", cause);
    if (report.failure == ENOENT)
        cause = "no such program is installed";
    else if (report.failure == EACCES &&
             !strchr(spec->argv[0], '/')) /* any folder on PATH can cause it */
        cause = "no such program is installed where this user may run it";
    return error_set(error, "cannot start %.200s: %s", spec->argv[0], cause);
}

pid_t process_fork(const struct process_spec *spec, int *report_fd, struct error *error)
{
    int reports[2]; /* closes with the exec, or brings a struct report */
    if (pipe2(reports, O_CLOEXEC) < 0) {
        explain(spec, (struct report){STEP_PROGRAM, errno}, error);
        return -1;
    }
    struct string_list environment = child_environment(spec);

    pid_t pid = fork();
    if (pid == 0) {
        struct report report = {.step = become(spec, environment.items, &reports[1])};
        report.failure = errno;
        _exit(write(reports[1], &report, sizeof report) > 0 ? 127 : 126);
    }
    if (pid < 0) {
        explain(spec, (struct report){STEP_PROGRAM, errno}, error);
        close(reports[0]);
    }
    close(reports[1]);
    *report_fd = reports[0];
    string_list_destroy(&environment);
    return pid;
}

bool process_read_report(int report_fd, const struct process_spec *spec, struct error *error)
{
    struct report report;
    bool has_failed = read(report_fd, &report, sizeof report) == sizeof report;
    close(report_fd);
    return !has_failed || explain(spec, report, error);
}

pid_t process_start(const struct process_spec *spec, struct error *error)
{
    int report_fd;
    pid_t pid = process_fork(spec, &report_fd, error);
    if (pid < 0 || process_read_report(report_fd, spec, error))
        return pid;
    waitpid(pid, NULL, 0);
    return -1;
}

void process_await(pid_t pid, uint64_t timeout_us)
{
    uint64_t deadline_us = clock_now_us() + timeout_us;
    siginfo_t ended = {0};
    while (waitid(P_PID, (id_t)pid, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && !ended.si_pid &&
           clock_now_us() < deadline_us)
        usleep(STOP_POLL_US);
}

void process_stop(pid_t pid, uint64_t grace_us)
{
    kill(-pid, SIGTERM);
    process_await(pid,
                  grace_us); /* not reaped yet, so the group's id stays ours for the last signal */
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
