/* api/routes/agent_input.h: what POST /input and POST /computer share. */
#pragma once

#include "agent/batches.h"
#include "api/core/call.h"
#include "api/routes/actions.h"

#define BATCH_TIMEOUT_US (3600 * SECOND_US) /* it ends by itself much sooner if it is stuck */

/* Reads the call's `size`, or gives the size of `bounds` if it has none. False once it has failed.
 */
bool input_read_size(struct api_call *call, box_t bounds, box_t *size);

/* Fails the call if a person has driven since its `epoch`. */
bool input_require_epoch(struct api_call *call);

/* Turns the actions into a script that the queue has room for, or fails the call. */
bool input_make_script(struct api_call *call, const json_t *actions, struct action_space space,
                       struct script *script);

/* Fails the call with why its batch has not run to its end. */
void input_explain(struct api_call *call, const struct batch *batch);

/* The same, for a caller that adds how far it got by itself. */
void input_explain_outcome(struct api_call *call, enum batch_outcome outcome);

/* Adds to the call's error how far the batch got, which is nowhere for NULL. */
void input_describe_progress(struct api_call *call, const struct batch *batch);
