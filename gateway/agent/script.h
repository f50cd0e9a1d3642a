/* agent/script.h: the agent's actions, spelt out as presses, releases and motions. */
#pragma once

#include "display/input_action.h"
#include "util/buffer.h"

struct step {
    struct input_action action;
    unsigned pause_ms;  /* after the server has had the step before */
    uint32_t completed; /* actions before this step, */
    uint32_t typed;     /* and characters of its own action */
};

/* A list of steps. All zero is empty. The caller raises `action_count` after each action. */
struct script {
    struct buffer steps;
    uint32_t action_count;
    bool has_keys;
};

void script_move(struct script *self, int x, int y);
void script_button(struct script *self, unsigned button, bool down);
void script_click(struct script *self, unsigned button, int count);
void script_drag(struct script *self, unsigned button, int from_x, int from_y, int to_x, int to_y);

/* Adds clicks of the wheel: up or left for a positive amount. */
void script_scroll(struct script *self, int amount, bool is_horizontal);

/* Presses the keys in order, and releases them backwards. */
void script_chord(struct script *self, const uint32_t *keysyms, int count);

/* Adds the press and the release of one character. `index` is its place in its text. */
void script_type(struct script *self, uint32_t keysym, uint32_t index);

static inline size_t script_length(const struct script *self)
{
    return self->steps.length / sizeof(struct step);
}

static inline struct step *script_step(const struct script *self, size_t index)
{
    return (struct step *)self->steps.data + index;
}
