/* The gateway's wiring: its parts are started, run and stopped here, and nowhere else. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/desktop.h"
#include "cli/files.h"
#include "net/server.h"
#include "util/clock.h"
#include "util/log.h"

#define DISPLAY_DEADLINE_US (5 * SECOND_US) /* for one that was started along with us */

/* Room for every viewer. libwebsockets sizes tables by the limit: 16 MB at a million. */
enum {
    MAX_DESCRIPTORS = 4096
};

struct gateway {
    const struct options *options;
    struct desktop *desktop; /* NULL if the display is someone else's */
    char keys[2][SECRET_MAX_LENGTH + 1];
    struct stream_settings settings;

    struct loop loop;
    struct watch signals;
    struct stream stream;
    struct server server;
    bool stopping;
    bool failed;
};

static bool read_settings(struct gateway *self, struct error *error)
{
    const struct options *options = self->options;
    self->settings = (struct stream_settings){.require_auth = !options->no_auth,
                                              .view_only = options->view_only};
    const char *files[] = {
        [ROLE_VIEW] = options->view_key_file, [ROLE_CONTROL] = options->control_key_file};
    for (size_t role = 0; role < ARRAY_LENGTH(files); role++) {
        if (files[role] && !read_secret_file(files[role], self->keys[role], error))
            return false;
        self->settings.standing_keys[role] = files[role] ? self->keys[role] : NULL;
    }
    if (files[ROLE_VIEW] && strcmp(self->keys[ROLE_VIEW], self->keys[ROLE_CONTROL]) == 0)
        return error_set(error, "the view key is the control key, so every observer could control");
    return true;
}

/* Before any thread or child exists, so that these signals come only through the descriptor. */
static sigset_t block_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    sigaddset(&signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    return signals;
}

static void reap_children(struct gateway *self)
{
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;)
        if (self->desktop && !desktop_on_exit(self->desktop, pid, status))
            self->stopping = self->failed = true;
}

static void on_signal(void *context)
{
    struct gateway *self = context;
    struct signalfd_siginfo signal;
    if (read(self->signals.fd, &signal, sizeof signal) != sizeof signal)
        return;
    if (signal.ssi_signo == SIGCHLD)
        reap_children(self);
    else
        self->stopping = true;
}

static void limit_descriptors(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = MIN(limit.rlim_max, MAX_DESCRIPTORS);
    setrlimit(RLIMIT_NOFILE, &limit);
}

static bool await_display(struct gateway *self, struct error *error)
{
    const struct stream *stream = &self->stream;
    uint64_t deadline_us = clock_now_us() + DISPLAY_DEADLINE_US;
    uint64_t now_us;
    while (!stream->display && stream->failure == X11_NOT_THERE && !self->stopping &&
           (now_us = clock_now_us()) < deadline_us)
        loop_dispatch(&self->loop, (int)((deadline_us - now_us) / MILLISECOND_US) + 1);
    return stream->display || self->stopping ||
           error_set(error, "cannot open display %s: %s", self->settings.display,
                     stream->why_not_open.text);
}

static void print_link(const struct gateway *self, const char *title, const char *key)
{
    struct buffer link = {0};
    server_put_link(&self->server, key, &link);
    printf("%-8s %s\n", title, buffer_text(&link));
    buffer_destroy(&link);
}

static void announce(const struct gateway *self)
{
    char address[ENDPOINT_TEXT_SIZE];
    endpoint_format(&self->server.listener.bound, address);
    log_info("listening on %s", address);

    /* In a container stdout is the log, and a link holds its key. */
    if (!self->options->print_links && !isatty(STDOUT_FILENO)) {
        log_info("links are printed only to a terminal, or with --print-links");
        return;
    }
    struct link *const *links = self->stream.standing_links;
    if (self->options->no_auth) {
        print_link(self, self->options->view_only ? "View:" : "Control:", NULL);
    } else {
        print_link(self, "Control:", links[ROLE_CONTROL]->key);
        print_link(self, "View:", links[ROLE_VIEW]->key);
    }
    fflush(stdout);
}

static bool run_server(struct gateway *self, struct error *error)
{
    struct server_settings settings = {self->options->listen, self->options->origins};
    settings.origins.public_url = self->options->public_url;
    if (!server_init(&self->server, &self->loop, &self->stream, &settings, error))
        return false;
    announce(self);
    while (!self->stopping)
        server_turn(&self->server);

    log_info("stopping");
    stream_close_viewers(&self->stream, CLOSE_GOING_AWAY, "the gateway is stopping");
    server_destroy(&self->server);
    return !self->failed;
}

static bool run(struct gateway *self, const sigset_t *signals, struct error *error)
{
    limit_descriptors();
    if (!loop_init(&self->loop, error))
        return false;
    watch_start(&self->signals, &self->loop, signalfd(-1, signals, SFD_NONBLOCK | SFD_CLOEXEC),
                on_signal, self);

    bool done = stream_init(&self->stream, &self->loop, &self->settings, error);
    if (done) {
        done = await_display(self, error) &&
               (self->stopping ? !self->failed : run_server(self, error));
        stream_destroy(&self->stream);
    }
    close(self->signals.fd);
    loop_destroy(&self->loop);
    return done;
}

enum exit_status command_serve(const struct options *options, struct error *error)
{
    const char *display = options->display ? options->display : getenv("DISPLAY");
    if (!display || !*display) {
        error_set(
            error,
            "no display: pass --display :N or set DISPLAY, or let `porthole desktop` start one");
        return EXIT_WRONG_USAGE;
    }
    struct gateway gateway = {.options = options};
    if (!read_settings(&gateway, error))
        return EXIT_FAILED;
    gateway.settings.display = display;
    sigset_t signals = block_signals();
    return run(&gateway, &signals, error) ? EXIT_DONE : EXIT_FAILED;
}

enum exit_status command_desktop(const struct options *options, struct error *error)
{
    struct desktop desktop;
    struct gateway gateway = {.options = options, .desktop = &desktop};
    if (!read_settings(&gateway, error))
        return EXIT_FAILED;
    gateway.settings.display = desktop.display;
    sigset_t signals = block_signals();
    bool done = desktop_start(&desktop, options, error) && run(&gateway, &signals, error);
    desktop_stop(&desktop);
    return done ? EXIT_DONE : EXIT_FAILED;
}
