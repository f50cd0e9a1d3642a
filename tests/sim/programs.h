/* The API's users: the agent, which works and asks for a person; and the app, which manages. */
#pragma once

#include "timeline.h"

struct world;

struct programs {
    struct task agent;
    struct task app;
};

void agent_start(struct world *world);
void app_start(struct world *world);

/* Has the app end any turn, stream the desktop, and hand out a key that lasts. */
void app_calm_down(struct world *world);
