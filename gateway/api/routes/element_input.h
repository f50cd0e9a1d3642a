/* api/routes/element_input.h: POST /input, for a batch in which some action names an element. */
#pragma once

#include "api/routes/agent_input.h"

/* Whether any of the call's actions names an element. */
bool input_names_element(const struct api_call *call);

/* Begins such a batch, whose actions have been checked. From then on, call element_input_advance.
 */
void element_input_start(struct api_call *call, struct action_space space, uint32_t window);
bool element_input_is_started(const struct api_call *call);
void element_input_advance(struct api_call *call);
