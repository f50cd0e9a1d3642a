#include "api/core/values.h"

#include <string.h>

#include "util/clock.h"
#include "util/text.h"

json_t *api_string(const char *text)
{
    if (!text)
        return json_null();
    struct buffer valid = {0};
    text_put_valid(&valid, text, strlen(text));
    json_t *string = json_string(buffer_text(&valid));
    buffer_destroy(&valid);
    return string;
}

json_t *api_time(uint64_t wall_us)
{
    char text[CLOCK_TEXT_SIZE];
    clock_format(wall_us, text);
    return wall_us ? json_string(text) : json_null();
}

json_t *api_id(uint32_t id)
{
    return id ? json_integer(id) : json_null();
}
