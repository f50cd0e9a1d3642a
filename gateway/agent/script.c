#include "agent/script.h"

#include <stdlib.h>

enum {
    CLICK_PAUSE_MS = 5, /* Chromium takes two presses with one timestamp for a single one */

    /* Chromium sees one motion a frame, and needs a few to start a drag and find its target. */
    DRAG_STEPS = 10,
    DRAG_PAUSE_MS = 17,
    DROP_PAUSE_MS = 60,
};

enum {
    WHEEL_UP = 4,
    WHEEL_LEFT = 6, /* down and right are the next ones */
};

static struct step *add(struct script *self, struct input_action action)
{
    action.on_desktop = true;
    self->has_keys |= action.type == INPUT_KEY;
    buffer_put(&self->steps, &(struct step){.action = action, .completed = self->action_count},
               sizeof(struct step));
    return script_step(self, script_length(self) - 1);
}

static struct step *add_motion(struct script *self, int x, int y)
{
    return add(self, (struct input_action){.type = INPUT_MOTION, .x = (int16_t)x, .y = (int16_t)y});
}

static struct step *add_button(struct script *self, unsigned button, bool down)
{
    return add(self, (struct input_action){.type = INPUT_BUTTON, .code = button, .down = down});
}

static struct step *add_key(struct script *self, uint32_t keysym, bool down)
{
    return add(self, (struct input_action){.type = INPUT_KEY, .code = keysym, .down = down});
}

void script_move(struct script *self, int x, int y)
{
    add_motion(self, x, y);
}

void script_button(struct script *self, unsigned button, bool down)
{
    add_button(self, button, down);
}

void script_click(struct script *self, unsigned button, int count)
{
    for (int i = 0; i < count; i++) {
        add_button(self, button, true)->pause_ms = i > 0 ? CLICK_PAUSE_MS : 0;
        add_button(self, button, false);
    }
}

void script_drag(struct script *self, unsigned button, int from_x, int from_y, int to_x, int to_y)
{
    add_motion(self, from_x, from_y);
    add_button(self, button, true);
    for (int i = 1; i <= DRAG_STEPS; i++)
        add_motion(self, from_x + (to_x - from_x) * i / DRAG_STEPS,
                   from_y + (to_y - from_y) * i / DRAG_STEPS)
            ->pause_ms = DRAG_PAUSE_MS;
    /* A target accepts only on a motion after the one that entered it. */
    add_motion(self, to_x + (to_x > 0 ? -1 : 1), to_y)->pause_ms = DROP_PAUSE_MS;
    add_motion(self, to_x, to_y)->pause_ms = DRAG_PAUSE_MS;
    add_button(self, button, false)->pause_ms = DROP_PAUSE_MS;

    /* Until the drop is over, the program holds the pointer and would swallow the next click. */
    struct step *rest = add_motion(self, to_x, to_y);
    rest->pause_ms = DROP_PAUSE_MS;
    rest->completed++;
}

void script_scroll(struct script *self, int amount, bool is_horizontal)
{
    unsigned button = (is_horizontal ? WHEEL_LEFT : WHEEL_UP) + (amount < 0 ? 1U : 0);
    for (int i = 0; i < abs(amount); i++) {
        add_button(self, button, true);
        add_button(self, button, false);
    }
}

void script_chord(struct script *self, const uint32_t *keysyms, int count)
{
    for (int i = 0; i < count; i++)
        add_key(self, keysyms[i], true)->action.as_key = true;
    for (int i = count - 1; i >= 0; i--)
        add_key(self, keysyms[i], false);
}

void script_type(struct script *self, uint32_t keysym, uint32_t index)
{
    add_key(self, keysym, true)->typed = index;
    add_key(self, keysym, false)->typed = index + 1;
}
