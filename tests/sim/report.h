/* What a seed leaves behind: its trace, counts of what it exercised, and its failure. */
#pragma once

#include "util/base.h"

/* Every kind of event that a whole run must have had. */
#define FOR_EACH_KIND(X)                                                                           \
    X(STEP, "steps")                                                                               \
    X(PAGE_JOINED, "pages that joined")                                                            \
    X(STOCK_JOINED, "stock viewers that joined")                                                   \
    X(REFUSED, "keys that were refused")                                                           \
    X(UPDATE, "updates that were decoded")                                                         \
    X(SCROLL, "of those, with a CopyRect")                                                         \
    X(JPEG, "of those, with a JPEG")                                                               \
    X(TEXT_START, "of those, with text that starts afresh")                                        \
    X(TEXT, "of those, with text that builds on earlier text")                                     \
    X(CURTAIN, "of those, curtains")                                                               \
    X(EXACT, "pictures found exact")                                                               \
    X(DROP, "dropped connections")                                                                 \
    X(STALL, "stalled connections")                                                                \
    X(HALF_OPEN, "half-open connections")                                                          \
    X(TOO_SLOW, "connections closed as too slow")                                                  \
    X(REPLACED, "connections closed for their successor")                                          \
    X(EXPIRED, "connections closed or refused as their link expired")                              \
    X(REVOKED, "connections closed or refused as their link was revoked")                          \
    X(PAUSE, "pauses")                                                                             \
    X(PRIVATE_PAUSE, "of those, in a private turn")                                                \
    X(CLOCK_STEP, "steps of the wall clock")                                                       \
    X(FREEZE, "freezes of X")                                                                      \
    X(X_RESTART, "restarts of X")                                                                  \
    X(CRASH, "crashes")                                                                            \
    X(PRIVATE_CRASH, "of those, in a private turn")                                                \
    X(CASUAL_TURN, "casual turns")                                                                 \
    X(PRIVATE_TURN, "private turns")                                                               \
    X(OWN_TURN, "pages told that their turn is in another tab")                                    \
    X(SUCCESSION, "turns carried on by a new connection")                                          \
    X(TURN_TIMEOUT, "turns that timed out")                                                        \
    X(KEPT_CURTAIN, "curtains that were kept")                                                     \
    X(SECRET, "secrets made")                                                                      \
    X(SECRET_SEEN, "secrets that reached their driver")                                            \
    X(COUNTS_COMPARED, "counts compared in a private turn")                                        \
    X(RESIZE, "resizes")                                                                           \
    X(SWITCH, "switches of the target")                                                            \
    X(PERSONS_INPUT, "presses by people")                                                          \
    X(AGENTS_INPUT, "presses by agents")                                                           \
    X(CALL, "API calls answered")                                                                  \
    X(LOCKED, "of those, with 423")                                                                \
    X(SCREENSHOT, "of those, with a screenshot")                                                   \
    X(ABANDONED, "API calls abandoned")                                                            \
    X(REQUEST_DONE, "requests for a person: done")                                                 \
    X(REQUEST_DECLINED, "requests for a person: declined")                                         \
    X(REQUEST_TIMED_OUT, "requests for a person: timed out")                                       \
    X(REQUEST_CANCELLED, "requests for a person: cancelled")                                       \
    X(RECORDING, "recordings of the stream")                                                       \
    X(WINDOW_RECORDING, "recordings of one window")                                                \
    X(INTERRUPTED_RECORDING, "recordings that a crash interrupted")                                \
    X(FAILED_RECORDING, "recordings that the disk ended")                                          \
    X(RECORDED_FRAME, "frames that were read from a recording")                                    \
    X(RECORDED_CURTAIN, "of those, in a private turn")                                             \
    X(MEMORY, "times that memory was back at its base")

enum kind {
#define AS_CONSTANT(name, text) SAW_##name,
    FOR_EACH_KIND(AS_CONSTANT)
#undef AS_CONSTANT
    KIND_COUNT
};

struct report {
    uint64_t hash; /* of the trace, and of every byte that the gateway has sent */
    uint64_t simulated_us;
    uint64_t counts[KIND_COUNT];
};

/* Makes the functions below write to this report, and print the trace if asked. */
void report_start(struct report *self, bool prints_trace);

void count(enum kind kind);
void trace(const char *format, ...) PRINTF_LIKE(1);
void trace_bytes(const void *bytes, size_t length);

/* Says which promise is broken, and ends the seed's process. */
_Noreturn void fail(const char *format, ...) PRINTF_LIKE(1);

#define CHECK(holds, ...) ((holds) ? (void)0 : fail(__VA_ARGS__))

/* Prints the counts, and returns whether every kind of event has happened. */
bool report_print(const struct report *self);
