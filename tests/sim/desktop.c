#include "desktop.h"

#include "scene.h"
#include "world.h"

#define FORM_BOX box_at(24, 0, 32, MARK_ROWS)

static void damage(struct desktop *self, box_t box)
{
    self->changed = moment_now();
    backend_notify(&self->world->backend, (struct message){frames_on_damage, .box = box});
}

static void draw(struct desktop *self, box_t box, scene *source, uint32_t seed, int from_y)
{
    scene_draw(self->pixels->pixels, self->pixels->width, box, source, seed, 0, from_y);
    damage(self, box);
}

static uint32_t scene_form(uint32_t mark, int x, int y)
{
    (void)y;
    return mark ? mark_as_pixel(mark, x) : 0xffffff;
}

static unsigned new_mark(struct desktop *self)
{
    if (self->world->turn.is_private)
        count(SAW_SECRET);
    return marks_add(&self->world->marks, turn_audience(&self->world->turn));
}

static void set_form(struct desktop *self, unsigned mark)
{
    self->form = mark;
    draw(self, FORM_BOX, scene_form, mark, 0);
}

static void change_window(struct desktop *self)
{
    damage(self, WINDOW_BOX);
    backend_notify(&self->world->backend, (struct message){.run = windows_on_change});
}

static void set_title_and_cursor(struct desktop *self, unsigned title, unsigned cursor)
{
    self->title = title;
    self->cursor = cursor;
    change_window(self);
    backend_notify(&self->world->backend, (struct message){.run = frames_on_new_cursor});
}

void desktop_set_clipboard(struct desktop *self, unsigned mark, bool is_gateways)
{
    trace("X: the clipboard holds mark %u", mark);
    self->clipboard = mark;
    self->is_clipboard_gateways = is_gateways;
    self->is_clipboard_touched = true;
    backend_notify(&self->world->backend,
                   (struct message){selection_on_new_owner, .number = mark && !is_gateways});
}

static void copy(void *context)
{
    desktop_set_clipboard(context, new_mark(context), false);
}

static void minimise(void *context)
{
    struct desktop *self = context;
    self->is_minimised = !self->is_minimised;
    change_window(self);
}

static void type(struct desktop *self, uint32_t key)
{
    set_form(self, key == KEY_CLEAR ? 0 : new_mark(self));
    trace("X: key %c makes the form hold mark %u", key, self->form);
    if (key == KEY_CLEAR && self->title)
        set_title_and_cursor(self, 0, 0);
    if (key == KEY_RETITLE) {
        unsigned title = new_mark(self);
        set_title_and_cursor(self, title, new_mark(self));
    }
    if (key == KEY_COPY)
        copy(self);
    if (key == KEY_MINIMISE)
        minimise(self);
}

void desktop_take_input(struct desktop *self, struct input_action action, int actor)
{
    if (action.type == INPUT_MOTION) {
        self->pointer_x = action.x;
        self->pointer_y = action.y;
        self->changed = moment_now();
        backend_notify(&self->world->backend,
                       (struct message){frames_on_motion, .box = box_at(action.x, action.y, 1, 1)});
        return;
    }
    self->pressed_by[action.code % KEY_COUNT] = action.down ? actor : NOBODY;
    if (action.type == INPUT_KEY && action.down)
        type(self, action.code);
}

void desktop_release_all(struct desktop *self)
{
    for (int key = 0; key < KEY_COUNT; key++)
        self->pressed_by[key] = NOBODY;
}

void desktop_resize(struct desktop *self, box_t size)
{
    self->screen = box_is_empty(size) ? frame_box(self->pixels) : size;
    self->changed = moment_now();
    backend_notify(&self->world->backend,
                   (struct message){frames_on_new_size, .box = self->screen});
}

struct frame *desktop_read(const struct desktop *self, box_t box)
{
    struct frame *frame = frame_new(box_width(box), box_height(box));
    for (int y = 0; y < frame->height; y++)
        memcpy(frame_at(frame, 0, y), frame_at(self->pixels, box.x1, box.y1 + y),
               (size_t)frame->width * sizeof(uint32_t));
    return frame;
}

static box_t below_form(const struct desktop *self)
{
    return (box_t){0, 8, self->pixels->width, self->pixels->height};
}

static void scroll(void *context)
{
    struct desktop *self = context;
    box_t page = below_form(self);
    int rows = dice_between(1, 24);
    memmove(frame_at(self->pixels, 0, page.y1), frame_at(self->pixels, 0, page.y1 + rows),
            (size_t)(page.x2 * (box_height(page) - rows)) * sizeof(uint32_t));
    draw(self, (box_t){0, page.y2 - rows, page.x2, page.y2}, scene_text, 1, self->scrolled);
    damage(self, page);
    self->scrolled += rows;
}

static void paint(void *context)
{
    static scene *const scenes[] = {scene_text, scene_photo, scene_photo, scene_noise, scene_flat};
    struct desktop *self = context;
    box_t box = below_form(self);
    box.x1 = dice_between(box.x1, box.x2 - 1);
    box.y1 = dice_between(box.y1, box.y2 - 1);
    box.x2 = MIN(box.x2, box.x1 + 96);
    box.y2 = MIN(box.y2, box.y1 + 64);
    scene *source = scenes[dice_between(0, ARRAY_LENGTH(scenes) - 1)];
    draw(self, box, source, (uint32_t)dice_between(1, 1 << 23), 0);
}

static void open_or_close_window(void *context)
{
    struct desktop *self = context;
    self->window = self->window ? 0 : (uint32_t)dice_between(0x100, 0xffffff);
    trace("X: the window is now %u", self->window);
    self->is_minimised = false;
    change_window(self);
}

static void run_program(void *context)
{
    static const struct choice choices[] = {
        {20, scroll}, {20, paint}, {2, copy}, {1, minimise}, {1, open_or_close_window}};
    struct desktop *self = context;
    if (self->frames_left-- == 0) {
        self->frames_left = dice_between(1, 8);
        task_start(&self->program, dice_duration_us(4 * SECOND_US, 5 * MINUTE_US));
        return;
    }
    task_start(&self->program, dice_duration_us(4 * MILLISECOND_US, 200 * MILLISECOND_US));
    if (self->world->is_calm || !self->is_running || timeline_now_us() < self->thaws_us)
        return;
    if (self->window)
        dice_choose(choices, ARRAY_LENGTH(choices), self);
    else
        open_or_close_window(self);
}

void desktop_start(struct desktop *self)
{
    self->is_running = true;
    self->thaws_us = 0;
    self->screen = frame_box(self->pixels);
    self->window = self->title = self->cursor = self->clipboard = 0;
    self->note[0] = '\0';
    desktop_release_all(self);
    draw(self, self->screen, scene_flat, 0x204060, 0);
    set_form(self, 0);
    open_or_close_window(self);
}

void desktop_init(struct desktop *self, struct world *world, box_t size)
{
    *self = (struct desktop){.world = world, .pixels = frame_new(size.x2, size.y2)};
    task_init(&self->program, IN_SANDBOX, run_program, self);
    task_start(&self->program, SECOND_US);
    desktop_start(self);
}

void desktop_destroy(struct desktop *self)
{
    task_stop(&self->program);
    frame_unref(self->pixels);
}
