#include <stdarg.h>

#include "world.h"

void person_say(struct person_at_screen *self, enum meaning meaning, const char *format, ...)
{
    if (!self->channel)
        return;
    char text[CHANNEL_MAX_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    trace("person %d says %.60s", self->number, text);
    struct packet packet = {.type = PACKET_DATA, .meaning = meaning};
    buffer_put(&packet.bytes, text, strlen(text));
    wire_send_up(self->channel, packet);
}

void person_connect(struct person_at_screen *self)
{
    trace("person %d connects %s, with key %d", self->number,
          self->is_page ? "our page" : "a stock viewer", (int)(self->key - self->world->keys.all));
    struct wire *wire = wire_connect(self->world, self->number, self->is_page, NULL);
    if (self->is_page)
        self->channel = wire;
    else
        rfb_client_start(&self->rfb, wire);
    if (*self->resume_token)
        person_say(self, MEANS_NOTHING, "{\"resume\":\"%s\",\"key\":\"%s\"}", self->resume_token,
                   self->key->text);
    else
        person_say(self, MEANS_NOTHING, "{\"key\":\"%s\"}", self->key->text);
}

void person_disconnect(struct person_at_screen *self)
{
    rfb_client_stop(&self->rfb);
    wire_hang_up(self->channel);
    self->channel = NULL;
    self->is_hidden = false;
}

static void read_channel(struct person_at_screen *self, const struct packet *packet)
{
    marks_check_text(&self->world->marks, self->number, packet->bytes.data, packet->bytes.length,
                     "the page's channel");
    json_t *message = json_loadb((const char *)packet->bytes.data, packet->bytes.length, 0, NULL);
    CHECK(message, "the channel sent something other than JSON");
    CHECK(!packet->excluded || !json_is_true(json_object_get(message, "minimised")),
          "person %d was told of a minimised window in a private turn", self->number);
    if (json_is_true(json_object_get(message, "own_turn"))) {
        count(SAW_OWN_TURN);
        person_say(self, MEANS_TAKE_OVER, "{\"type\":\"carry_on\"}");
    }
    const char *ticket = json_string_value(json_object_get(message, "ticket"));
    if (ticket) {
        snprintf(self->resume_token, sizeof self->resume_token, "%s",
                 json_string_value(json_object_get(message, "resume")));
        rfb_client_start(&self->rfb, wire_connect(self->world, self->number, false, ticket));
    }
    json_decref(message);
}

void person_receive(struct person_at_screen *self, struct wire *wire, const struct packet *packet)
{
    if (packet->type == PACKET_PING) {
        wire_send_up(wire, (struct packet){.type = PACKET_PONG});
    } else if (packet->type == PACKET_CLOSE) {
        person_disconnect(self);
        task_start(&self->task, dice_duration_us(250 * MILLISECOND_US, MINUTE_US));
    } else if (wire->is_channel) {
        read_channel(self, packet);
    } else {
        rfb_client_receive(&self->rfb, packet);
    }
}
