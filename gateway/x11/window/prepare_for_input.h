/* x11/window/prepare_for_input.h: gets any window ready for the agent's input, scan by scan. */
#pragma once

#include "display/windows.h"
#include "x11/capture/capture.h"
#include "x11/window/tree_watcher.h"

/* Takes the next step of `prepare_for_input` in display/windows.h. */
enum window_readiness x11_prepare_for_input(const struct x11_capture *capture,
                                            const struct x11_tree_watcher *watcher,
                                            const struct window *window, box_t reach,
                                            bool needs_focus, uint64_t elapsed_us);
