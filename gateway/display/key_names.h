/* display/key_names.h: keys and characters, as people and models write them, as keysyms. */
#pragma once

#include "util/error.h"

enum {
    X11_MAX_CHORD = 8
};

/* Names joined by plus signs, in any case: "ctrl+c", "Page_Down". How many there are, or 0. */
int x11_parse_chord(const char *text, uint32_t keysyms[static X11_MAX_CHORD], struct error *error);

/* 0 for a control character that no key types. */
uint32_t x11_keysym_of_character(uint32_t character);
