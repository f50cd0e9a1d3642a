/* The faults that strike the sandbox. Those of connections are in person_acts.c. */
#include <inttypes.h>

#include "world.h"

static void pause_sandbox(void *actor)
{
    struct world *world = actor;
    uint64_t duration_us = dice_duration_us(100 * MILLISECOND_US, 20 * MINUTE_US);
    enum pause_kind kind = dice_one_in(3) ? PAUSE_SUSPEND : PAUSE_SIGSTOP;
    trace("the sandbox is %s for %" PRIu64 " us", kind == PAUSE_SUSPEND ? "suspended" : "stopped",
          duration_us);
    count(SAW_PAUSE);
    if (world->turn.is_private)
        count(SAW_PRIVATE_PAUSE);
    kernel_pause(kind, duration_us);
}

static void step_clock(void *actor)
{
    struct world *world = actor;
    int64_t lead_us = (int64_t)dice_duration_us(SECOND_US, 72 * HOUR_US);
    if (kernel_wall_lead_us() != 0)
        lead_us = 0;
    else if (dice_one_in(2))
        lead_us = -MIN(lead_us, (int64_t)(12 * HOUR_US)); /* so that signed keys stay usable */
    trace("the wall clock is now %" PRId64 " us ahead", lead_us);
    count(SAW_CLOCK_STEP);
    kernel_set_wall_lead(lead_us);
    keys_on_clock_step(&world->keys);
}

static void freeze_x(void *actor)
{
    struct desktop *desktop = &((struct world *)actor)->desktop;
    uint64_t duration_us = dice_duration_us(50 * MILLISECOND_US, 40 * SECOND_US);
    trace("X freezes for %" PRIu64 " us", duration_us);
    count(SAW_FREEZE);
    desktop->thaws_us = MAX(desktop->thaws_us, timeline_now_us() + duration_us);
}

/* The new X server is there at once, but does not answer for a while. */
static void restart_x(void *actor)
{
    struct world *world = actor;
    trace("X restarts");
    count(SAW_X_RESTART);
    backend_lose(&world->backend);
    oracle_on_x_restart(world);
    desktop_start(&world->desktop);
    world->desktop.thaws_us =
        timeline_now_us() + dice_duration_us(10 * MILLISECOND_US, 20 * SECOND_US);
}

static void fill_disk(void *actor)
{
    (void)actor;
    trace("the disk is full");
    kernel_fill_disk(dice_duration_us(10 * MILLISECOND_US, MINUTE_US));
}

static void crash(void *actor)
{
    struct world *world = actor;
    if (!world->host.is_running)
        return;
    trace("the gateway crashes");
    count(SAW_CRASH);
    if (world->turn.is_private)
        count(SAW_PRIVATE_CRASH);
    recordings_on_crash(world);
    host_kill(&world->host);
    oracle_on_crash(world);
    host_restart_after(&world->host, dice_duration_us(MILLISECOND_US, 10 * SECOND_US));
}

static void strike(void *context)
{
    static const struct choice choices[] = {{4, pause_sandbox}, {2, step_clock}, {4, freeze_x},
                                            {1, restart_x},     {2, crash},      {1, fill_disk}};
    struct world *world = context;
    if (world->is_calm)
        return;
    dice_choose(choices, ARRAY_LENGTH(choices), world);
    task_start(&world->mishaps, dice_duration_us(2 * SECOND_US, 8 * MINUTE_US));
}

void mishaps_start(struct world *world)
{
    task_init(&world->mishaps, IN_SANDBOX, strike, world);
    task_start(&world->mishaps, MINUTE_US);
}

void mishaps_provoke(struct world *world)
{
    recordings_provoke(world);
    if (dice_one_in(40))
        task_start(&world->mishaps, dice_duration_us(10, 2 * SECOND_US));
    if (dice_one_in(4))
        task_start(&world->programs.agent, dice_duration_us(10, 100 * MILLISECOND_US));
}
