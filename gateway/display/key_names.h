/* display/key_names.h: keys and characters, as people and models write them, as keysyms. */
#pragma once

#include "util/error.h"

enum {
    CHORD_MAX_KEYS = 8
};

/*
 * Parses key names joined by plus signs, in any case: "ctrl+c", "Page_Down". Returns how many keys
 * there are, or 0 on an error.
 */
int chord_parse(const char *text, uint32_t keysyms[static CHORD_MAX_KEYS], struct error *error);

/* The keysym that types a Unicode character, or 0 for a control character that no key types. */
uint32_t keysym_of_character(uint32_t character);
