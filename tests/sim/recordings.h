/* The recordings that the app has made, as the oracle knows them. */
#pragma once

#include "record/recording.h"
#include "timeline.h"

struct world;

/* A stretch of a recording in which neither privacy nor the stream's target changes. */
struct stretch {
    uint64_t start_ms; /* on the video's clock */
    bool is_private;
    uint32_t streamed;
};

struct known_recording {
    struct world *world;
    char id[RECORDING_ID_SIZE]; /* "" for a free place */
    uint32_t window;
    uint64_t started_us; /* by the gateway's clock */
    struct moment started;
    struct buffer stretches; /* freed once it has ended */
    const char *state;       /* as the API names it */
    bool is_stop_asked;
    struct task next_call;
};

struct recordings {
    struct known_recording all[8];
    struct task next_start;
};

/* app_recordings.c */
void recordings_start(struct world *world);

/* Has the app stop the recording after a while, and then remove it. */
void recordings_adopt(struct known_recording *recording);

/* Sometimes starts a recording soon, to meet what has just happened. */
void recordings_provoke(struct world *world);

/* check_recordings.c */
void recordings_on_event(struct world *world, const struct event *event);
void recordings_on_crash(struct world *world);

/* check_recorded_files.c: judges both files of a recording that ends now. Gives the video's ms. */
uint64_t recorded_files_check(const struct known_recording *recording);
