/* util/clock.h: the time, in the units that the rest of the gateway counts in. */
#pragma once

#include <stdint.h>

#define MILLISECOND_US UINT64_C(1000)
#define SECOND_US UINT64_C(1000000)

enum {
    CLOCK_TEXT_SIZE = sizeof "2000-01-01T00:00:00.000Z"
};

/*
 * The time in which this thread has been able to run, for deadlines and durations. It never steps,
 * and it leaves out a pause of the process or of its sandbox.
 */
uint64_t clock_now_us(void);

/*
 * Promises to read clock_now_us again by this time, or makes no promise for 0. A reading that comes
 * over a second late shows a pause, and all the time since the reading before is left out.
 */
void clock_expect_reading(uint64_t due_us);

/* How much clock_now_us has left out so far, and so how far it is behind CLOCK_MONOTONIC. */
uint64_t clock_paused_us(void);

/* The time since the machine started. It never steps, and it runs on during a pause. */
uint64_t clock_uptime_us(void);

/* The time since 1970, for what people and other machines read. It may step either way. */
uint64_t clock_wall_us(void);

/* What all of our threads have used of the processor. */
uint64_t clock_cpu_us(void);

/* Writes a time in RFC 3339, in UTC. */
void clock_format(uint64_t wall_us, char text[static CLOCK_TEXT_SIZE]);
