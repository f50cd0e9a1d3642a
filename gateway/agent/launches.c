#include "agent/launches.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "access/secret.h"
#include "util/clock.h"
#include "util/text.h"

/* A running browser's time to open a window, before its old one is taken to have a new tab. */
#define NEW_WINDOW_TIMEOUT_US (1500 * MILLISECOND_US)

struct old_window {
    uint32_t id;
    struct digest title;
};

struct launch *launch_start(struct children *children, struct string_list arguments,
                            const struct window_tree *tree)
{
    struct launch *self = must_calloc(1, sizeof *self);
    for (const struct window *window = tree->windows; window < tree->windows + tree->count;
         window++)
        if (window_tree_lists(tree, window))
            buffer_put(&self->old_windows,
                       &(struct old_window){window->id, digest_of(window->title)},
                       sizeof(struct old_window));
    struct child_order order = {.arguments = arguments,
                                .fate = children->settings.fate_of_programs,
                                .wants_pipe[STDERR_FILENO] = true,
                                .keeps_last_words = true};
    self->child = child_start(children, order, (struct callback){0});
    return self;
}

void launch_free(struct launch *self)
{
    child_free(self->child);
    buffer_destroy(&self->old_windows);
    free(self);
}

static const struct old_window *find_old(const struct launch *self, uint32_t id)
{
    const struct old_window *all = (const void *)self->old_windows.data;
    for (size_t i = 0; i < self->old_windows.length / sizeof *all; i++)
        if (all[i].id == id)
            return &all[i];
    return NULL;
}

/* Whether a window may be the program's. Old programs such as xeyes claim no process. */
static bool looks_like_its_own(const struct launch *self, const struct window *window)
{
    return window->pid == 0 || getsid((pid_t)window->pid) == self->child->pid ||
           text_contains_folded(window->class_name, basename(child_program(self->child)));
}

const struct window *launch_find_window(const struct launch *self, const struct window_tree *tree)
{
    bool has_handed_over = self->child->state == CHILD_ENDED && self->child->status == 0;
    const struct window *other = NULL;
    for (const struct window *window = tree->windows; window < tree->windows + tree->count;
         window++) {
        if (!window_tree_lists(tree, window) || !window->is_viewable)
            continue;
        const struct old_window *old = find_old(self, window->id);
        struct digest title = digest_of(window->title);
        if (!old && looks_like_its_own(self, window))
            return window;
        if (has_handed_over &&
            (!old || (!other && !digest_equal(&title, &old->title) &&
                      clock_now_us() - self->child->ended_us > NEW_WINDOW_TIMEOUT_US)))
            other = window;
    }
    return other;
}
