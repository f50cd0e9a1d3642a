/* util/clock.h: the time, in the units that the rest of the gateway counts in. */
#pragma once

#include <stdint.h>

#define MILLISECOND_US UINT64_C(1000)
#define SECOND_US UINT64_C(1000000)

enum {
    CLOCK_TEXT_SIZE = sizeof "2000-01-01T00:00:00.000Z"
};

/* The monotonic time, for deadlines and durations. */
uint64_t clock_now_us(void);

/* The time since 1970, for what people and other machines read. */
uint64_t clock_wall_us(void);

/* What all of our threads have used of the processor. */
uint64_t clock_cpu_us(void);

/* Writes a time in RFC 3339, in UTC. */
void clock_format(uint64_t wall_us, char text[static CLOCK_TEXT_SIZE]);
