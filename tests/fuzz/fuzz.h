/* What every libFuzzer target has. Beyond not crashing, each asserts what its callers rely on. */
#pragma once

#include <assert.h>
#include <string.h>

#include "util/buffer.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);
