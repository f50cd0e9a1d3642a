#include "pipeline/feed.h"

#include "pipeline/paint.h"
#include "rfb/messages.h"

#define PRIVATE_NAME FEED_NAME " (someone is taking a private turn)"

enum {
    MAX_LOSSY_BOXES = 256,
};

void feed_init(struct feed *self, void (*on_output)(struct feed *self))
{
    *self = (struct feed){.lossy = region_empty(), .on_output = on_output};
    wishes_init(&self->wishes);
    delivery_init(&self->delivery);
    delta_init(&self->owed);
    feed_on_new_picture(self);
}

void feed_destroy(struct feed *self)
{
    wishes_destroy(&self->wishes);
    delivery_clear(&self->delivery);
    classic_session_unref(self->classic);
    region_destroy(&self->lossy);
    delta_destroy(&self->owed);
}

void feed_on_change(struct feed *self, const struct delta *delta)
{
    delta_append(&self->owed, delta);
}

void feed_on_new_picture(struct feed *self)
{
    delta_clear(&self->owed);
    region_add_box(&self->owed.dirty, box_at(0, 0, FRAME_MAX_SIDE, FRAME_MAX_SIDE));
    self->wishes.needs_cursor = true;
    self->video_seat.reel = NULL; /* the frames that it missed may not be for its eyes */
}

bool feed_is_ready(const struct feed *self, uint64_t now_us)
{
    return !self->is_paused && !box_is_empty(wishes_area(&self->wishes)) &&
           delivery_is_ready(&self->delivery, now_us);
}

static void send_parcel(struct feed *self, struct parcel parcel, uint64_t now_us)
{
    parcel.may_use_last_rect = self->wishes.features.last_rect;
    parcel.uses_fences = self->wishes.features.fence;
    delivery_start(&self->delivery, parcel);
    delivery_advance(&self->delivery, &self->lossy, now_us);
}

/* The protocol wants a size in an update without pixels. */
static void send_size(struct feed *self, enum rfb_size_cause cause, uint64_t now_us)
{
    struct parcel parcel = {.lead.count = 1};
    if (self->wishes.features.extended_desktop_size)
        rfb_write_extended_size_rect(&parcel.lead.bytes, self->screen.x2, self->screen.y2, cause);
    else
        rfb_write_rect_head(&parcel.lead.bytes, self->screen, RFB_ENCODING_DESKTOP_SIZE);
    send_parcel(self, parcel, now_us);
}

static void resize(struct feed *self, box_t screen, uint64_t now_us)
{
    struct wishes *wishes = &self->wishes;
    if (!wishes->features.desktop_size && !wishes->features.extended_desktop_size) {
        self->cannot_resize = true;
        return;
    }
    if (box_contains(wishes->continuous, self->screen))
        wishes->continuous = screen;
    wishes->requested = (box_t){0};
    wishes->wants_layout = false;
    self->screen = screen;
    region_clear(&self->lossy);
    feed_on_new_picture(self);
    send_size(self,
              wishes->resize == RESIZE_UNDER_WAY ? RFB_SIZE_REQUEST_GRANTED : RFB_SIZE_FROM_SERVER,
              now_us);
    if (wishes->resize == RESIZE_UNDER_WAY)
        wishes->resize = RESIZE_NOT_ASKED;
}

static bool answer_about_size(struct feed *self, uint64_t now_us)
{
    struct wishes *wishes = &self->wishes;
    enum rfb_size_cause cause = wishes->resize == RESIZE_REFUSED    ? RFB_SIZE_REQUEST_REFUSED
                                : wishes->resize == RESIZE_NEEDLESS ? RFB_SIZE_REQUEST_GRANTED
                                                                    : RFB_SIZE_FROM_SERVER;
    bool answers = wishes->features.extended_desktop_size &&
                   (wishes->wants_layout || cause != RFB_SIZE_FROM_SERVER);
    if (answers)
        send_size(self, cause, now_us);
    wishes->wants_layout = false;
    if (wishes->resize != RESIZE_UNDER_WAY)
        wishes->resize = RESIZE_NOT_ASKED;
    return answers;
}

static void add_cursor(struct feed *self, const struct cursor *cursor, struct rects *lead)
{
    struct wishes *wishes = &self->wishes;
    if (wishes->features.cursor_encoding == RFB_ENCODING_RAW || cursor->width == 0 ||
        (cursor->serial == self->cursor_serial && !wishes->needs_cursor))
        return;
    rfb_write_cursor_rect(&lead->bytes, cursor, wishes->features.cursor_encoding, &wishes->format);
    lead->count++;
    self->cursor_serial = cursor->serial;
    wishes->needs_cursor = false;
}

/* The desktop's name is the one way to tell a stock viewer why the picture stands still. */
static void add_note(struct feed *self, const char *note, struct rects *lead)
{
    if (!self->wishes.features.desktop_name || note == self->note)
        return;
    rfb_write_name_rect(&lead->bytes, note ? note : FEED_NAME);
    lead->count++;
    self->note = note;
}

/* Afterwards only pixels are owed. */
static void add_copies(struct feed *self, box_t area, struct rects *lead)
{
    struct wishes *wishes = &self->wishes;
    if (!wishes->features.copy_rect || !box_contains(area, self->screen) ||
        !region_is_empty(&wishes->repaint))
        delta_drop_moves(&self->owed);
    region_add(&self->owed.dirty, &wishes->repaint);
    region_clear(&wishes->repaint);

    struct copy copies[DELTA_MAX_COPIES];
    int count = delta_order_copies(&self->owed, copies);
    for (int i = 0; i < count; i++)
        rfb_write_copy_rect(&lead->bytes, &copies[i]);
    lead->count += (unsigned)count;

    delta_carry(&self->owed, &self->lossy);
    region_simplify(&self->lossy, MAX_LOSSY_BOXES);
    delta_forget_moves(&self->owed);
}

/* Where it was drawn, and wherever the moves that are owed will take those pixels. */
static void erase_marker(struct feed *self)
{
    if (box_is_empty(self->marked))
        return;
    region_t stain = region_of_box(self->marked);
    delta_carry(&self->owed, &stain);
    region_add(&self->owed.dirty, &stain);
    region_add_box(&self->owed.dirty, self->marked);
    region_destroy(&stain);
    self->marked = (box_t){0};
}

static void add_marker(struct feed *self, const struct picture *picture, struct marker marker,
                       box_t area, struct rects *tail)
{
    box_t box = box_intersection(marker_box(marker, picture->cursor), area);
    self->marker_serial = marker.serial;
    self->marker_cursor = picture->cursor->serial;
    if (box_is_empty(box))
        return;
    marker_write(tail, marker, box, picture->cursor, picture->frame, &self->wishes.format);
    self->marked = box_around(self->marked, box);
}

static bool send_picture(struct feed *self, const struct picture *picture, struct encoder *encoder,
                         uint64_t now_us)
{
    struct wishes *wishes = &self->wishes;
    enum rfb_encoding encoding = rfb_features_choose(&wishes->features, &wishes->format);
    if (!encoder_can_start(encoder, picture->frame, encoding))
        return false;

    box_t area = box_intersection(wishes_area(wishes), self->screen);
    struct parcel parcel = {0};
    add_cursor(self, picture->cursor, &parcel.lead);
    add_note(self, picture->note, &parcel.lead);
    bool draws_own = self->is_driving && wishes->features.cursor_encoding != RFB_ENCODING_RAW;
    struct marker marker = draws_own ? (struct marker){0} : picture->marker;
    bool is_marker_new =
        marker.serial != self->marker_serial || self->marker_cursor != picture->cursor->serial;
    if (is_marker_new || self->owed.move_count > 0)
        erase_marker(self);
    add_copies(self, area, &parcel.lead);
    paint_owed(self, picture, area, encoder, &parcel, now_us);
    bool has_pixels = parcel.pixels || parcel.video;
    if (is_marker_new || parcel.lead.count > 0 || has_pixels)
        add_marker(self, picture, marker, area, &parcel.tail);
    if (parcel.lead.count + parcel.tail.count == 0 && !has_pixels)
        return false;

    wishes->requested = (box_t){0};
    send_parcel(self, parcel, now_us);
    return true;
}

bool feed_send(struct feed *self, const struct picture *picture, struct encoder *encoder,
               uint64_t now_us)
{
    box_t screen = frame_box(picture->frame);
    bool sent = screen.x2 != self->screen.x2 || screen.y2 != self->screen.y2;
    if (sent)
        resize(self, screen, now_us);
    if (!self->cannot_resize && !box_is_empty(wishes_area(&self->wishes))) {
        sent |= answer_about_size(self, now_us);
        sent |= send_picture(self, picture, encoder, now_us);
    }
    if (sent)
        self->on_output(self);
    return sent;
}

void feed_send_curtain(struct feed *self, struct curtains *curtains, struct encoder *encoder,
                       uint64_t now_us)
{
    bool has_replaced = false;
    struct frame *frame = curtains_get(curtains, self->curtain, self->screen, &has_replaced);
    if (has_replaced) /* updates are told apart by their frame's address */
        encoder_forget(encoder);
    region_t nothing = region_empty();
    struct picture curtain = {.frame = frame,
                              .cursor = &(struct cursor){0},
                              .moving = &nothing,
                              .note = self->curtain == CURTAIN_PRIVATE ? PRIVATE_NAME : NULL};
    feed_send(self, &curtain, encoder, now_us);
}

void feed_advance(struct feed *self, uint64_t now_us)
{
    if (!delivery_is_encoding(&self->delivery))
        return;
    delivery_advance(&self->delivery, &self->lossy, now_us);
    self->on_output(self);
}
