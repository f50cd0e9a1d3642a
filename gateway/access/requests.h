/* access/requests.h: the agent's latest requests for a person, and how they ended. */
#pragma once

#include "access/control.h"

enum {
    REQUESTS_KEPT = 64,
    REQUEST_ID_LENGTH = 12,
    REQUEST_MAX_REASON = 1000, /* bytes */
};

struct request {
    char id[REQUEST_ID_LENGTH + 1];
    char *reason;
    bool is_private;
    enum request_state state;
    const char *cause; /* a literal, once it has ended */
};

/* The last REQUESTS_KEPT requests, kept so that the agent can ask about them. All zero is none. */
struct requests {
    struct request kept[REQUESTS_KEPT]; /* going round */
    unsigned count;
};

void requests_destroy(struct requests *self);

/* Adds a pending request with this id, or a new one for NULL. Copies the reason. */
const struct request *requests_add(struct requests *self, const char *id, const char *reason,
                                   bool is_private);
const struct request *requests_find(const struct requests *self, const char *id);

/* The request that is pending or active, or NULL. */
const struct request *requests_open(const struct requests *self);

/* Sets the state of the open request, and also its cause if that state ends it. */
void requests_update(struct requests *self, enum request_state state, const char *cause);
