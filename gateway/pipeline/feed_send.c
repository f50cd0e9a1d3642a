#include "pipeline/feed_send.h"

#include "pipeline/paint.h"
#include "rfb/messages.h"

#define PRIVATE_NAME FEED_NAME " (someone is taking a private turn)"
#define DRIVER_NAME FEED_NAME " (your turn: Ctrl+Alt+End hands back)"

/* One move alone is more likely a page that has something in common with the last. */
#define MAX_SCROLL_GAP_US (250 * MILLISECOND_US)

enum {
    MAX_LOSSY_BOXES = 256,
};

static void send_pending(struct feed *self, struct pending_update pending, uint64_t now_us)
{
    /* vncsnapshot offers LastRect and hangs on it. Other servers use it only with Tight. */
    pending.may_use_last_rect =
        self->params.features.last_rect &&
        rfb_features_choose(&self->params.features, &self->params.format) == RFB_ENCODING_TIGHT;
    pending.uses_fences = self->params.features.fence;
    delivery_start(&self->delivery, pending);
    delivery_advance(&self->delivery, &self->lossy, now_us);
}

/* Sends the screen's size, which the protocol wants in an update without pixels. */
static void send_size(struct feed *self, enum rfb_size_cause cause, uint64_t now_us)
{
    struct pending_update pending = {.lead.count = 1};
    if (self->params.features.extended_desktop_size)
        rfb_write_extended_size_rect(&pending.lead.bytes, self->screen.x2, self->screen.y2, cause);
    else
        rfb_write_rect_head(&pending.lead.bytes, self->screen, RFB_ENCODING_DESKTOP_SIZE);
    send_pending(self, pending, now_us);
}

static bool can_be_resized(const struct feed *self)
{
    return self->params.features.desktop_size || self->params.features.extended_desktop_size;
}

/*
 * Whether the viewer goes on at its old size, with the picture cut or padded. A WebSocket's viewer
 * is closed instead, since it can be told why and comes back by itself.
 */
static bool keeps_size(const struct feed *self)
{
    return self->is_native && !can_be_resized(self);
}

static void resize(struct feed *self, box_t screen, uint64_t now_us)
{
    struct client_params *params = &self->params;
    if (!can_be_resized(self)) {
        self->cannot_resize = true;
        return;
    }
    if (box_contains(params->continuous, self->screen))
        params->continuous = screen;
    params->requested = (box_t){0};
    params->wants_layout = false;
    self->screen = screen;
    region_clear(&self->lossy);
    feed_on_new_picture(self);
    send_size(self,
              params->resize == RESIZE_UNDER_WAY ? RFB_SIZE_REQUEST_GRANTED : RFB_SIZE_FROM_SERVER,
              now_us);
    if (params->resize == RESIZE_UNDER_WAY)
        params->resize = RESIZE_NOT_ASKED;
}

static bool answer_about_size(struct feed *self, uint64_t now_us)
{
    struct client_params *params = &self->params;
    enum rfb_size_cause cause = params->resize == RESIZE_REFUSED    ? RFB_SIZE_REQUEST_REFUSED
                                : params->resize == RESIZE_NEEDLESS ? RFB_SIZE_REQUEST_GRANTED
                                                                    : RFB_SIZE_FROM_SERVER;
    bool answers = params->features.extended_desktop_size &&
                   (params->wants_layout || cause != RFB_SIZE_FROM_SERVER);
    if (answers)
        send_size(self, cause, now_us);
    params->wants_layout = false;
    if (params->resize != RESIZE_UNDER_WAY)
        params->resize = RESIZE_NOT_ASKED;
    return answers;
}

static void add_cursor(struct feed *self, const struct cursor *cursor, struct rects *lead)
{
    struct client_params *params = &self->params;
    /* Our own view shows it only to a driver, and a page that loads changes it many times. */
    bool is_unused = params->features.text && !self->is_driving;
    if (params->features.cursor_encoding == RFB_ENCODING_RAW || is_unused || cursor->width == 0 ||
        (cursor->serial == self->cursor_serial && !params->needs_cursor))
        return;
    rfb_write_cursor_rect(&lead->bytes, cursor, params->features.cursor_encoding, &params->format);
    lead->count++;
    self->cursor_serial = cursor->serial;
    params->needs_cursor = false;
}

static void confirm_extended_buttons(struct client_params *params, struct rects *lead)
{
    if (!params->awaits_extended_buttons)
        return;
    rfb_write_rect_head(&lead->bytes, (box_t){0}, RFB_ENCODING_EXTENDED_MOUSE_BUTTONS);
    lead->count++;
    params->awaits_extended_buttons = false;
}

/* Adds the note as the desktop's name: the one way to tell a stock viewer why the picture stops. */
static void add_note(struct feed *self, const char *note, struct rects *lead)
{
    if (!self->params.features.desktop_name || note == self->note)
        return;
    rfb_write_name_rect(&lead->bytes, note ? note : FEED_NAME);
    lead->count++;
    self->note = note;
}

/* Adds the moves that are owed as copies, where it can. Afterwards only pixels are owed. */
static void add_copies(struct feed *self, const struct frame *frame, box_t area, struct rects *lead,
                       uint64_t now_us)
{
    struct client_params *params = &self->params;
    if (!params->features.copy_rect || self->shrink || !box_contains(area, frame_box(frame)) ||
        !region_is_empty(&params->repaint))
        delta_drop_moves(&self->owed);
    region_add(&self->owed.dirty, &params->repaint);
    region_clear(&params->repaint);

    struct copy copies[DELTA_MAX_COPIES];
    int count = delta_order_copies(&self->owed, copies);
    for (int i = 0; i < count; i++)
        rfb_write_copy_rect(&lead->bytes, &copies[i]);
    lead->count += (unsigned)count;
    self->is_scrolling = count > 0 && now_us - self->copied_us < MAX_SCROLL_GAP_US;
    self->copied_us = count > 0 ? now_us : self->copied_us;

    delta_carry(&self->owed, &self->lossy);
    region_simplify(&self->lossy, MAX_LOSSY_BOXES);
    delta_forget_moves(&self->owed);
}

/*
 * Makes the pixels under the pointer overlay owed: where it was drawn, and wherever the moves that
 * are owed will take them.
 */
static void erase_overlay(struct feed *self)
{
    if (box_is_empty(self->overlay_box))
        return;
    region_t stale = region_of_box(self->overlay_box);
    delta_carry(&self->owed, &stale);
    region_add(&self->owed.dirty, &stale);
    region_add_box(&self->owed.dirty, self->overlay_box);
    region_destroy(&stale);
    self->overlay_box = (box_t){0};
}

static void add_overlay(struct feed *self, const struct picture *picture,
                        struct pointer_overlay overlay, box_t area, struct rects *tail)
{
    box_t box = box_intersection(pointer_overlay_box(overlay, picture->cursor), area);
    self->overlay_serial = overlay.serial;
    self->overlay_cursor = picture->cursor->serial;
    if (box_is_empty(box))
        return;
    pointer_overlay_write(tail, overlay, box, picture->cursor, picture->frame,
                          &self->params.format);
    self->overlay_box = box_around(self->overlay_box, box);
}

static bool send_picture(struct feed *self, const struct picture *picture, struct encoder *encoder,
                         uint64_t now_us)
{
    struct client_params *params = &self->params;
    enum rfb_encoding encoding = rfb_features_choose(&params->features, &params->format);
    if (!encoder_can_start(encoder, picture->frame, encoding))
        return false;

    self->filled = box_intersection(frame_box(picture->frame), self->screen);
    box_t area = box_intersection(client_params_area(params), self->filled);
    struct pending_update pending = {0};
    confirm_extended_buttons(params, &pending.lead);
    add_cursor(self, picture->cursor, &pending.lead);
    add_note(self, self->is_driving && !picture->note ? DRIVER_NAME : picture->note, &pending.lead);
    bool draws_own = self->is_driving && params->features.cursor_encoding != RFB_ENCODING_RAW;
    struct pointer_overlay overlay = draws_own ? (struct pointer_overlay){0} : picture->overlay;
    bool is_overlay_new =
        overlay.serial != self->overlay_serial || self->overlay_cursor != picture->cursor->serial;
    if (is_overlay_new || self->owed.move_count > 0)
        erase_overlay(self);
    paint_choose_shrink(self, picture);
    add_copies(self, picture->frame, area, &pending.lead, now_us);
    paint_owed(self, picture, area, encoder, &pending, now_us);
    bool has_pixels = pending.pixels || pending.video;
    if (is_overlay_new || pending.lead.count > 0 || has_pixels)
        add_overlay(self, picture, overlay, area, &pending.tail);
    if (pending.lead.count + pending.tail.count == 0 && !has_pixels)
        return false;

    params->requested = (box_t){0};
    if (self->shrink)
        self->not_before_us = now_us - now_us % FEED_SMALL_PERIOD_US + FEED_SMALL_PERIOD_US;
    send_pending(self, pending, now_us);
    return true;
}

bool feed_send(struct feed *self, const struct picture *picture, struct encoder *encoder,
               uint64_t now_us)
{
    box_t screen = frame_box(picture->frame);
    bool sent = !box_equal(screen, self->screen) && !keeps_size(self);
    if (sent)
        resize(self, screen, now_us);
    if (!self->cannot_resize && !box_is_empty(client_params_area(&self->params))) {
        sent |= answer_about_size(self, now_us);
        sent |= send_picture(self, picture, encoder, now_us);
    }
    if (sent)
        self->on_output(self);
    return sent;
}

static struct frame *get_curtain(const struct feed *self, enum curtain curtain,
                                 struct curtains *curtains, struct encoder *encoder)
{
    bool has_replaced = false;
    struct frame *frame = curtains_get(curtains, curtain, self->screen, &has_replaced);
    if (has_replaced) /* updates are told apart by their frame's address */
        encoder_forget(encoder);
    return frame;
}

bool feed_send_margin(struct feed *self, const struct frame *frame, struct curtains *curtains,
                      struct encoder *encoder, uint64_t now_us)
{
    box_t kept = box_intersection(frame_box(frame), self->screen);
    if (!keeps_size(self) || box_is_empty(self->filled) || box_contains(kept, self->filled))
        return false;
    region_t nothing = region_empty();
    struct picture black = {.frame = get_curtain(self, CURTAIN_OTHER_WINDOW, curtains, encoder),
                            .cursor = &(struct cursor){0},
                            .is_curtain = true,
                            .moving = &nothing};
    if (!encoder_can_start(encoder, black.frame,
                           rfb_features_choose(&self->params.features, &self->params.format)))
        return true;

    region_clear(&self->lossy);
    feed_on_new_picture(self);
    region_subtract_box(&self->owed.dirty, kept);
    bool sent = send_picture(self, &black, encoder, now_us);
    self->filled = kept;
    feed_on_new_picture(self);
    if (sent)
        self->on_output(self);
    return sent;
}

void feed_send_curtain(struct feed *self, struct curtains *curtains, struct encoder *encoder,
                       uint64_t now_us)
{
    region_t nothing = region_empty();
    struct picture curtain = {.frame = get_curtain(self, self->curtain, curtains, encoder),
                              .cursor = &(struct cursor){0},
                              .moving = &nothing,
                              .is_curtain = true,
                              .note = self->curtain == CURTAIN_PRIVATE ? PRIVATE_NAME : NULL};
    feed_send(self, &curtain, encoder, now_us);
}
