#include "access/requests.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "access/secret.h"

void requests_destroy(struct requests *self)
{
    for (size_t i = 0; i < ARRAY_LENGTH(self->kept); i++)
        free(self->kept[i].reason);
}

const struct request *requests_add(struct requests *self, const char *id, const char *reason,
                                   bool is_private)
{
    struct request *request = &self->kept[++self->count % REQUESTS_KEPT];
    free(request->reason);
    *request = (struct request){
        .reason = must_have(strdup(reason)), .is_private = is_private, .state = REQUEST_PENDING};
    if (id)
        snprintf(request->id, sizeof request->id, "%s", id);
    else
        secret_generate(request->id, REQUEST_ID_LENGTH);
    return request;
}

const struct request *requests_find(const struct requests *self, const char *id)
{
    for (size_t i = 0; i < ARRAY_LENGTH(self->kept); i++)
        if (self->kept[i].reason && strcmp(self->kept[i].id, id) == 0)
            return &self->kept[i];
    return NULL;
}

const struct request *requests_open(const struct requests *self)
{
    const struct request *latest = &self->kept[self->count % REQUESTS_KEPT];
    return request_is_open(latest->state) ? latest : NULL;
}

void requests_update(struct requests *self, enum request_state state, const char *cause)
{
    struct request *latest = &self->kept[self->count % REQUESTS_KEPT];
    latest->state = state;
    latest->cause = request_is_open(state) ? NULL : cause;
}
