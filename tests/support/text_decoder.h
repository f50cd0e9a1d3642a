/*
 * Decodes the text encoding for the unit tests and the simulation, with the gateway's own models.
 * The view's decoder is written apart from those, and is tested in tests/web and tests/e2e.
 */
#pragma once

#include "decoder.h"

/* Lets the decoder paint text rectangles. Call text_decoder_detach before decoder_destroy. */
void text_decoder_attach(struct decoder *decoder);
void text_decoder_detach(struct decoder *decoder);
