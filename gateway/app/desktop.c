#include "app/desktop.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "access/secret.h"
#include "util/file.h"
#include "util/log.h"
#include "x11/setup.h"

enum {
    X_SERVER_DEADLINE_MS = 30000,
    STOP_GRACE_US = 2000000
};

static bool start_part(struct desktop *self, int part, struct process_spec spec,
                       struct error *error)
{
    spec.display = part == DESKTOP_X_SERVER ? NULL : self->display;
    pid_t pid = process_start(&spec, error);
    self->parts[part].name = spec.argv[0];
    self->parts[part].pid = MAX(pid, 0);
    return pid > 0;
}

/* Writes a file in the desktop's folder, and gives its path. Destroys `content`. */
static bool write_setting(const struct desktop *self, const char *name, struct buffer *content,
                          char path[static PATH_MAX], struct error *error)
{
    snprintf(path, PATH_MAX, "%s/%s", self->folder, name);
    bool written = file_write_private(path, content->data, content->length, error);
    buffer_destroy(content);
    return written;
}

/* Reads the display's number, which the server writes with a newline once it takes connections. */
static bool await_display(struct desktop *self, int fd, struct error *error)
{
    struct pollfd pipe = {.fd = fd, .events = POLLIN};
    self->display[0] = ':';
    for (size_t i = 1; i < sizeof self->display; i++) {
        if (poll(&pipe, 1, X_SERVER_DEADLINE_MS) != 1 || read(fd, self->display + i, 1) != 1)
            break;
        if (self->display[i] == '\n') {
            self->display[i] = '\0';
            return true;
        }
    }
    return error_set(error, "Xvfb did not start; its own message, if it gave one, is above");
}

static bool start_x_server(struct desktop *self, const struct desktop_settings *settings,
                           struct error *error)
{
    uint8_t cookie[X11_COOKIE_SIZE];
    secret_random_bytes(cookie, sizeof cookie);
    struct buffer authority = {0};
    x11_put_authority(&authority, cookie);
    char authority_path[PATH_MAX];
    if (!write_setting(self, "authority", &authority, authority_path, error))
        return false;

    int ready[2];
    if (pipe2(ready, O_CLOEXEC) < 0)
        return error_set(error, "cannot make a pipe: %s", strerror(errno));
    char screen[32];
    snprintf(screen, sizeof screen, "%dx%dx24", settings->width, settings->height);
    _Static_assert(PROCESS_EXTRA_FD == 3, "-displayfd names it");
    const char *argv[] = {"Xvfb", "-screen",         "0",     screen,         "-nolisten",
                          "tcp",  "-noreset",        "-auth", authority_path, "-displayfd",
                          "3",    settings->display, NULL};

    bool started = start_part(self, DESKTOP_X_SERVER,
                              (struct process_spec){.argv = argv, .extra_fd = ready[1]}, error);
    close(ready[1]);
    started = started && await_display(self, ready[0], error);
    close(ready[0]);
    return started && x11_admit_with_cookie(self->display, cookie, geteuid(), error) &&
           (!settings->user ||
            x11_admit_with_cookie(self->display, cookie, settings->user->uid, error));
}

static void make_folder(void *path)
{
    mkdir(path, 0700);
}

/* Lets another user have one of the files in the desktop's folder, and see none of the others. */
static bool hand_over(const struct desktop *self, const char *path, const struct account *user,
                      struct error *error)
{
    return !user || (chmod(self->folder, 0711) == 0 && chown(path, user->uid, user->gid) == 0) ||
           error_set(error, "cannot give %.200s to %.100s: %s", path, user->name, strerror(errno));
}

/*
 * Starts fluxbox with settings of our own. Left to itself, it looks for a wallpaper program and
 * opens a dialog when there is none.
 */
static bool start_window_manager(struct desktop *self, const struct desktop_settings *settings,
                                 struct error *error)
{
    const struct account *user = settings->user;
    char overlay_path[PATH_MAX];
    char settings_path[PATH_MAX];
    struct buffer text = {0};
    buffer_printf(&text, "background: solid\nbackground.color: #2b3440\nbackground.pixmap:\n");
    if (!write_setting(self, "overlay", &text, overlay_path, error) ||
        !hand_over(self, overlay_path, user, error))
        return false;
    buffer_printf(&text,
                  "session.configVersion: 13\nsession.styleOverlay: %s\n"
                  "session.screen0.workspaces: 1\nsession.screen0.toolbar.widthPercent: "
                  "100\nsession.screen0.opaqueMove: true\n",
                  overlay_path);
    if (!write_setting(self, "fluxbox", &text, settings_path, error) ||
        !hand_over(self, settings_path, user, error))
        return false;

    /* Unless it finds its folder, it takes this for a first run and overwrites the settings. */
    const char *home = user ? user->home : getenv("HOME");
    buffer_printf(&text, "%s/.fluxbox", home ? home : self->folder);
    bool has_tried = account_act(user, make_folder, buffer_text(&text), error);
    buffer_destroy(&text);

    struct process_spec fluxbox = {.argv = (const char *[]){"fluxbox", "-rc", settings_path, NULL},
                                   .user = user,
                                   .secrets = settings->secrets,
                                   .fate = PROCESS_IS_KILLED,
                                   .quiet = true};
    if (!has_tried || !start_part(self, DESKTOP_WINDOW_MANAGER, fluxbox, error))
        return false;
    x11_wait_for_window_manager(self->display);
    return true;
}

bool desktop_start(struct desktop *self, const struct desktop_settings *settings,
                   struct error *error)
{
    const char *temporary = getenv("TMPDIR");
    snprintf(self->folder, sizeof self->folder, "%s/porthole-desktop-XXXXXX",
             temporary && *temporary ? temporary : "/tmp");
    if (!mkdtemp(self->folder)) {
        error_set(error, "cannot make a folder like %.200s: %s", self->folder, strerror(errno));
        self->folder[0] = '\0';
        return false;
    }
    struct process_spec program = {
        .argv = settings->program, .user = settings->user, .secrets = settings->secrets};
    return start_x_server(self, settings, error) && start_window_manager(self, settings, error) &&
           (!settings->program[0] || start_part(self, DESKTOP_PROGRAM, program, error));
}

static int remove_entry(const char *path, const struct stat *state, int kind, struct FTW *place)
{
    (void)state, (void)kind, (void)place;
    return remove(path);
}

void desktop_stop(struct desktop *self)
{
    /* fluxbox has nothing to save, and can hang in its handler for SIGTERM. */
    for (int part = DESKTOP_PARTS - 1; part >= 0; part--)
        if (self->parts[part].pid)
            process_stop(self->parts[part].pid, part == DESKTOP_WINDOW_MANAGER ? 0 : STOP_GRACE_US);
    if (self->folder[0])
        nftw(self->folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

bool desktop_on_exit(struct desktop *self, pid_t pid, int status)
{
    for (int part = 0; part < DESKTOP_PARTS; part++) {
        if (self->parts[part].pid != pid)
            continue;
        self->parts[part].pid = 0;
        struct error how;
        process_describe_exit(status, &how);
        log_message(part == DESKTOP_X_SERVER ? LOG_LEVEL_ERROR : LOG_LEVEL_INFO, "%s %s",
                    self->parts[part].name, how.text);
        return part != DESKTOP_X_SERVER;
    }
    return true;
}
