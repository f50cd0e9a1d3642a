/* util/file.h: a file that a crash leaves either as it was or as it was meant to be. */
#pragma once

#include "util/error.h"

/* Blocks until it is on the disk. Makes missing folders. Only our own user can read either. */
bool file_replace(const char *path, const char *text, struct error *error);
