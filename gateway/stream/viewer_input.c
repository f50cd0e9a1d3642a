#include "stream/viewer_input.h"

/* Whether the queue takes more. If not, it closes the viewer. */
static bool has_room_for(const struct viewer_input *self, struct viewer *viewer)
{
    bool is_full = self->input->is_full(self->input);
    if (is_full)
        viewer_close(viewer, CLOSE_POLICY, "input came faster than the display takes it");
    return !is_full;
}

/* Passes the input by the turn, which a press may begin, and returns whether to queue it. */
static bool accept_input(struct viewer_input *self, struct viewer *viewer, bool is_press)
{
    if (!turns_on_input(self->turns, viewer_person(viewer), is_press) ||
        !has_room_for(self, viewer))
        return false;
    if (is_press)
        broadcast_on_input(self->viewers->broadcast, &viewer->feed);
    return true;
}

void viewer_input_key(struct viewer_input *self, struct viewer *viewer, uint32_t keysym, bool down)
{
    if (accept_input(self, viewer, down))
        held_input_key(&viewer->held, self->input, keysym, down);
}

void viewer_input_pointer(struct viewer_input *self, struct viewer *viewer, int x, int y,
                          unsigned buttons)
{
    /* A button that went down in someone else's turn is no click in the next. */
    unsigned pressed = buttons & ~viewer->buttons;
    viewer->buttons = buttons;
    if (accept_input(self, viewer, pressed != 0))
        held_input_pointer(&viewer->held, self->input, self->frames->picture(self->frames), x, y,
                           buttons & (viewer->held.buttons | pressed));
}

void viewer_input_paste(struct viewer_input *self, struct viewer *viewer, struct blob *clip)
{
    if (has_room_for(self, viewer))
        self->input->paste(self->input, viewer->person, clip);
}

void viewer_input_send(struct viewer_input *self)
{
    self->input->send(self->input);
}

void viewer_input_resize(struct viewer_input *self, struct viewer *viewer, box_t size)
{
    struct display_resizer *resizer = self->resizer;
    size = resizer->fit(resizer, size);
    if (box_is_empty(size)) {
        viewer->feed.params.resize = RESIZE_REFUSED;
    } else if (box_equal(size, self->frames->picture(self->frames)) && !resizer->is_busy(resizer)) {
        viewer->feed.params.resize = RESIZE_NEEDLESS;
    } else {
        viewer->feed.params.resize = RESIZE_UNDER_WAY;
        resizer->set(resizer, size);
    }
}

void viewer_input_on_leave(struct viewer_input *self, struct viewer *viewer, bool is_expelled)
{
    if (is_expelled)
        self->input->withdraw(self->input, viewer->person);
    if (is_expelled && viewer->person == turns_driver(self->turns).id)
        self->input->release_all(self->input);
    held_input_release(&viewer->held, self->input);
    viewer_input_send(self);
}

void viewer_input_forget_held(struct viewer_input *self)
{
    struct viewer *viewer;
    TAILQ_FOREACH (viewer, &self->viewers->all, entry)
        viewer->held = (struct held_input){.owner = viewer->person};
}

void viewer_input_on_new_driver(struct viewer_input *self)
{
    unsigned driver = turns_driver(self->turns).id;
    viewer_input_forget_held(self);
    self->resizer->set(self->resizer, (box_t){0});
    self->input->withdraw_others(self->input, driver);
    self->input->release_all(self->input);
    self->input->lock_out_others(self->input, driver && self->locks_xtest);
}
