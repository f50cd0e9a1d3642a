/* api/core/file_calls.h: what the routes that touch files share: paths, entries and failures. */
#pragma once

#include "api/core/guards.h"
#include "files/listing.h"

/*
 * Reads the path in the field `name`, or else in NAME_hex, as one that is relative to the root. The
 * caller frees it. With neither it is `fallback`. NULL if the call is answered.
 */
char *require_path(struct api_call *call, const char *name, const char *fallback);

/* Requires that one more file task may start. */
bool require_room_for_task(struct api_call *call, const struct files *files);

/* Makes a task the call's work, which ends with the call. */
void adopt_task(struct api_call *call, struct file_task *task);

/* Answers with the failure of the task's last step. `to` is a move's second path, or NULL. */
void fail_with_task(struct api_call *call, const struct file_task *task, const char *to);

/* Answers a call that has become overdue while the disk had its task. */
void fail_with_slow_disk(struct api_call *call);

/* Answers with a download that has been opened, or with the part of it that the Range asks for. */
void begin_sending(struct api_call *call, struct download *download, const char *type);

json_t *describe_file_entry(const struct root *root, const struct file_entry *entry);
