#include "stream/hands.h"

#include <string.h>

/* As Unicode keysyms. */
enum {
    HIGH_SURROGATES = 0x100d800,
    LOW_SURROGATES = 0x100dc00,
    SURROGATES_END = 0x100e000,
    BEYOND_16_BITS = 0x1010000,
};

static void add_key(const struct hands *self, struct x11_input *input, uint32_t keysym, bool down)
{
    x11_input_add(input, (struct x11_action){
                             .type = X11_KEY, .owner = self->owner, .code = keysym, .down = down});
}

static void forget_key(struct hands *self, int index)
{
    self->key_count--;
    memmove(self->keys + index, self->keys + index + 1,
            (size_t)(self->key_count - index) * sizeof *self->keys);
}

/* From a phone's keyboard, noVNC sends an emoji as the two halves that JavaScript keeps it in. */
static void take_surrogate(struct hands *self, struct x11_input *input, uint32_t half)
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

void hands_key(struct hands *self, struct x11_input *input, uint32_t keysym, bool down)
{
    if (keysym >= HIGH_SURROGATES && keysym < SURROGATES_END) {
        if (down)
            take_surrogate(self, input, keysym);
        return;
    }
    for (int i = self->key_count - 1; i >= 0; i--)
        if (self->keys[i] == keysym)
            forget_key(self, i);

    if (down && self->key_count == HANDS_MAX_KEYS) { /* a viewer that never sends releases */
        add_key(self, input, self->keys[0], false);
        forget_key(self, 0);
    }
    if (down)
        self->keys[self->key_count++] = keysym;
    add_key(self, input, keysym, down);
}

static void set_buttons(struct hands *self, struct x11_input *input, struct x11_action action,
                        unsigned buttons)
{
    for (unsigned changed = self->buttons ^ buttons; changed; changed &= changed - 1) {
        unsigned bit = (unsigned)__builtin_ctz(changed);
        action.type = X11_BUTTON;
        action.code = bit + 1;
        action.down = buttons >> bit & 1;
        x11_input_add(input, action);
    }
    self->buttons = buttons;
}

void hands_pointer(struct hands *self, struct x11_input *input, box_t screen, int x, int y,
                   unsigned buttons)
{
    struct x11_action motion = {.type = X11_MOTION,
                                .owner = self->owner,
                                .x = (int16_t)CLAMP(x, screen.x1, screen.x2 - 1),
                                .y = (int16_t)CLAMP(y, screen.y1, screen.y2 - 1)};
    x11_input_add(input, motion);
    set_buttons(self, input, motion, buttons);
}

void hands_release(struct hands *self, struct x11_input *input)
{
    while (self->key_count > 0)
        add_key(self, input, self->keys[--self->key_count], false);
    set_buttons(self, input, (struct x11_action){0}, 0);
}
