/* What the simulation needs of its workers, beyond util/workers.h. */
#pragma once

#include "util/base.h"

/* Takes the oldest job one step on, without waiting for its time. False if there is none. */
bool workers_hurry(void);
