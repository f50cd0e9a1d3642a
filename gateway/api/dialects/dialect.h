/* api/dialects/dialect.h: turns an action as a vendor's model wrote it into those of POST /input.
 */
#pragma once

#include <jansson.h>

#include "screen/region.h"
#include "util/error.h"

struct translation {
    /* Given by the caller. A dialect whose points have a range of their own changes `picture`. */
    box_t screen;
    box_t picture; /* the size of what the points are in */

    json_t *actions;      /* the caller's list, to which they are added */
    const json_t *region; /* to show in place of the screen, as [x1, y1, x2, y2]; or NULL */
    bool tells_pointer;   /* the answer's text is to say where that is */

    const json_t *arguments; /* of the action that is being read */
    struct error error;
};

/* A row of a dialect's table. A table ends with a row that has no name. */
struct model_action {
    const char *name;
    bool (*translate)(struct translation *self, const struct model_action *row); /* NULL to look */
    const char *word; /* for that function: a type, a button or keys */
    int number;
};

/* These add to the translation, or leave the cause in its `error`. */
bool anthropic_translate(struct translation *self, const json_t *action);
bool openai_translate(struct translation *self, const json_t *action);
bool gemini_translate(struct translation *self, const json_t *action);

/* Translates the action of that name, which may be NULL. The error for another lists the table. */
bool translation_run(struct translation *self, const struct model_action *table, const char *name,
                     const json_t *arguments);

/* One of the action's arguments; NULL if it is missing or null. */
json_t *translation_argument(const struct translation *self, const char *name);

/* The same for one that the action cannot do without. NULL comes with an error. */
json_t *translation_require(struct translation *self, const char *name, json_type type);

/* Adds an action, which is given as for json_pack. Always returns true. */
bool translation_add(struct translation *self, const char *format, ...);

/* Adds typing the argument `text`. */
bool translation_add_text(struct translation *self, const struct model_action *row);

/* Adds a wait of as many seconds as the argument says, or else of the row's `number`. */
bool translation_add_wait(struct translation *self, const struct model_action *row);

/* Joins a list of keys' names into a new string such as "ctrl+a". NULL for no keys. */
json_t *translation_join_keys(const json_t *keys);

/* Reads up, down, left or right as a step of -1, 0 or 1 along each axis. */
bool translation_read_direction(struct translation *self, const char *name, int *dx, int *dy);
