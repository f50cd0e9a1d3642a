/*
 * record/recorder.h: the recordings that are being made, and the news for their timelines.
 *
 * It has an observer's rights. The functions that take news also take NULL for the recorder.
 */
#pragma once

#include "record/recording.h"

enum {
    RECORDER_MAX_AT_ONCE = 4,
    RECORDER_MAX_ENDED = 64, /* that it remembers, since a failure may not have reached the disk */
};

#define RECORDER_MIN_SIZE (4 * MIB)

struct recorder_settings {
    const char *folder; /* NULL unless the rules allow recordings */
    uint64_t max_size;  /* of one recording */
};

struct recorder {
    struct recording_parts parts;
    struct workers encoder;
    TAILQ_HEAD(, recording) all; /* the oldest first */
};

/*
 * Makes the folder if it is missing, and starts the threads. Blocks. `parts` needs neither files,
 * an encoder nor a size. NULL on failure.
 */
struct recorder *recorder_new(struct loop *loop, struct recorder_settings settings,
                              struct recording_parts parts, struct error *error);

/* Begins to end every recording, and lets go of the display. */
void recorder_stop(struct recorder *self);

/* Waits a moment for the files to be whole, and frees all. Takes NULL. */
void recorder_free(struct recorder *self);

/* Starts a recording, as recording_new does. NULL if RECORDER_MAX_AT_ONCE are being made. */
struct recording *recorder_start(struct recorder *self, uint32_t window, const char *label);

/* The recording with this id, if it is being made or has lately been; or NULL. */
struct recording *recorder_find(const struct recorder *self, const char *id);

/* Forgets a recording whose files are closed. */
void recorder_forget(struct recorder *self, struct recording *recording);

/* These are recording_update and recording_on_lost, for each recording. */
void recorder_update(struct recorder *self);
void recorder_on_lost(struct recorder *self);

/* Notes one of the agent's actions, by its type. `point` is on the screen, or NULL. */
void recorder_on_action(struct recorder *self, const char *type, const int point[2]);

/* Notes that a command or a program has started. Of `words`, only the program's name is kept. */
void recorder_on_command(struct recorder *self, const char *id, const char *words);
void recorder_on_launch(struct recorder *self, const char *words);

/* Notes how a command has ended, as waitpid tells it. `status` is NULL if it could not start. */
void recorder_on_command_end(struct recorder *self, const char *id, const int *status);

/* Notes that the browser with this process id shows another page. `url` may be NULL. */
void recorder_on_page(struct recorder *self, uint32_t browser, const char *origin, const char *url);
