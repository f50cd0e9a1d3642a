/* api/page_state.h: the channel's `state` message, with the right that each of its fields needs. */
#pragma once

#include <jansson.h>

#include "api/core/parts.h"

/* What this person's page is to know of the stream and the turn. */
json_t *page_state_describe(const struct api_parts *parts, struct person person);
