/* api/describe.h: the JSON of things that appear in more than one answer. */
#pragma once

#include "access/events.h"
#include "access/requests.h"
#include "api/values.h"

json_t *describe_event(const struct event *event);

/* Null for NULL. */
json_t *describe_request(const struct request *request);
