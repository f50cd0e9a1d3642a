/* The one source of chance. Each seed runs in a process of its own, so the state is global. */
#pragma once

#include "util/base.h"

void dice_seed(uint64_t seed);

/* A number from `low` to `high`, both included. */
int dice_between(int low, int high);
bool dice_one_in(int count);

/* A duration between the two, of which each order of magnitude is as likely as any other. */
uint64_t dice_duration_us(uint64_t low_us, uint64_t high_us);

/* Something that an actor may do. */
struct choice {
    int weight;
    void (*run)(void *actor);
};

/*
 * Runs one of the choices, by their weights. Each seed leaves out some and favours others, so that
 * rare things meet more often than one fixed mix would let them.
 */
void dice_choose(const struct choice *choices, size_t count, void *actor);
