#include "browser/chromium.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/file.h"

#define QUIT_TIMEOUT_US (8 * SECOND_US)

/* Chromium reads its commands from descriptor 3, answers on 4, and quits when they close. */
#define WITH_PIPES "exec %s \"$@\" 3<&0 4>&1 </dev/null >/dev/null"

/* It hears of our end, even of a crash, through its stdin, and gives the browser time to quit. */
#define JANITOR                                                                                    \
    "cat; i=0; while [ -L \"$0/SingletonLock\" ] && [ $((i += 1)) -lt 50 ]; do sleep 0.2; done; "  \
    "sleep 0.5; rm -rf -- \"$0\""

static const char *const flags[] = {
    "--remote-debugging-pipe",
    "--ozone-platform=x11",
    "--start-maximized",
    "--no-first-run",
    "--no-default-browser-check",
    "--hide-crash-restore-bubble",
    "--password-store=basic",
    "--disable-back-forward-cache", /* it would keep a filled-in password for Back */
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-backgrounding-occluded-windows",
};

/* The browser is to offer to save nothing that a person types, and to load no page unseen. */
static const char preferences[] =
    "{\"credentials_enable_service\": false, \"credentials_enable_autosignin\": false,"
    " \"autofill\": {\"profile_enabled\": false, \"credit_card_enabled\": false},"
    " \"profile\": {\"password_manager_leak_detection\": false},"
    " \"translate\": {\"enabled\": false}, \"net\": {\"network_prediction_options\": 2}}";

static bool is_attached(const struct chromium *self)
{
    return self->settings.url.path != NULL;
}

static bool find_profile(struct chromium *self)
{
    if (self->settings.profile) {
        mkdir(self->settings.profile, 0700);
        return realpath(self->settings.profile, self->profile) ||
               error_set(&self->failure, "cannot use %.200s as the browser's profile: %s",
                         self->settings.profile, strerror(errno));
    }
    const char *temporary = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/porthole-browser-XXXXXX",
             temporary && *temporary ? temporary : "/tmp");
    return self->profile[0] || (mkdtemp(path) && realpath(path, self->profile)) ||
           error_set(&self->failure, "cannot make a folder like %.200s: %s", path, strerror(errno));
}

/* Sets our preferences anew at each start, and keeps the profile's others. */
static void prepare_profile(void *context)
{
    struct chromium *self = context;
    if (!find_profile(self))
        return;
    struct buffer path = {0};
    buffer_printf(&path, "%s/Default/Preferences", self->profile);
    json_t *ours = json_loads(preferences, 0, NULL);
    json_t *all = json_load_file(buffer_text(&path), JSON_ALLOW_NUL, NULL);
    bool is_merged = json_object_update_recursive(all, ours) == 0;
    char *text = must_have(json_dumps(is_merged ? all : ours, JSON_COMPACT));
    self->is_prepared = file_replace(buffer_text(&path), text, &self->failure);
    free(text);
    json_decref(all);
    json_decref(ours);
    buffer_destroy(&path);
}

static void prepare(struct job *job, int worker)
{
    (void)worker;
    struct chromium *self = CONTAINER_OF(job, struct chromium, job);
    if (is_attached(self))
        self->socket = websocket_connect(&self->settings.url, &self->failure);
    else
        account_act(self->children->settings.user, prepare_profile, self, &self->failure);
}

static int take_pipe(struct child *child, int number)
{
    int fd = child->pipes[number];
    child->pipes[number] = -1;
    return fd;
}

static void on_browser_change(void *context)
{
    struct chromium *self = context;
    struct child *browser = self->browser;
    struct error how;
    if (browser->state == CHILD_RUNNING) {
        devtools_open(self->devtools, take_pipe(browser, STDOUT_FILENO),
                      take_pipe(browser, STDIN_FILENO), false);
    } else if (browser->state == CHILD_NOT_STARTED) {
        self->failure = browser->failure;
    } else if (browser->state == CHILD_ENDED) {
        process_describe_exit(browser->status, &how);
        error_set(&self->failure, "the browser %.100s; it said: %.300s", how.text,
                  child_last_words(browser));
    }
    callback_run(self->on_change);
}

static struct string_list shell_arguments(const char *script)
{
    struct string_list arguments = {0};
    string_list_add(&arguments, "sh");
    string_list_add(&arguments, "-c");
    string_list_add(&arguments, "%s", script);
    return arguments;
}

static void start_janitor(struct chromium *self)
{
    struct child_order order = {.arguments = shell_arguments(JANITOR),
                                .fate = PROCESS_LIVES_ON,
                                .wants_pipe[STDIN_FILENO] = true};
    string_list_add(&order.arguments, "%s", self->profile);
    self->janitor = child_start(self->children, order, (struct callback){0});
}

static void start_browser(struct chromium *self)
{
    struct buffer script = {0};
    buffer_printf(&script, WITH_PIPES,
                  self->settings.command ? self->settings.command : "chromium");
    struct child_order order = {.arguments = shell_arguments(buffer_text(&script)),
                                .fate = PROCESS_LIVES_ON,
                                .wants_pipe = {true, true, true},
                                .keeps_last_words = true};
    buffer_destroy(&script);
    string_list_add(&order.arguments, "sh");
    for (size_t i = 0; i < ARRAY_LENGTH(flags); i++)
        string_list_add(&order.arguments, "%s", flags[i]);
    if (geteuid() == 0 && !self->children->settings.user) /* as root it does not start otherwise */
        string_list_add(&order.arguments, "--no-sandbox");
    string_list_add(&order.arguments, "--user-data-dir=%s", self->profile);
    string_list_add(&order.arguments, "about:blank");
    self->browser = child_start(self->children, order, (struct callback){on_browser_change, self});
}

static void on_prepared(struct job *job)
{
    struct chromium *self = CONTAINER_OF(job, struct chromium, job);
    self->is_busy = false;
    if (self->is_stopping) {
        if (self->socket >= 0)
            close(self->socket);
        return;
    }
    if (!self->settings.profile && self->profile[0] && !self->janitor)
        start_janitor(self);
    if (self->is_prepared)
        start_browser(self);
    else if (self->socket >= 0)
        devtools_open(self->devtools, self->socket, fcntl(self->socket, F_DUPFD_CLOEXEC, 0), true);
    callback_run(self->on_change);
}

void chromium_init(struct chromium *self, struct chromium_settings settings,
                   struct children *children, struct devtools *devtools, struct callback on_change)
{
    *self = (struct chromium){.settings = settings,
                              .children = children,
                              .devtools = devtools,
                              .on_change = on_change,
                              .job = {.run = prepare, .done = on_prepared}};
}

void chromium_stop(struct chromium *self)
{
    self->is_stopping = true;
    /* It saves its cookies as it quits, but not if its display goes first. */
    if (self->settings.profile && self->browser && self->browser->state == CHILD_RUNNING)
        process_await(self->browser->pid, QUIT_TIMEOUT_US);
    if (self->browser)
        child_free(self->browser);
    if (self->janitor)
        child_free(self->janitor);
}

bool chromium_is_connecting(const struct chromium *self)
{
    const struct child *browser = self->browser;
    return self->is_busy ||
           (browser && browser->state != CHILD_ENDED && browser->state != CHILD_NOT_STARTED);
}

void chromium_connect(struct chromium *self)
{
    if (chromium_is_connecting(self))
        return;
    if (self->browser)
        child_free(self->browser);
    self->browser = NULL;
    self->is_busy = true;
    self->is_prepared = false;
    self->socket = -1;
    self->failure = (struct error){""};
    workers_submit(self->devtools->worker, &self->job);
}

void chromium_kill(struct chromium *self)
{
    if (self->browser && self->browser->state == CHILD_RUNNING)
        kill(-self->browser->pid, SIGKILL);
}
