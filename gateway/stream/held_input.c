#include "stream/held_input.h"

#include <string.h>

/* The ranges of UTF-16's surrogates, as Unicode keysyms. */
enum {
    HIGH_SURROGATES = 0x100d800,
    LOW_SURROGATES = 0x100dc00,
    SURROGATES_END = 0x100e000,
    BEYOND_16_BITS = 0x1010000,
};

static void add_key(const struct held_input *self, struct display_input *input, uint32_t keysym,
                    bool down)
{
    input->add(input, (struct input_action){
                          .type = INPUT_KEY, .owner = self->owner, .code = keysym, .down = down});
}

static void forget_key(struct held_input *self, int index)
{
    self->key_count--;
    memmove(self->keys + index, self->keys + index + 1,
            (size_t)(self->key_count - index) * sizeof *self->keys);
}

/*
 * Joins two surrogates and types their character. From a phone's keyboard, noVNC sends an emoji as
 * the two halves that JavaScript keeps it in.
 */
static void take_surrogate(struct held_input *self, struct display_input *input, uint32_t half)
{
    if (half < LOW_SURROGATES) {
        self->high_surrogate = half;
    } else if (self->high_surrogate) {
        uint32_t keysym = BEYOND_16_BITS + ((self->high_surrogate - HIGH_SURROGATES) << 10) +
                          (half - LOW_SURROGATES);
        self->high_surrogate = 0;
        add_key(self, input, keysym, true);
        add_key(self, input, keysym, false);
    }
}

void held_input_key(struct held_input *self, struct display_input *input, uint32_t keysym,
                    bool down)
{
    if (keysym >= HIGH_SURROGATES && keysym < SURROGATES_END) {
        if (down)
            take_surrogate(self, input, keysym);
        return;
    }
    for (int i = self->key_count - 1; i >= 0; i--)
        if (self->keys[i] == keysym)
            forget_key(self, i);

    if (down && self->key_count == HELD_INPUT_MAX_KEYS) { /* a viewer that never sends releases */
        add_key(self, input, self->keys[0], false);
        forget_key(self, 0);
    }
    if (down)
        self->keys[self->key_count++] = keysym;
    add_key(self, input, keysym, down);
}

static void set_buttons(struct held_input *self, struct display_input *input,
                        struct input_action action, unsigned buttons)
{
    for (unsigned changed = self->buttons ^ buttons; changed; changed &= changed - 1) {
        unsigned bit = (unsigned)__builtin_ctz(changed);
        action.type = INPUT_BUTTON;
        action.code = bit + 1;
        action.down = buttons >> bit & 1;
        input->add(input, action);
    }
    self->buttons = buttons;
}

void held_input_pointer(struct held_input *self, struct display_input *input, box_t screen, int x,
                        int y, unsigned buttons)
{
    struct input_action motion = {.type = INPUT_MOTION,
                                  .owner = self->owner,
                                  .x = (int16_t)CLAMP(x, screen.x1, screen.x2 - 1),
                                  .y = (int16_t)CLAMP(y, screen.y1, screen.y2 - 1)};
    input->add(input, motion);
    set_buttons(self, input, motion, buttons);
}

bool held_input_has(const struct held_input *self, uint32_t keysym)
{
    for (int i = 0; i < self->key_count; i++)
        if (self->keys[i] == keysym)
            return true;
    return false;
}

void held_input_release(struct held_input *self, struct display_input *input)
{
    while (self->key_count > 0)
        add_key(self, input, self->keys[--self->key_count], false);
    set_buttons(self, input, (struct input_action){0}, 0);
}
