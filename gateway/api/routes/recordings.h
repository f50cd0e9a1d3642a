/* api/routes/recordings.h: what /links needs of /recordings. */
#pragma once

#include "api/core/call.h"

/* Requires that a recording exists, as the guards of api/core/guards.h do. It becomes the work. */
const json_t *require_recording(struct api_call *call, const char *id);
