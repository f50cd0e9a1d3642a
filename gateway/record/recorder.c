#include "record/recorder.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "encode/h264.h"

#define SHUTDOWN_TIMEOUT_US (3 * SECOND_US)

enum {
    MAX_PROGRAM = 64
};

static bool prepare_folder(const char *folder, struct error *error)
{
    if (!h264_is_built_in())
        return error_set(error, "--record-dir needs H.264, and this build was made without x264");
    if ((mkdir(folder, 0700) == 0 || errno == EEXIST) && access(folder, R_OK | W_OK | X_OK) == 0)
        return true;
    return error_set(error, "cannot keep recordings in %.200s: %s", folder, strerror(errno));
}

struct recorder *recorder_new(struct loop *loop, struct recorder_settings settings,
                              struct recording_parts parts, struct error *error)
{
    if (!prepare_folder(settings.folder, error) ||
        !(parts.files = files_new(loop, settings.folder, NULL, parts.on_change, error)))
        return NULL;
    struct recorder *self = must_calloc(1, sizeof *self);
    self->parts = parts;
    self->parts.encoder = &self->encoder;
    self->parts.max_size = settings.max_size;
    TAILQ_INIT(&self->all);
    if (workers_init(&self->encoder, loop, 1, error))
        return self;
    files_free(parts.files);
    free(self);
    return NULL;
}

void recorder_stop(struct recorder *self)
{
    struct recording *recording;
    if (self)
        TAILQ_FOREACH (recording, &self->all, entry)
            recording_stop(recording, "shutdown", false);
}

static size_t count_open(const struct recorder *self)
{
    size_t count = 0;
    const struct recording *recording;
    TAILQ_FOREACH (recording, &self->all, entry)
        count += recording->storage != NULL;
    return count;
}

void recorder_forget(struct recorder *self, struct recording *recording)
{
    TAILQ_REMOVE(&self->all, recording, entry);
    recording_free(recording);
}

void recorder_free(struct recorder *self)
{
    if (!self)
        return;
    uint64_t deadline_us = clock_now_us() + SHUTDOWN_TIMEOUT_US;
    while (count_open(self) > 0 && clock_now_us() < deadline_us)
        loop_dispatch(self->parts.files->loop, 100);
    struct recording *late;
    TAILQ_FOREACH (late, &self->all, entry)
        if (late->storage)
            video_track_abort(&late->track);
    workers_destroy(&self->encoder);
    for (struct recording *recording = TAILQ_FIRST(&self->all), *next; recording;
         recording = next) {
        next = TAILQ_NEXT(recording, entry);
        recorder_forget(self, recording); /* news may still come while the files are awaited */
    }
    files_free(self->parts.files);
    free(self);
}

struct recording *recorder_start(struct recorder *self, uint32_t window, const char *label)
{
    if (count_open(self) == RECORDER_MAX_AT_ONCE)
        return NULL;
    size_t ended = 0;
    struct recording *oldest = NULL;
    struct recording *recording;
    TAILQ_FOREACH (recording, &self->all, entry)
        if (!recording->storage && ended++ == 0)
            oldest = recording;
    if (ended >= RECORDER_MAX_ENDED)
        recorder_forget(self, oldest);
    recording = recording_new(&self->parts, window, label);
    TAILQ_INSERT_TAIL(&self->all, recording, entry);
    return recording;
}

struct recording *recorder_find(const struct recorder *self, const char *id)
{
    struct recording *recording;
    TAILQ_FOREACH (recording, &self->all, entry)
        if (strcmp(recording->id, id) == 0)
            break;
    return recording;
}

/* The first recording that takes news, from this one on. */
static struct recording *running_from(struct recording *recording)
{
    while (recording && recording->cause)
        recording = TAILQ_NEXT(recording, entry);
    return recording;
}

#define FOR_EACH_RUNNING(recording, self)                                                          \
    for (struct recording * (recording) = (self) ? running_from(TAILQ_FIRST(&(self)->all)) : NULL; \
         recording; (recording) = running_from(TAILQ_NEXT(recording, entry)))

void recorder_update(struct recorder *self)
{
    struct recording *recording;
    if (self)
        TAILQ_FOREACH (recording, &self->all, entry)
            recording_update(recording);
}

void recorder_on_lost(struct recorder *self)
{
    struct recording *recording;
    if (self)
        TAILQ_FOREACH (recording, &self->all, entry)
            recording_on_lost(recording);
}

/* The window that a recording shows, in the newest tree. NULL for the desktop, or if it is gone. */
static const struct window *find_shown(const struct recording *recording)
{
    const struct display *display = recording->parts->display;
    uint32_t id = video_track_window(&recording->track);
    const struct window_tree *tree =
        id && display->is_open ? display->windows.tree(&display->windows) : NULL;
    return tree ? window_tree_find_open(tree, id) : NULL;
}

void recorder_on_action(struct recorder *self, const char *type, const int point[2])
{
    FOR_EACH_RUNNING (recording, self) {
        json_t *fields = json_pack("{ss}", "action", type);
        const struct window *window = find_shown(recording);
        box_t picture = window ? window_content(window) : recording->track.size;
        if (point && (window || !video_track_window(&recording->track)) &&
            box_contains(picture, box_at(point[0], point[1], 1, 1)))
            json_object_update_new(fields, json_pack("{si si}", "x", point[0] - picture.x1, "y",
                                                     point[1] - picture.y1));
        recording_note(recording, LINE_ACTION, fields);
    }
}

/* The name of the program that the words start with; null if they start with anything else. */
static json_t *describe_program(const char *words)
{
    words += strspn(words, " \t\n");
    size_t length =
        strspn(words, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_+-./");
    const char *slash = memrchr(words, '/', length);
    const char *name = slash ? slash + 1 : words;
    size_t name_length = (size_t)(words + length - name);
    bool is_plain =
        strchr(" \t\n;|&", words[length]) && name_length > 0 && name_length <= MAX_PROGRAM;
    return is_plain ? json_stringn(name, name_length) : json_null();
}

void recorder_on_command(struct recorder *self, const char *id, const char *words)
{
    FOR_EACH_RUNNING (recording, self)
        recording_note(recording, LINE_COMMAND,
                       json_pack("{ss so}", "id", id, "program", describe_program(words)));
}

void recorder_on_launch(struct recorder *self, const char *words)
{
    FOR_EACH_RUNNING (recording, self)
        recording_note(recording, LINE_LAUNCH,
                       json_pack("{so}", "program", describe_program(words)));
}

void recorder_on_command_end(struct recorder *self, const char *id, const int *status)
{
    FOR_EACH_RUNNING (recording, self)
        recording_note(
            recording, LINE_COMMAND_ENDED,
            json_pack("{ss so? so?}", "id", id, "exit_code",
                      status && WIFEXITED(*status) ? json_integer(WEXITSTATUS(*status)) : NULL,
                      "signal",
                      status && WIFSIGNALED(*status) ? json_integer(WTERMSIG(*status)) : NULL));
}

/* Whether a page of this browser can only be in the window that the recording shows. */
static bool shows_only_window_of(const struct recording *recording, uint32_t browser)
{
    const struct window *shown = find_shown(recording);
    if (!shown || !browser || shown->pid != browser)
        return false;
    const struct display_windows *windows = &recording->parts->display->windows;
    const struct window_tree *tree = windows->tree(windows);
    for (const struct window *other = tree->windows; other < tree->windows + tree->count; other++)
        if (other != shown && window_tree_lists(tree, other) && other->pid == browser)
            return false;
    return true;
}

void recorder_on_page(struct recorder *self, uint32_t browser, const char *origin, const char *url)
{
    FOR_EACH_RUNNING (recording, self)
        if (!video_track_window(&recording->track) || shows_only_window_of(recording, browser))
            recording_note(recording, LINE_PAGE,
                           json_pack("{ss? ss*}", "origin", *origin ? origin : NULL, "url", url));
}
