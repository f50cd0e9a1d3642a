/* Requests to the API, as net/ makes them. The oracle sees each answer. */
#pragma once

#include "api/api.h"
#include "timeline.h"

#define APP_TOKEN "the-token-of-the-app"
#define AGENT_TOKEN "the-token-of-the-agent"

struct call;

struct order {
    const char *token;
    const char *method;
    char path[100];
    char query[100]; /* with & between its pairs */
    char body[300];
    int wait_s;
    void (*on_answer)(const struct call *call); /* may be NULL */
    void *subject;                              /* for that */
};

struct call {
    struct world *world;
    struct order order;
    struct api_call api;
    bool is_answered;
    uint64_t made_us;
    struct moment made;
    struct task end; /* the client hangs up: after the answer, or sooner */
    TAILQ_ENTRY(call) entry;
};

/* Makes a call, unless no gateway is there. Only a task in the sandbox may. */
void call_make(struct world *world, struct order order);
void call_free(struct call *self);

/* Whether the call has this method, and a path that begins so. Takes NULL. */
bool call_is(const struct call *self, const char *method, const char *path);

/* Fails if a call has waited for much longer than it asked to. */
void calls_check_waiting(const struct world *world);
