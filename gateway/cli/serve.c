/* The gateway's wiring: its parts are started, run and stopped here, and nowhere else. */
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/desktop.h"
#include "cli/registry.h"
#include "cli/settings.h"
#include "display/window_id.h"
#include "net/webhook.h"
#include "util/log.h"
#include "x11/backend.h"

#define DISPLAY_DEADLINE_US (5 * SECOND_US) /* for one that was started along with us */
#define WINDOW_DEADLINE_US (30 * SECOND_US)

/* Room for every limit at once. libwebsockets sizes tables by it: 16 MB at a million. */
enum {
    MAX_DESCRIPTORS = 4096
};

struct gateway {
    const struct options *options;
    struct settings settings;
    struct desktop *desktop; /* NULL if the display is someone else's */
    bool has_terminal;
    char description[512];

    struct loop loop;
    struct watch signals;
    struct timer idle;
    struct display display;
    struct x11_backend x11;
    struct stream stream;
    struct api api;
    struct server server;
    struct registry registry;
    struct webhook *webhook; /* NULL without --webhook */

    bool stopping;
    enum stream_ending ending;
    bool failed;
};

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
    return signals;
}

static void reap_children(struct gateway *self)
{
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        launches_on_exit(&self->stream.launches, pid, status);
        if (self->desktop && !desktop_on_exit(self->desktop, pid, status))
            self->stopping = self->failed = true;
    }
}

static bool write_record(struct gateway *self, struct error *error)
{
    struct registry_record record = {0};
    struct url url = server_local_url(&self->server);
    struct buffer text = {0};
    url_put_origin(&text, &url);
    snprintf(record.url, sizeof record.url, "%s", buffer_text(&text));
    buffer_destroy(&text);
    if (url.secure)
        tls_fingerprint(self->server.tls.certificate, record.fingerprint);

    const char *token_path = self->settings.token_is_generated ? self->registry.own_token_path
                                                               : self->options->token_file;
    if (token_path && !realpath(token_path, record.token_path))
        record.token_path[0] = '\0'; /* a pipe, which nobody can read again */
    return registry_write(&self->registry, &record, error);
}

static void reload_tls(struct gateway *self)
{
    struct error error;
    if (!server_reload_tls(&self->server, &error)) {
        log_error("%s; the old certificate is still being served", error.text);
        return;
    }
    if (self->registry.path[0] && !write_record(self, &error))
        log_error("%s", error.text);
    log_info("the TLS certificate is reloaded");
}

static void on_signal(void *context)
{
    struct gateway *self = context;
    struct signalfd_siginfo signal;
    if (read(self->signals.fd, &signal, sizeof signal) != sizeof signal)
        return;
    bool terminal_has_closed = self->has_terminal && !isatty(STDERR_FILENO);
    if (signal.ssi_signo == SIGCHLD)
        reap_children(self);
    else if (signal.ssi_signo != SIGHUP || terminal_has_closed)
        self->stopping = true;
    else if (self->server.tls.certificate)
        reload_tls(self);
}

static void check_idle(void *context)
{
    struct gateway *self = context;
    bool is_in_use = self->stream.viewer_count > 0 || self->api.held.count > 0;
    uint64_t idle_us = is_in_use ? 0 : clock_now_us() - self->stream.last_used_us;
    if (idle_us < self->options->idle_exit_us) {
        timer_start(&self->idle, self->options->idle_exit_us - idle_us);
        return;
    }
    log_info("there has been no viewer and no use of the API for as long as --idle-exit allows");
    self->ending = ENDED_BY_IDLENESS;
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
    while (!self->display.is_open && self->x11.failure == X11_NOT_THERE && !self->stopping &&
           (now_us = clock_now_us()) < deadline_us)
        loop_dispatch(&self->loop, (int)((deadline_us - now_us) / MILLISECOND_US) + 1);
    return self->display.is_open || self->stopping ||
           error_set(error, "cannot open display %s: %s", stream->settings.display,
                     self->x11.why_not_open.text);
}

/* With a desktop, its program has only just been started, and is given time to open the window. */
static bool find_window(struct gateway *self, const struct window **window, struct error *error)
{
    struct stream *stream = &self->stream;
    uint32_t id;
    window_id_parse(self->options->window, &id);
    uint64_t deadline_us =
        clock_now_us() + (self->desktop ? WINDOW_DEADLINE_US : DISPLAY_DEADLINE_US);
    error_set(error, "the X server does not answer");

    struct display_windows *windows = &self->display.windows;
    while (self->display.is_open && !self->stopping && clock_now_us() < deadline_us) {
        if (!windows->can_capture_one)
            return error_set(error,
                             "the X server lacks the Composite extension, which --window needs");
        if (windows->tree(windows) &&
            ((*window = stream_find_window(stream, id, error)) || !self->desktop))
            break;
        windows->scan_later(windows);
        loop_dispatch(&self->loop, 100);
    }
    return *window != NULL;
}

/* A token that was given works without the record; only the commands then need --url. */
static bool register_gateway(struct gateway *self, struct error *error)
{
    const struct settings *settings = &self->settings;
    char address[ENDPOINT_TEXT_SIZE];
    char host[HOST_NAME_MAX + 1] = "";
    endpoint_format(&self->server.listener.bound, address);
    gethostname(host, sizeof host - 1);
    snprintf(self->description, sizeof self->description, "process %d on %s, listening on %s",
             getpid(), host, address);
    x11_backend_describe_gateway(&self->x11, self->description);

    if (registry_open(&self->registry, settings->stream.display, error) &&
        (!settings->token_is_generated ||
         registry_keep_token(&self->registry, settings->token, error)) &&
        write_record(self, error))
        return true;
    if (settings->token_is_generated)
        return false;
    log_warning("%s; commands will need --url", error->text);
    error->text[0] = '\0';
    return true;
}

static void print_links(const struct gateway *self)
{
    for (int role = ROLE_CONTROL; role >= ROLE_VIEW; role--) {
        const struct link *link = self->stream.links.standing[role];
        if (!link)
            continue;
        struct buffer url = {0};
        api_put_link_url(&self->api, link, &url);
        printf("%-8s %s\n", role == ROLE_CONTROL ? "Control:" : "View:", buffer_text(&url));
        buffer_destroy(&url);
    }
    fflush(stdout);
}

static void announce(const struct gateway *self)
{
    char address[ENDPOINT_TEXT_SIZE];
    settings_warn(&self->settings);
    if (self->settings.token_is_generated)
        log_info("the API's token is in %s", self->registry.own_token_path);
    if (self->server.native.stream) {
        endpoint_format(&self->server.native.listener.bound, address);
        log_info("native viewers connect to %s", address);
    }
    endpoint_format(&self->server.listener.bound, address);
    log_info("listening on %s", address);

    /* In a container stdout is the log, and a link holds its key. */
    const char *display = self->stream.settings.display;
    if (!self->stream.running)
        log_info("no stream runs until `porthole stream start --display %s`", display);
    else if (self->options->print_links || isatty(STDOUT_FILENO))
        print_links(self);
    else
        log_info("for the links, run `porthole link list --display %s`, or pass --print-links",
                 display);
}

static bool serve(struct gateway *self, struct error *error)
{
    if (!register_gateway(self, error))
        return false;
    const struct window *window = NULL;
    if (self->options->window && !find_window(self, &window, error))
        return false;
    if (!self->options->no_stream)
        stream_start(&self->stream, self->stream.settings.defaults, window);
    announce(self);
    if (self->options->idle_exit_us)
        timer_start(&self->idle, self->options->idle_exit_us);
    while (!self->stopping)
        server_turn(&self->server);
    log_info("stopping");
    timer_stop(&self->idle);
    return true;
}

static bool run_server(struct gateway *self, struct error *error)
{
    if (self->options->webhook.path) {
        self->webhook = webhook_new(&self->loop, &self->stream.events, &self->options->webhook,
                                    self->settings.webhook_secret, error);
        if (!self->webhook)
            return false;
    }
    api_init(&self->api, &self->stream, self->settings.token, self->settings.agent_token);
    bool is_listening = server_init(&self->server, &self->loop, &self->api, &self->stream,
                                    &self->display, &self->settings.server, error);
    bool done = is_listening && serve(self, error);

    registry_close(&self->registry);
    self->registry = (struct registry){0};
    stream_stop(&self->stream, self->ending);
    api_finish(&self->api);
    if (is_listening)
        server_destroy(&self->server);
    webhook_free(self->webhook);
    return done;
}

static bool run(struct gateway *self, const sigset_t *signals, struct error *error)
{
    limit_descriptors();
    self->has_terminal = isatty(STDERR_FILENO);
    self->ending = ENDED_BY_SHUTDOWN;
    if (!loop_init(&self->loop, error))
        return false;
    timer_init(&self->idle, &self->loop, check_idle, self);
    watch_start(&self->signals, &self->loop, signalfd(-1, signals, SFD_NONBLOCK | SFD_CLOEXEC),
                on_signal, self);

    self->display.name = self->settings.stream.display;
    bool done =
        stream_init(&self->stream, &self->loop, &self->display, &self->settings.stream, error);
    if (done) {
        done = x11_backend_init(&self->x11, &self->loop, &self->display, error);
        if (done) {
            done = await_display(self, error) && (self->stopping || run_server(self, error));
            x11_backend_destroy(&self->x11);
        }
        stream_destroy(&self->stream);
    }
    close(self->signals.fd);
    loop_destroy(&self->loop);
    return done && !self->failed;
}

/* With a desktop, `display` is where its name will be. */
static enum exit_status run_gateway(const struct options *options, const char *display,
                                    struct desktop *desktop, struct error *error)
{
    struct gateway gateway = {.options = options, .desktop = desktop};
    log_set_format(options->log_format);
    mallopt(M_ARENA_MAX, 1); /* malloc_trim leaves the top of any other arena alone */
    OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, NULL); /* the webhook's thread may outlive main */
    enum exit_status status = settings_read(&gateway.settings, options, error);
    if (status != EXIT_DONE)
        return status;
    gateway.settings.stream.display = display;
    gateway.settings.stream.owns_display = desktop != NULL;

    sigset_t signals = block_signals();
    bool done =
        (!desktop || desktop_start(desktop, options, error)) && run(&gateway, &signals, error);
    if (desktop)
        desktop_stop(desktop);
    return done ? EXIT_DONE : EXIT_FAILED;
}

enum exit_status command_serve(const struct options *options, struct error *error)
{
    const char *display = options_display(options);
    if (display)
        return run_gateway(options, display, NULL, error);
    error_set(error,
              "no display: pass --display :N or set DISPLAY, or let `porthole desktop` start one");
    return EXIT_WRONG_USAGE;
}

enum exit_status command_desktop(const struct options *options, struct error *error)
{
    struct desktop desktop = {0};
    return run_gateway(options, desktop.display, &desktop, error);
}
