#include "stream/target.h"

#include <assert.h>

#include "display/window_id.h"

#define MINIMISED_NAME FEED_NAME " (the window is minimised)"

const struct window *stream_find_window(const struct stream *self, uint32_t id, struct error *error)
{
    const struct window *window =
        window_tree_find_app(self->display->windows.tree(&self->display->windows), id);
    if (window && window_is_open(window))
        return window;
    if (id == WINDOW_ID_ACTIVE)
        error_set(error, "no window is active; `porthole windows` lists those that are open");
    else
        error_set(error, "window 0x%x (%u) is not open; `porthole windows` lists those that are",
                  id, id);
    return NULL;
}

void target_set(struct stream *self, const struct window *window)
{
    self->window = window ? window->id : 0;
    self->is_minimised = window && !window->is_viewable;
    self->clipboard.is_fetching_copy = false;
    if (self->display->is_open)
        self->display->windows.set_target(&self->display->windows, window);

    struct viewer *viewer;
    TAILQ_FOREACH (viewer, &self->viewers, entry)
        viewer->held = (struct held_input){.owner = viewer->person};
    if (stream_curtain_for(self, self->turns.driver) == CURTAIN_OTHER_WINDOW)
        turns_cancel(self, "stream_switched");
    stream_update_curtains(self);
    broadcast_set_note(&self->broadcast, self->is_minimised ? MINIMISED_NAME : NULL);
}

void stream_switch(struct stream *self, const struct window *window)
{
    assert(self->running);
    if (self->window == (window ? window->id : 0))
        return;
    target_set(self, window);
    events_add(&self->events, "stream_switched", FIELDS(id_field("window", self->window)));
}

void target_follow(struct stream *self)
{
    enum target_state state = self->display->windows.target_state(&self->display->windows);
    if (state == TARGET_CLOSED) {
        stream_stop(self, ENDED_WITH_WINDOW);
    } else if (self->is_minimised != (state == TARGET_MINIMISED)) {
        self->is_minimised = !self->is_minimised;
        events_add(&self->events, self->is_minimised ? "window_minimised" : "window_restored",
                   FIELDS(id_field("window", self->window)));
        broadcast_set_note(&self->broadcast, self->is_minimised ? MINIMISED_NAME : NULL);
    }
}

enum curtain stream_curtain_for(const struct stream *self, struct person person)
{
    const struct link *link = person.link;
    const struct control *control = &self->turns.control;
    if (link && link->terms.window && link->terms.window != self->window)
        return CURTAIN_OTHER_WINDOW;
    return control->is_private && control->driver != person.id ? CURTAIN_PRIVATE : CURTAIN_NONE;
}

/* The newest frame goes too: if a private turn has ended, it may show what is no longer there. */
void stream_update_curtains(struct stream *self)
{
    struct viewer *viewer;
    TAILQ_FOREACH (viewer, &self->viewers, entry)
        viewer->feed.curtain = stream_curtain_for(self, viewer_person(viewer));
    broadcast_start_over(&self->broadcast);
}
