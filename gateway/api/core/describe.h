/* api/core/describe.h: the JSON of things that appear in more than one answer. */
#pragma once

#include "api/core/parts.h"
#include "api/core/values.h"

json_t *describe_event(const struct event *event);

/* These describe a request for a person, and a link. Both give null for NULL. */
json_t *describe_request(const struct request *request);
json_t *describe_link(const struct api_parts *parts, const struct link *link);

/* Writes a link's URL, which has no key where the stream needs none. */
void describe_link_url(const struct api_parts *parts, const struct link *link, struct buffer *out);

/* A window's title, without the secrets that a page of the gateway's browser has put into it. */
json_t *describe_title(const struct api_parts *parts, const struct window *window);
