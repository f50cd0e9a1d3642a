/* api/routes/page.h: what /page shares with actions on elements. */
#pragma once

#include "api/routes/handlers.h"

/* Fails the call with why its work on the browser has failed, or is not over. */
void page_explain(struct api_call *call, const struct outcome *outcome);
