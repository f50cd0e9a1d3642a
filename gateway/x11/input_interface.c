#include "x11/input_interface.h"

static struct x11_input *input_of(const struct display_input *self)
{
    return self->backend;
}

static void add(struct display_input *self, struct input_action action)
{
    x11_input_add(input_of(self), action);
}

static bool is_full(const struct display_input *self)
{
    return x11_input_is_full(input_of(self));
}

static void paste(struct display_input *self, unsigned owner, struct blob *text)
{
    x11_input_paste(input_of(self), owner, text);
}

static void send(struct display_input *self)
{
    x11_input_send(input_of(self));
}

static bool is_stuck(const struct display_input *self)
{
    return input_of(self)->is_stuck;
}

static size_t withdraw(struct display_input *self, unsigned owner)
{
    return x11_input_withdraw(input_of(self), owner);
}

static void withdraw_others(struct display_input *self, unsigned owner)
{
    x11_input_withdraw_others(input_of(self), owner);
}

static void release_all(struct display_input *self)
{
    x11_input_release_all(input_of(self));
    x11_flush(input_of(self)->connection);
}

static bool is_drained(const struct display_input *self)
{
    return x11_input_is_drained(input_of(self));
}

static bool is_confirmed(const struct display_input *self)
{
    return x11_input_is_confirmed(input_of(self));
}

static void confirm_all(struct display_input *self, bool is_on)
{
    input_of(self)->confirms_all = is_on;
}

static void set_private(struct display_input *self, bool is_private)
{
    x11_input_set_private(input_of(self), is_private);
}

static void lock_out_others(struct display_input *self, bool is_on)
{
    x11_xtest_lock(&input_of(self)->xtest, is_on);
    x11_flush(input_of(self)->connection);
}

struct display_input x11_input_interface(struct x11_display *display)
{
    return (struct display_input){
        .backend = &display->input,
        .add = add,
        .is_full = is_full,
        .paste = paste,
        .send = send,
        .is_stuck = is_stuck,
        .withdraw = withdraw,
        .withdraw_others = withdraw_others,
        .release_all = release_all,
        .is_drained = is_drained,
        .is_confirmed = is_confirmed,
        .confirm_all = confirm_all,
        .set_private = set_private,
        .lock_out_others = lock_out_others,
    };
}
