/* Everything in one seed's simulation. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend.h"
#include "calls.h"
#include "dice.h"
#include "host.h"
#include "kernel.h"
#include "oracle.h"
#include "person.h"
#include "programs.h"
#include "recordings.h"
#include "report.h"

struct world {
    unsigned era; /* counts the starts and ends of private turns, and the changes of target */
    bool is_calm; /* faults have stopped, and so has all that changes the screen */

    /* The sandbox. */
    struct desktop desktop;
    struct backend backend;
    struct host host;

    /* Those who use it. */
    struct person_at_screen people[PEOPLE];
    struct programs programs;
    struct keys keys;
    TAILQ_HEAD(, wire) wires;
    TAILQ_HEAD(, call) calls;
    struct task mishaps;

    /* The oracle's knowledge. */
    struct marks marks;
    struct known_turn turn;
    struct known_request request;
    struct known_counts counts;
    struct recordings recordings;
    const struct wire *reading; /* whose bytes the gateway is handling in this step, or NULL */
    const struct call *calling; /* which the gateway is first running in this step, or NULL */
};

/* Runs one seed's hour. Returns only if every promise was kept. */
void world_run(uint64_t seed, const char *folder);

/* Starts the faults that strike the sandbox. */
void mishaps_start(struct world *world);

/* Sometimes brings the next fault or the agent's next call forward, to meet what has just happened.
 */
void mishaps_provoke(struct world *world);
