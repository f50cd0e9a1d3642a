/* net/client.h: one HTTP request to a gateway, for the command line. It blocks. */
#pragma once

#include "util/url.h"

struct client_request {
    const struct url *base;
    const char *method;
    const char *path;  /* after the base's own, with any query */
    const char *token; /* may be NULL */
    const char *body;  /* JSON, or NULL */
    unsigned timeout_s;

    /* For https, the certificate has this fingerprint, or else is vouched for by this file or the
     * system. */
    const char *fingerprint;
    const char *authority_file;
};

/* The status, and the body in `body`; or 0 if there was no answer. */
int client_send(const struct client_request *request, struct buffer *body, struct error *error);
