#include "api/mcp/tool_table.h"

#include <string.h>

#include "api/mcp/tool_lists.h"

static const struct tool *const lists[] = {screen_tools, page_tools, command_tools, file_tools,
                                           person_tools};

const struct tool *tool_find(const char *name)
{
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++)
        for (const struct tool *tool = lists[i]; tool->name; tool++)
            if (strcmp(tool->name, name) == 0)
                return tool;
    return NULL;
}

static json_t *describe_parameter(const struct tool_parameter *parameter)
{
    static const char *const types[API_ANY + 1] = {
        [API_BOOLEAN] = "boolean", [API_INTEGER] = "integer", [API_NUMBER] = "number",
        [API_TEXT] = "string",     [API_LIST] = "array",
    };
    const struct api_field *field = &parameter->field;
    json_t *schema =
        json_pack("{ss ss}", "type", types[field->type], "description", parameter->description);
    if ((field->type == API_INTEGER || field->type == API_NUMBER) && field->max < API_MAX_WHOLE)
        json_object_update_new(schema, json_pack("{sI sI}", "minimum", (json_int_t)field->min,
                                                 "maximum", (json_int_t)field->max));
    if (parameter->schema)
        json_object_update_new(schema, must_have(json_loads(parameter->schema, 0, NULL)));
    return schema;
}

static json_t *describe_tool(const struct tool *tool)
{
    json_t *properties = json_object();
    json_t *required = json_array();
    for (const struct tool_parameter *each = tool->parameters; each->field.name; each++) {
        json_object_set_new(properties, each->field.name, describe_parameter(each));
        if (each->field.required)
            json_array_append_new(required, json_string(each->field.name));
    }
    return json_pack("{ss ss s{ss so so sb} s{sb}}", "name", tool->name, "description",
                     tool->description, "inputSchema", "type", "object", "properties", properties,
                     "required", required, "additionalProperties", false, "annotations",
                     "readOnlyHint", tool->only_reads);
}

json_t *tool_list(struct caller caller, const struct situation *situation)
{
    json_t *list = json_array();
    for (size_t i = 0; i < ARRAY_LENGTH(lists); i++) {
        for (const struct tool *tool = lists[i]; tool->name; tool++) {
            enum denial denial = rights_check(caller, situation, tool->needs);
            if (denial != DENIED_BY_ROLE && denial != DENIED_BY_RULES)
                json_array_append_new(list, describe_tool(tool));
        }
    }
    return list;
}
