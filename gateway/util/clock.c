#include "util/clock.h"

#include <stdio.h>
#include <time.h>

#include "util/base.h"

/* Longer than a busy machine keeps a process waiting, and shorter than any deadline for a peer. */
#define MAX_LATENESS_US SECOND_US

/* Only the event loop's thread makes promises, so every other thread has the plain monotonic time.
 */
static _Thread_local struct {
    uint64_t paused_us;
    uint64_t last_us;
    uint64_t due_us;
} running;

static uint64_t read_us(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * SECOND_US + (uint64_t)now.tv_nsec / 1000;
}

uint64_t clock_now_us(void)
{
    uint64_t now_us = read_us(CLOCK_MONOTONIC) - running.paused_us;
    /* A pause can begin anywhere, so it is looked for here, before anything has seen the late time.
     */
    if (running.due_us && now_us > MAX(running.due_us, running.last_us) + MAX_LATENESS_US) {
        running.paused_us += now_us - (running.last_us + 1);
        now_us = running.last_us + 1;
    }
    return running.last_us = now_us;
}

void clock_expect_reading(uint64_t due_us)
{
    running.due_us = due_us;
}

uint64_t clock_paused_us(void)
{
    return running.paused_us;
}

uint64_t clock_uptime_us(void)
{
    return read_us(CLOCK_BOOTTIME);
}

uint64_t clock_wall_us(void)
{
    return read_us(CLOCK_REALTIME);
}

uint64_t clock_cpu_us(void)
{
    return read_us(CLOCK_PROCESS_CPUTIME_ID);
}

void clock_format(uint64_t wall_us, char text[static CLOCK_TEXT_SIZE])
{
    time_t seconds = (time_t)(wall_us / SECOND_US);
    struct tm parts;
    gmtime_r(&seconds, &parts);
    size_t length = strftime(text, CLOCK_TEXT_SIZE, "%Y-%m-%dT%H:%M:%S", &parts);
    snprintf(text + length, CLOCK_TEXT_SIZE - length, ".%03uZ",
             (unsigned)(wall_us % SECOND_US / MILLISECOND_US));
}
