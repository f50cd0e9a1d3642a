/* net/client.h: one HTTP request for the command line or the webhook. It blocks. */
#pragma once

#include <stdio.h>

#include "util/url.h"

struct client_request {
    const char *peer; /* for an error: "a gateway" */
    const struct url *base;
    const char *method;
    const char *path;    /* after the base's own, with any query */
    const char *token;   /* may be NULL */
    const char *body;    /* JSON, or NULL */
    const char *headers; /* further lines, each ending in CRLF; or NULL */
    unsigned timeout_s;
    FILE *upload; /* read to its end as the body, in place of JSON; or NULL */

    /* Takes the body of a 200 in pieces, in place of the response; or NULL. It sets any error. */
    bool (*on_piece)(void *context, const uint8_t *bytes, size_t count, struct error *error);
    void *context;

    /*
     * For https, the certificate has this fingerprint, or else is vouched for by
     * this file or the system.
     */
    const char *fingerprint;
    const char *authority_file;
};

/* A response's head and its body. All zero is empty. */
struct client_response {
    struct buffer head;
    struct buffer body;
};

/*
 * Sends a request and returns the status, or 0 if there was no answer. With no `response`, nothing
 * beyond the status is waited for.
 */
int client_send(const struct client_request *request, struct client_response *response,
                struct error *error);

void client_response_destroy(struct client_response *self);
