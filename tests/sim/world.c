/* One seed's hour: faults for most of it, and then a calm in which everything has to come right. */
#include <malloc.h>

#include "movie.h"
#include "world.h"

#define STORM_US (45 * MINUTE_US)
#define RECOVERY_US (2 * MINUTE_US)    /* for the last freeze and the last restart to be over */
#define CATCH_UP_US (2 * MINUTE_US)    /* for every viewer to reach the exact picture */
#define FORGETTING_US (11 * MINUTE_US) /* a page's session is kept for ten */

#define MAX_GROWTH (48 * KIB) /* for scratch buffers, the last requests and the revoked keys */

size_t __sanitizer_get_current_allocated_bytes(void);

static void do_nothing(void *context)
{
    (void)context;
}

static void run_for(struct world *world, uint64_t duration_us)
{
    struct task tick; /* so that the oracle also looks when nothing happens */
    task_init(&tick, IN_SANDBOX, do_nothing, NULL);
    task_start(&tick, 0);
    for (uint64_t end_us = timeline_now_us() + duration_us; timeline_step(end_us);) {
        if (!tick.due_us)
            task_start(&tick, 3 * SECOND_US);
        count(SAW_STEP);
        if (!timeline_is_paused())
            oracle_after_step(world);
        wires_reap(world);
    }
    task_stop(&tick);
}

/* The process's memory, less the events, of which the gateway keeps a bounded number on purpose. */
static size_t measure_memory(const struct world *world)
{
    size_t bytes = __sanitizer_get_current_allocated_bytes();
    const struct events *events = &world->host.gateway.events;
    for (uint64_t seq = events_first_seq(events); seq <= events_last_seq(events); seq++) {
        const struct field *field = events_get(events, seq)->fields;
        for (bytes -= malloc_usable_size((void *)field); field->name; field++)
            bytes -= malloc_usable_size((void *)field->text);
    }
    return bytes;
}

static void start(struct world *world, const char *folder)
{
    TAILQ_INIT(&world->wires);
    TAILQ_INIT(&world->calls);
    turn_reset(&world->turn, world);
    movies_check_against(&world->marks);
    keys_init(&world->keys);
    backend_init(&world->backend, world);
    /* Only on the larger screen is an update big enough for the encoder's workers. */
    desktop_init(&world->desktop, world,
                 dice_one_in(8) ? box_at(0, 0, 320, 240) : box_at(0, 0, 160, 120));
    host_start(&world->host, world, folder);
    run_for(world, SECOND_US / 2);
}

static void storm(struct world *world)
{
    for (int i = 0; i < PEOPLE; i++)
        person_start(&world->people[i], world, i);
    agent_start(world);
    app_start(world);
    recordings_start(world);
    mishaps_start(world);
    run_for(world, STORM_US);
}

static void calm(struct world *world)
{
    world->is_calm = true;
    run_for(world, RECOVERY_US);
    app_calm_down(world);
    for (int i = 0; i < PEOPLE; i++)
        person_calm_down(&world->people[i]);
    run_for(world, CATCH_UP_US);
    for (int i = 0; i < PEOPLE; i++) {
        CHECK(world->people[i].has_been_exact, "person %d never settles on the exact picture", i);
        person_stop(&world->people[i]);
    }
    run_for(world, FORGETTING_US);
}

void world_run(uint64_t seed, const char *folder)
{
    dice_seed(seed);
    json_object_seed((size_t)dice_between(1, 1 << 30));
    struct world *world = must_calloc(1, sizeof *world);
    start(world, folder);
    size_t base = measure_memory(world);

    storm(world);
    calm(world);
    size_t now = measure_memory(world);
    CHECK(now <= base + MAX_GROWTH, "memory stays %zu bytes above its base", now - base);
    trace("memory is %zd bytes above its base", (ssize_t)(now - base));
    count(SAW_MEMORY);

    /* Whatever the gateway does not free now, LeakSanitizer finds as the process exits. */
    host_kill(&world->host);
    desktop_destroy(&world->desktop);
    backend_lose(&world->backend);
    free(world);
}
