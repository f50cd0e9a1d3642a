/* stream/held_input.h: the keys and buttons that one viewer holds, so that none outlasts it. */
#pragma once

#include "display/input.h"
#include "screen/region.h"

enum {
    HELD_INPUT_MAX_KEYS = 32
};

/*
 * What one viewer holds down; all zero but for `owner` is nothing. The functions here only queue
 * input, and the caller sends it.
 */
struct held_input {
    unsigned owner;
    uint32_t keys[HELD_INPUT_MAX_KEYS]; /* keysyms, the oldest first */
    int key_count;
    uint32_t high_surrogate; /* that waits for its other half, or 0 */
    unsigned buttons;        /* bit 0 is button 1 */
};

void held_input_key(struct held_input *self, struct display_input *input, uint32_t keysym,
                    bool down);

/* Queues a motion, which is kept within `screen`, and then any change of the buttons. */
void held_input_pointer(struct held_input *self, struct display_input *input, box_t screen, int x,
                        int y, unsigned buttons);

bool held_input_has(const struct held_input *self, uint32_t keysym);
void held_input_release(struct held_input *self, struct display_input *input);
