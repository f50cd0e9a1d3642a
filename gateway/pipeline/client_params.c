#include "pipeline/client_params.h"

#include "rfb/messages.h"

enum {
    MAX_REPAINT_BOXES = 8
};

void client_params_init(struct client_params *self)
{
    *self = (struct client_params){
        .format = rfb_native_format,
        .features = rfb_features_parse(NULL, 0),
        .repaint = region_empty(),
    };
}

void client_params_destroy(struct client_params *self)
{
    region_destroy(&self->repaint);
}

static void on_format(struct client_params *self, const struct rfb_format *format,
                      struct delivery *delivery)
{
    self->format = *format;
    self->needs_cursor = true;
    if (format->colour_map)
        rfb_write_colour_map(delivery_message(delivery), format);
}

/*
 * Takes the viewer's encodings. The server shows that it knows fences and continuous
 * updates by using each once.
 */
static void on_features(struct client_params *self, const struct rfb_features *features,
                        struct delivery *delivery, uint64_t now_us)
{
    if (features->fence != self->features.fence) /* what is outstanding would never be answered */
        congestion_init(&delivery->congestion);
    delivery->pending.uses_fences = features->fence;
    if (features->fence && !self->features.fence)
        delivery_ping(delivery, now_us);
    if (features->continuous_updates && !self->features.continuous_updates)
        rfb_write_end_of_continuous_updates(delivery_message(delivery));
    self->needs_cursor |= features->cursor_encoding != self->features.cursor_encoding;
    self->awaits_extended_buttons =
        features->extended_mouse_buttons &&
        (self->awaits_extended_buttons || !self->features.extended_mouse_buttons);
    self->features = *features;
}

static void on_request(struct client_params *self, box_t area, bool incremental)
{
    if (incremental && !box_is_empty(self->continuous))
        return;
    /* A request for no pixels still lets the size and the cursor through. */
    self->requested = box_around(self->requested, box_is_empty(area) ? box_at(0, 0, 1, 1) : area);
    if (incremental)
        return;
    region_add_box(&self->repaint, area);
    region_simplify(&self->repaint, MAX_REPAINT_BOXES);
    self->wants_layout = true;
}

static void on_continuous(struct client_params *self, box_t area, bool enable,
                          struct delivery *delivery)
{
    self->continuous = enable ? area : (box_t){0};
    if (!enable)
        rfb_write_end_of_continuous_updates(delivery_message(delivery));
}

/*
 * Times the answer to our fence, or answers the viewer's. Messages are handled one by one and in
 * order, which is all that the blocking flags ask for.
 */
static void on_fence(struct client_params *self, struct rfb_fence fence, struct delivery *delivery,
                     uint64_t now_us)
{
    if (!(fence.flags & RFB_FENCE_REQUEST)) {
        congestion_on_fence(&delivery->congestion, now_us);
        return;
    }
    fence.flags &= RFB_FENCE_BLOCK_BEFORE | RFB_FENCE_BLOCK_AFTER | RFB_FENCE_SYNC_NEXT;
    if (fence.flags & RFB_FENCE_SYNC_NEXT) {
        self->waiting_fence = fence;
        self->has_waiting_fence = true;
    } else {
        rfb_write_fence(delivery_message(delivery), &fence);
    }
}

void client_params_answer_waiting_fence(struct client_params *self, struct delivery *delivery)
{
    if (self->has_waiting_fence)
        rfb_write_fence(delivery_message(delivery), &self->waiting_fence);
    self->has_waiting_fence = false;
}

void client_params_on_message(struct client_params *self, const struct rfb_message *message,
                              struct delivery *delivery, uint64_t now_us)
{

    switch (message->type) {
    case RFB_SET_PIXEL_FORMAT:
        on_format(self, &message->format, delivery);
        break;
    case RFB_SET_ENCODINGS:
        on_features(self, &message->features, delivery, now_us);
        break;
    case RFB_UPDATE_REQUEST:
        on_request(self, message->request.area, message->request.incremental);
        break;
    case RFB_ENABLE_CONTINUOUS_UPDATES:
        on_continuous(self, message->continuous.area, message->continuous.enable, delivery);
        break;
    case RFB_CLIENT_FENCE:
        on_fence(self, message->fence, delivery, now_us);
        break;
    default:
        break;
    }
}
