#include "record/catalog.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "record/mp4.h"
#include "record/timeline.h"

#define BOM "\xef\xbb\xbf"

enum {
    MAX_ID = 64,
    MAX_LINE = 4096, /* of the first and the last one */
};

bool catalog_is_id(const char *text)
{
    return strlen(text) <= MAX_ID && fnmatch("+([a-zA-Z0-9_-])", text, FNM_EXTMATCH) == 0;
}

static int open_part(const struct root *root, const char *id, const char *name, struct stat *state)
{
    char path[MAX_ID + sizeof "/" TIMELINE_NAME];
    snprintf(path, sizeof path, "%.*s/%s", MAX_ID, id, name);
    return beneath_open_file(root, path, state);
}

static json_t *read_first_line(int fd)
{
    char text[MAX_LINE + 1] = "";
    ssize_t length = pread(fd, text, MAX_LINE, 0);
    size_t start = length > 0 && strncmp(text, BOM, strlen(BOM)) == 0 ? strlen(BOM) : 0;
    return json_loads(text + start, JSON_DISABLE_EOF_CHECK, NULL);
}

static json_t *read_last_line(int fd, off_t size)
{
    char text[MAX_LINE + 1] = "";
    ssize_t length = pread(fd, text, MAX_LINE, MAX(size - MAX_LINE, 0));
    while (length > 0 && strchr("\r\n ", text[length - 1]))
        text[--length] = '\0';
    const char *start = strrchr(text, '\n');
    return json_loads(start ? start : text, 0, NULL);
}

static const char *text_of(const json_t *line, const char *name)
{
    return json_string_value(json_object_get(line, name));
}

/* Adds what the video tells. It may be missing, since the timeline is made first. */
static void describe_video(const struct root *root, const char *id, off_t size, json_t *description)
{
    struct stat state;
    uint8_t header[MP4_MAX_HEADER_SIZE];
    int fd = open_part(root, id, VIDEO_NAME, &state);
    ssize_t length = fd >= 0 ? read(fd, header, sizeof header) : 0;
    double duration_s = (double)mp4_read_duration_ms(header, (size_t)MAX(length, 0)) / 1000;
    json_object_update_new(description,
                           json_pack("{sf sI}", "duration_s", duration_s, "size",
                                     (json_int_t)size + (fd >= 0 ? state.st_size : 0)));
    if (fd >= 0)
        close(fd);
}

static json_t *describe_lines(const char *id, const json_t *first, const json_t *last, bool is_live)
{
    json_t *window = json_object_get(first, "window");
    const char *type = text_of(last, "type");
    const json_t *end = type && strcmp(type, "end") == 0 && !is_live ? last : NULL;
    const char *error = text_of(end, "error");
    const char *state = is_live ? "recording" : !end ? "interrupted" : error ? "failed" : "stopped";
    if (json_integer_value(json_object_get(first, "version")) > TIMELINE_VERSION)
        error = "a newer Porthole has made this recording, so its state may be wrong";
    return json_pack("{ss ss? ss? sO? ss ss? ss?}", "id", id, "started_at",
                     text_of(first, "started_at"), "label", text_of(first, "label"), "window",
                     json_is_integer(window) ? window : NULL, "state", state, "cause",
                     text_of(end, "cause"), "error", error);
}

/* Describes the recording in a folder. NULL, with errno set, if that is none. */
static json_t *describe(const struct root *root, const char *id)
{
    struct stat state;
    int fd = catalog_is_id(id) ? open_part(root, id, TIMELINE_NAME, &state) : -1;
    if (fd < 0) {
        bool is_unreadable =
            catalog_is_id(id) && (errno == EIO || errno == EACCES || errno == EMFILE);
        errno = is_unreadable ? errno : ENOENT;
        return NULL;
    }
    bool is_live = flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    fstat(fd, &state); /* it may have ended since it was opened */
    json_t *first = read_first_line(fd);
    json_t *last = read_last_line(fd, state.st_size);
    close(fd);
    json_t *description = NULL;
    /* A disk that was full from the start leaves an empty timeline. */
    if (json_is_integer(json_object_get(first, "version")) || state.st_size == 0) {
        description = describe_lines(id, first, last, is_live);
        describe_video(root, id, state.st_size, description);
    }
    json_decref(first);
    json_decref(last);
    errno = ENOENT;
    return description;
}

static struct catalog *from_task(struct file_task *task)
{
    return CONTAINER_OF(task, struct catalog, task);
}

static bool find_one(struct file_task *task)
{
    json_t *description = describe(&task->files->root, task->path);
    return description && json_array_append_new(from_task(task)->found, description) == 0;
}

static int compare_newest_first(const void *a, const void *b)
{
    const char *times[] = {text_of(*(json_t *const *)a, "started_at"),
                           text_of(*(json_t *const *)b, "started_at")};
    return strcmp(times[1] ? times[1] : "", times[0] ? times[0] : "");
}

static bool find_all(struct file_task *task)
{
    int fd = beneath_open_folder(&task->files->root, ".");
    if (fd < 0)
        return false;
    DIR *folder = must_have(fdopendir(fd));
    struct buffer found = {0};
    for (const struct dirent *entry; (entry = readdir(folder));) {
        json_t *description = describe(&task->files->root, entry->d_name);
        if (description)
            buffer_put(&found, &description, sizeof(json_t *));
    }
    closedir(folder);
    size_t count = found.length / sizeof(json_t *);
    if (count > 0)
        qsort(found.data, count, sizeof(json_t *), compare_newest_first);
    for (size_t i = 0; i < count; i++)
        json_array_append_new(from_task(task)->found, ((json_t **)found.data)[i]);
    buffer_destroy(&found);
    return true;
}

/* Removes the two files, and then the folder unless someone has put more into it. */
static bool remove_one(struct file_task *task)
{
    if (!find_one(task))
        return false;
    if (strcmp(text_of(json_array_get(from_task(task)->found, 0), "state"), "recording") == 0) {
        errno = EBUSY;
        return false;
    }
    int folder = beneath_open_folder(&task->files->root, task->path);
    if (folder < 0)
        return false;
    bool is_removed = (unlinkat(folder, VIDEO_NAME, 0) == 0 || errno == ENOENT) &&
                      unlinkat(folder, TIMELINE_NAME, 0) == 0;
    close(folder);
    if (is_removed)
        beneath_remove(&task->files->root, task->path, false);
    return is_removed;
}

static bool release(struct file_task *task)
{
    json_decref(from_task(task)->found);
    return true;
}

static struct catalog *start(struct files *files, const char *path, file_step *step)
{
    struct catalog *self = file_task_new(files, sizeof *self, must_have(strdup(path)), release);
    self->found = json_array();
    file_task_run(&self->task, step);
    return self;
}

struct catalog *catalog_list(struct files *files)
{
    return start(files, ".", find_all);
}

struct catalog *catalog_find(struct files *files, const char *id)
{
    return start(files, id, find_one);
}

struct catalog *catalog_remove(struct files *files, const char *id)
{
    return start(files, id, remove_one);
}
