#include "app/service.h"

#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "app/tls_reload.h"
#include "display/window_id.h"
#include "net/webhook.h"
#include "util/log.h"
#include "x11/backend.h"

#define DISPLAY_DEADLINE_US (5 * SECOND_US) /* for one that was started along with us */
#define WINDOW_DEADLINE_US (30 * SECOND_US)

/* Room for every limit at once. libwebsockets sizes tables by it: 16 MB at a million. */
enum {
    MAX_DESCRIPTORS = 4608
};

struct service {
    const struct service_settings *settings;
    struct desktop *desktop; /* NULL if the display is someone else's */
    bool has_terminal;
    char description[512];

    struct loop loop;
    struct watch signals;
    struct timer idle;
    struct display display;
    struct x11_backend x11;
    struct gateway gateway;
    struct server server;
    struct registry registry;
    struct tls_reload *tls_reload; /* NULL without TLS */
    struct webhook *webhook;       /* NULL without --webhook */

    bool stopping;
    enum stream_ending ending;
    bool failed;
};

/*
 * Blocks the signals that we handle, and returns them. Call it before any thread or child exists,
 * so that they come only through the descriptor.
 */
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

static void reap_children(struct service *self)
{
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        children_on_exit(&self->gateway.children, pid, status);
        if (self->desktop && !desktop_on_exit(self->desktop, pid, status))
            self->stopping = self->failed = true;
    }
}

static struct registry_record make_record(const struct service *self)
{
    struct registry_record record = {0};
    struct url url = server_local_url(&self->server);
    struct buffer text = {0};
    url_put_origin(&text, &url);
    snprintf(record.url, sizeof record.url, "%s", buffer_text(&text));
    buffer_destroy(&text);
    if (url.secure)
        tls_fingerprint(self->server.tls.certificate, record.fingerprint);

    const char *token_path = self->settings->token_is_generated ? self->registry.own_token_path
                                                                : self->settings->token_file;
    if (token_path && !realpath(token_path, record.token_path))
        record.token_path[0] = '\0'; /* a pipe, which nobody can read again */
    return record;
}

static bool write_record(struct service *self, struct error *error)
{
    struct registry_record record = make_record(self);
    return registry_write(&self->registry, &record, error);
}

static bool prepare_tls_reload(struct service *self, struct error *error)
{
    if (!self->server.tls.certificate)
        return true;
    struct registry_record record = make_record(self);
    self->tls_reload = tls_reload_new(&self->server, &self->registry, &record, error);
    return self->tls_reload != NULL;
}

static void on_signal(void *context)
{
    struct service *self = context;
    struct signalfd_siginfo signal;
    if (read(self->signals.fd, &signal, sizeof signal) != sizeof signal)
        return;
    bool terminal_has_closed = self->has_terminal && !isatty(STDERR_FILENO);
    if (signal.ssi_signo == SIGCHLD)
        reap_children(self);
    else if (signal.ssi_signo != SIGHUP || terminal_has_closed)
        self->stopping = true;
    else if (self->tls_reload)
        tls_reload_start(self->tls_reload);
}

static void check_idle(void *context)
{
    struct service *self = context;
    uint64_t idle_us = gateway_idle_us(&self->gateway);
    if (idle_us < self->settings->idle_exit_us) {
        timer_start(&self->idle, self->settings->idle_exit_us - idle_us);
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

static bool await_display(struct service *self, struct error *error)
{

    uint64_t deadline_us = clock_now_us() + DISPLAY_DEADLINE_US;
    uint64_t now_us;
    while (!self->display.is_open && self->x11.failure == X11_NOT_THERE && !self->stopping &&
           (now_us = clock_now_us()) < deadline_us)
        loop_dispatch(&self->loop, (int)((deadline_us - now_us) / MILLISECOND_US) + 1);
    return self->display.is_open || self->stopping ||
           error_set(error, "cannot open display %s: %s", self->display.name,
                     self->x11.why_not_open.text);
}

/*
 * Finds the window that --window names. A desktop's program has only just been started, and is
 * given time to open it.
 */
static bool find_window(struct service *self, const struct window **window, struct error *error)
{

    uint32_t id;
    window_id_parse(self->settings->window, &id);
    uint64_t deadline_us =
        clock_now_us() + (self->desktop ? WINDOW_DEADLINE_US : DISPLAY_DEADLINE_US);
    error_set(error, "the X server does not answer");

    struct display_windows *windows = &self->display.windows;
    while (self->display.is_open && !self->stopping && clock_now_us() < deadline_us) {
        if (!windows->can_capture_one)
            return error_set(error,
                             "the X server lacks the Composite extension, which --window needs");
        if (windows->tree(windows) &&
            ((*window = window_tree_choose(windows->tree(windows), id, error)) || !self->desktop))
            break;
        windows->scan_later(windows);
        loop_dispatch(&self->loop, 100);
    }
    return *window != NULL;
}

/*
 * Writes the record by which commands find the gateway. Failing is fatal only if the token was
 * generated: one that was given works without the record, and the commands then need --url.
 */
static bool register_gateway(struct service *self, struct error *error)
{
    const struct service_settings *settings = self->settings;
    char address[ENDPOINT_TEXT_SIZE];
    char host[HOST_NAME_MAX + 1] = "";
    endpoint_format(&self->server.listener.bound, address);
    gethostname(host, sizeof host - 1);
    snprintf(self->description, sizeof self->description, "process %d on %s, listening on %s",
             getpid(), host, address);
    x11_backend_describe_gateway(&self->x11, self->description);

    if (registry_open(&self->registry, self->display.name, error) &&
        (!settings->token_is_generated ||
         registry_keep_token(&self->registry, settings->gateway.access.token, error)) &&
        write_record(self, error))
        return true;
    if (settings->token_is_generated)
        return false;
    log_warning("%s; commands will need --url", error->text);
    error->text[0] = '\0';
    return true;
}

static void print_links(const struct service *self)
{
    struct buffer lines = {0};
    for (int role = ROLE_CONTROL; role >= ROLE_VIEW; role--) {
        const struct link *link = access_links(&self->gateway.access)->standing[role];
        if (!link)
            continue;
        buffer_printf(&lines, "%-8s ", role == ROLE_CONTROL ? "Control:" : "View:");
        describe_link_url(&self->gateway.api.parts, link, &lines);
        buffer_printf(&lines, "\n");
    }
    log_print(lines);
}

static void announce(const struct service *self)
{
    char address[ENDPOINT_TEXT_SIZE];
    server_warn_of_exposure(&self->server);
    if (self->settings->gateway.access.agent_token[0] && !self->settings->gateway.children.user)
        log_warning("the agent's token is no boundary: what the agent starts runs as our own user, "
                    "and can read the API's token; pass --run-as USER");
    if (self->settings->token_is_generated)
        log_info("the API's token is in %s", self->registry.own_token_path);
    if (self->server.native.stream) {
        endpoint_format(&self->server.native.listener.bound, address);
        log_info("native viewers connect to %s", address);
    }
    endpoint_format(&self->server.listener.bound, address);
    log_info("listening on %s", address);

    /* In a container stdout is the log, and a link holds its key. */
    const char *display = self->display.name;
    if (!self->settings->starts_stream)
        log_info("no stream runs until `porthole stream start --display %s`", display);
    else if (self->settings->prints_links || isatty(STDOUT_FILENO))
        print_links(self);
    else
        log_info("for the links, run `porthole link list --display %s`, or pass --print-links",
                 display);
}

static bool serve(struct service *self, struct error *error)
{
    if (!register_gateway(self, error) || !prepare_tls_reload(self, error))
        return false;
    const struct window *window = NULL;
    if (self->settings->window && !find_window(self, &window, error))
        return false;
    if (self->settings->starts_stream)
        stream_start(self->gateway.stream, self->settings->gateway.access.defaults, window, false);
    if (self->settings->starts_recording)
        recorder_start(self->gateway.recorder, 0, NULL);
    announce(self);
    if (self->settings->idle_exit_us)
        timer_start(&self->idle, self->settings->idle_exit_us);
    while (!self->stopping)
        server_turn(&self->server);
    log_info("stopping");
    timer_stop(&self->idle);
    return true;
}

static void on_event(void *context)
{
    webhook_wake(context);
}

static bool run_server(struct service *self, struct error *error)
{
    if (self->settings->webhook.path) {
        self->webhook = webhook_new(&self->loop, &self->gateway.events, &self->settings->webhook,
                                    self->settings->webhook_secret, error);
        if (!self->webhook)
            return false;
        self->gateway.on_event = (struct callback){on_event, self->webhook};
    }

    bool is_listening =
        server_init(&self->server, &self->loop, &self->gateway.api, self->gateway.stream,
                    &self->display, &self->settings->server, error);
    bool done = is_listening && serve(self, error);

    tls_reload_free(self->tls_reload);
    self->tls_reload = NULL;
    registry_close(&self->registry);
    self->registry = (struct registry){0};
    gateway_stop(&self->gateway, self->ending);
    if (is_listening)
        server_destroy(&self->server);
    webhook_free(self->webhook);
    self->gateway.on_event = (struct callback){0};
    return done;
}

static bool run_display(struct service *self, struct error *error)
{
    if (!x11_backend_init(&self->x11, &self->loop, &self->display,
                          self->settings->gateway.children.user, error))
        return false;
    bool done = await_display(self, error) && (self->stopping || run_server(self, error));
    x11_backend_destroy(&self->x11);
    return done;
}

static bool run(struct service *self, const sigset_t *signals, struct error *error)
{
    limit_descriptors();
    self->has_terminal = isatty(STDERR_FILENO);
    self->ending = ENDED_BY_SHUTDOWN;
    if (!loop_init(&self->loop, error))
        return false;
    timer_init(&self->idle, &self->loop, check_idle, self);
    watch_start(&self->signals, &self->loop, signalfd(-1, signals, SFD_NONBLOCK | SFD_CLOEXEC),
                on_signal, self);

    bool done =
        gateway_init(&self->gateway, &self->loop, &self->display, &self->settings->gateway, error);
    if (done) {
        done = run_display(self, error);
        gateway_destroy(&self->gateway);
    }
    close(self->signals.fd);
    loop_destroy(&self->loop);
    return done && !self->failed;
}

bool service_run(const struct service_settings *settings, struct error *error)
{
    struct desktop desktop = {0};
    struct service self = {.settings = settings,
                           .desktop = settings->desktop ? &desktop : NULL,
                           .display.name = settings->desktop ? desktop.display : settings->display};
    mallopt(M_ARENA_MAX, 1); /* malloc_trim leaves the top of any other arena alone */
    OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, NULL); /* the webhook's thread may outlive main */

    signal(SIGXFSZ, SIG_IGN); /* an upload past `ulimit -f` then fails like any other */

    sigset_t signals = block_signals();
    log_start_spooling();
    bool done = (!settings->desktop || desktop_start(&desktop, settings->desktop, error)) &&
                run(&self, &signals, error);
    desktop_stop(&desktop);
    log_flush();
    return done;
}
