/* api/core/values.h: the gateway's values, as JSON. */
#pragma once

#include <jansson.h>

#include "util/base.h"

/* Any bytes as a JSON string; null for NULL. */
json_t *api_string(const char *text);

/* A time in RFC 3339; null for 0. */
json_t *api_time(uint64_t wall_us);

/* The id of a window or a viewer; null for 0. */
json_t *api_id(uint32_t id);
