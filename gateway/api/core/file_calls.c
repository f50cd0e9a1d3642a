#include "api/core/file_calls.h"

#include <errno.h>
#include <inttypes.h>
#include <openssl/crypto.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/byte_range.h"
#include "util/text.h"

static const struct {
    int failure;
    int status;
    const char *code;
    const char *cause; /* NULL for the system's words */
} failures[] = {
    /* clang-format off */
    {BENEATH_OUTSIDE,     403, "outside_root",      "it leads out of --files-root, or through a link that is absolute"},
    {BENEATH_NO_ROOT,     404, "file_not_found",    "the folder of --files-root has been removed or replaced"},
    {BENEATH_NO_NAME,     400, "bad_request",       "the path must end in a name, and cannot be the root itself"},
    {BENEATH_NOT_REGULAR, 409, "not_a_file",        "it is not a regular file"},
    {EISDIR,              409, "not_a_file",        "it is a folder"},
    {ENOTDIR,             409, "not_a_folder",      "it, or a name before it, is not a folder"},
    {EEXIST,              409, "file_exists",       "something has that name already"},
    {ENOTEMPTY,           409, "folder_not_empty",  "the folder is not empty"},
    {ENOENT,              404, "file_not_found",    "there is no such file or folder"},
    {ENAMETOOLONG,        400, "bad_request",       "a name is too long; most disks allow 255 bytes"},
    {ELOOP,               400, "bad_request",       "it has too many links in a row, or one of /proc's"},
    {EINVAL,              400, "bad_request",       "the disk refuses that name, or a folder would be moved into itself"},
    {EACCES,              403, "permission_denied", NULL},
    {EPERM,               403, "permission_denied", NULL},
    {EROFS,               403, "permission_denied", NULL},
    {ENOSPC,              507, "disk_full",         "the disk has no room for it"},
    {EDQUOT,              507, "disk_full",         NULL},
    {EFBIG,               507, "disk_full",         NULL},
    {EXDEV,               500, "file_error",        "the two paths are on different disks; copy it instead"},
    {0,                   500, "file_error",        NULL},
    /* clang-format on */
};

void fail_with_task(struct api_call *call, const struct file_task *task, const char *to)
{
    size_t row = 0;
    while (failures[row].failure && failures[row].failure != task->failure)
        row++;
    api_fail(call, failures[row].status, failures[row].code, "%.200s%s%.200s: %s", task->path,
             to ? " to " : "", to ? to : "",
             failures[row].cause ? failures[row].cause : strerror(task->failure));
}

void fail_with_slow_disk(struct api_call *call)
{
    api_fail(call, 504, "disk_stuck", "the disk does not answer, or the gateway is stopping");
}

char *require_path(struct api_call *call, const char *name, const char *fallback)
{
    char hex_name[32];
    snprintf(hex_name, sizeof hex_name, "%s_hex", name);
    const char *path = api_text(call, name);
    const char *hex = api_text(call, hex_name);
    char bytes[PATH_MAX] = "";
    size_t count = 0;
    if (hex &&
        (path || !OPENSSL_hexstr2buf_ex((uint8_t *)bytes, sizeof bytes - 1, &count, hex, 0) ||
         strlen(bytes) != count)) {
        api_fail(call, 400, "bad_request",
                 "'%s' takes the place of '%s', and has two hexadecimal digits for each byte, "
                 "none of which is 00",
                 hex_name, name);
        return NULL;
    }
    path = hex ? bytes : path;
    if (!(path && *path) && !(path = fallback)) {
        api_fail(call, 400, "bad_request", "the field '%s' is required", name);
        return NULL;
    }
    const struct root *root = &call->parts->files->root;
    char *relative = root_relative(root, path);
    if (!relative)
        api_fail(call, 403, "outside_root", "%.200s is not inside %.200s, which is --files-root",
                 path, root->path);
    return relative;
}

bool require_room_for_task(struct api_call *call, const struct files *files)
{
    return require_room_to_wait(call) &&
           (files->task_count < FILES_MAX_TASKS ||
            api_fail(call, 429, "too_many_waiting",
                     "%d calls on files are under way, which is the limit; try again",
                     FILES_MAX_TASKS));
}

static void free_task(void *work)
{
    file_task_free(work);
}

void adopt_task(struct api_call *call, struct file_task *task)
{
    call->work = task;
    call->free_work = free_task;
    api_note_progress(call);
}

/* Tells a browser to save the file under its name, and never to render it. */
static void add_attachment_headers(struct api_call *call, const char *name)
{
    struct buffer valid = {0};
    struct buffer escaped = {0};
    text_put_valid(&valid, name, strlen(name));
    url_put_escaped(&escaped, buffer_text(&valid));
    char *plain = buffer_text(&valid);
    for (char *c = plain; *c; c++)
        if ((uint8_t)*c < ' ' || (uint8_t)*c > '~' || strchr("\"\\%;", *c))
            *c = '_';
    bool is_short = valid.length <= NAME_MAX; /* bytes that are not UTF-8 make it longer */
    api_add_header(call, "Content-Security-Policy: sandbox; default-src 'none'");
    api_add_header(call, "Content-Disposition: attachment; filename=\"%.*s\"%s%s", NAME_MAX, plain,
                   is_short ? "; filename*=UTF-8''" : "", is_short ? buffer_text(&escaped) : "");
    buffer_destroy(&escaped);
    buffer_destroy(&valid);
}

void begin_sending(struct api_call *call, struct download *download, const char *type)
{
    uint64_t size = (uint64_t)download->state.st_size;
    struct byte_range range = byte_range_parse(call->range, size);
    if (range.kind == RANGE_BEYOND_END) {
        api_add_header(call, "Content-Range: bytes */%" PRIu64, size);
        api_fail(call, 416, "bad_range", "the Range is beyond the file's %" PRIu64 " bytes", size);
        return;
    }
    if (range.kind == RANGE_PART)
        api_add_header(call, "Content-Range: bytes %" PRIu64 "-%" PRIu64 "/%" PRIu64, range.offset,
                       range.offset + range.size - 1, size);
    api_add_header(call, "Accept-Ranges: bytes");
    add_attachment_headers(call, basename(download->task.path));
    download->offset = range.offset;
    download->left = range.size;
    call->download = download;
    call->download_status = range.kind == RANGE_PART ? 206 : 200;
    call->file_type = type;
    api_note_progress(call);
    call->on_download(call);
}

/* The path in hexadecimal if a URL or JSON could not carry it, and otherwise null. */
static json_t *describe_hex(const char *path)
{
    json_t *as_text = json_string(path);
    bool is_plain = as_text && !strpbrk(path, "\r\n");
    json_decref(as_text);
    if (is_plain)
        return json_null();
    size_t size = 2 * strlen(path) + 1;
    char *hex = must_calloc(size, 1);
    OPENSSL_buf2hexstr_ex(hex, size, NULL, (const uint8_t *)path, strlen(path), 0);
    json_t *description = json_string(hex);
    free(hex);
    return description;
}

json_t *describe_file_entry(const struct root *root, const struct file_entry *entry)
{
    const struct stat *state = &entry->state;
    const char *type = S_ISREG(state->st_mode) ? "file" : S_ISDIR(state->st_mode) ? "dir" : "other";
    /* RFC 3339 ends with the year 9999, and api_time takes 0 for no time. */
    uint64_t modified_us = (uint64_t)CLAMP(state->st_mtim.tv_sec, 0, 253402300799) * SECOND_US +
                           (uint64_t)MAX(state->st_mtim.tv_nsec / 1000, 1);
    char *path = root_absolute(root, entry->path);
    json_t *description =
        json_pack("{so so so ss sI so si so so so}", "name", api_string(basename(path)), "path",
                  api_string(path), "path_hex", describe_hex(path), "type", type, "size",
                  (json_int_t)state->st_size, "modified", api_time(modified_us), "mode",
                  (int)(state->st_mode & ALLPERMS), "owner", api_string(entry->owner), "group",
                  api_string(entry->group), "symlink_target", api_string(entry->link_target));
    free(path);
    return description;
}
