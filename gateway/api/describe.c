#include "api/describe.h"

static json_t *describe_field(const struct field *field)
{
    switch (field->kind) {
    case FIELD_NUMBER:
        return json_integer(field->number);
    case FIELD_BOOLEAN:
        return json_boolean(field->number);
    default:
        return api_string(field->text);
    }
}

json_t *describe_event(const struct event *event)
{
    json_t *description =
        json_pack("{sn so ss}", "seq", "time", api_time(event->wall_us), "type", event->type);
    for (const struct field *field = event->fields; field->name; field++)
        json_object_set_new(description, field->name, describe_field(field));
    return description;
}

json_t *describe_request(const struct request *request)
{
    if (!request)
        return json_null();
    return json_pack("{ss ss ss sb ss?}", "id", request->id, "state",
                     request_state_name(request->state), "reason", request->reason, "private",
                     request->is_private, "cause", request->cause);
}
