/* agent/script.h: the agent's actions, spelt out as presses, releases and motions. */
#pragma once

#include "display/input_action.h"
#include "util/buffer.h"

struct step {
    struct input_action action;
    const char *begins; /* the type of the action that this is the first step of; or NULL */
    unsigned pause_ms;  /* after the server has had the step before */
    uint32_t completed; /* actions before this step, */
    uint32_t typed;     /* and characters of its own action */
};

struct point {
    int x;
    int y;
};

/* What the agent's pointer is in the middle of. It carries over from one script to the next. */
struct drag_state {
    uint32_t buttons; /* that are down, by their numbers */
    bool has_moved;   /* since the first went down */
};

/* A list of steps. All zero is empty. The caller raises `action_count` after each action. */
struct script {
    struct buffer steps;
    uint32_t action_count;
    bool has_keys;
    struct drag_state drag; /* after the last step */
};

/* These two go as slowly as drag and drop needs, while a button is down. */
void script_move(struct script *self, struct point to);
void script_button(struct script *self, unsigned button, bool down);

void script_click(struct script *self, unsigned button, int count);

/* Moves from one point to the next in this many steps, a frame apart. */
void script_glide(struct script *self, struct point from, struct point to, int steps);

/* Adds clicks of the wheel: up or left for a positive amount. */
void script_scroll(struct script *self, int amount, bool is_horizontal);

/* Presses the keys in order. With `repeats`, the last repeats for as long as it is down. */
void script_press(struct script *self, const uint32_t *keysyms, int count, bool repeats);

/* Releases the keys backwards. */
void script_release(struct script *self, const uint32_t *keysyms, int count);

/* Adds the press and the release of one character. `index` is its place in its text. */
void script_type(struct script *self, uint32_t keysym, uint32_t index);

void script_wait(struct script *self, unsigned duration_ms);

/* Waits until the focused program has acted on the steps so far. */
void script_await_rest(struct script *self, unsigned timeout_ms);

/* The sum of its pauses. */
uint64_t script_pauses_ms(const struct script *self);

static inline size_t script_length(const struct script *self)
{
    return self->steps.length / sizeof(struct step);
}

static inline struct step *script_step(const struct script *self, size_t index)
{
    return (struct step *)self->steps.data + index;
}
