/* cli/core/download.h: saves an answer of the API as a file. */
#pragma once

#include "cli/core/command.h"

/*
 * Writes the body of a GET to a file, or to stdout for "-". Makes missing folders. A download that
 * fails leaves an old file of that name as it was.
 */
enum exit_status download(const struct options *options, const char *path, const char *file,
                          struct error *error);
