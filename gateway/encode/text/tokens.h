/*
 * encode/text/tokens.h: codes the steps that paint a drawing, by guessing each from those before.
 *
 * The columns of a glyph follow each other as they did before, and so do the glyphs of a word and
 * the lines of a page that has been seen.
 */
#pragma once

#include "encode/text/range_coder.h"

/* The kind is in the top four bits, and its value in the rest. No token is 0. */
typedef uint32_t token_t;

enum token_kind {
    TOKEN_COLUMN = 1, /* paints a known column: its slot, and in the low byte its rise */
    TOKEN_GAP,        /* moves right by its value */
    TOKEN_REPEAT,     /* paints the last column that many more times */
    TOKEN_LINE,       /* moves to an x, and in the low 14 bits to a baseline */
    TOKEN_NEW,        /* is followed by a column to learn and paint */
    TOKEN_END,
    TOKEN_ABANDON, /* ends a drawing that is not to be shown */
};

enum {
    TOKEN_SLOT_BITS = 16,
    TOKEN_SLOTS = 1 << TOKEN_SLOT_BITS,
    TOKEN_FOLLOWERS = 4,
    TOKEN_OTHER_LISTS = 1024,
    TOKEN_HISTORY = 1 << 18,
    TOKEN_HASH_BITS = 16,
    TOKEN_LINE_HASH_BITS = 13,
};

static inline token_t token_of(enum token_kind kind, uint32_t value)
{
    return (token_t)kind << 28 | value;
}

static inline enum token_kind token_kind(token_t token)
{
    return (enum token_kind)(token >> 28);
}

static inline int token_value(token_t token)
{
    return (int)(token & 0xfffffff);
}

/* `rise` is from the baseline to the column's top, and so is mostly negative. */
static inline token_t column_token(unsigned slot, int rise)
{
    return token_of(TOKEN_COLUMN, slot << 8 | (uint8_t)rise);
}

static inline unsigned token_slot(token_t column)
{
    return column >> 8 & (TOKEN_SLOTS - 1);
}

static inline int token_rise(token_t column)
{
    return (int)((column & 0xff) ^ 0x80) - 0x80;
}

static inline token_t line_token(int x, int baseline)
{
    return token_of(TOKEN_LINE, (uint32_t)(x & 0x3fff) << 14 | (uint32_t)(baseline & 0x3fff));
}

static inline int token_x(token_t line)
{
    return (int)(line >> 14 & 0x3fff);
}

static inline int token_baseline(token_t line)
{
    return (int)(line & 0x3fff);
}

/* All zero at first. */
struct tokens {
    token_t history[TOKEN_HISTORY]; /* a ring */
    uint32_t count;                 /* of all that it has had */
    uint32_t match;                 /* the place in it that has come true lately; or 0 */
    int match_length;
    uint32_t places[1 << TOKEN_HASH_BITS];           /* by the tokens before them */
    uint32_t line_places[1 << TOKEN_LINE_HASH_BITS]; /* by the TOKEN_LINE before them */
    token_t after_two[1 << TOKEN_HASH_BITS];
    token_t after_one[TOKEN_OTHER_LISTS + TOKEN_SLOTS][TOKEN_FOLLOWERS]; /* the latest first */
    int8_t first_rises[TOKEN_SLOTS];

    int outcome; /* of the last token: how well it was guessed */
    int shift;   /* how far this line's columns lie from their first rise */
    token_t line;

    odds_t guess_odds[2 + TOKEN_FOLLOWERS][TOKEN_FOLLOWERS + 1][3][2][4][8];
    odds_t kind_odds[8][4][8];
    odds_t slot_odds[2][TOKEN_SLOTS];
    struct number_odds rise_odds, gap_odds, repeat_odds, x_odds, baseline_odds;
};

/* The token that most likely comes next, or 0. */
token_t tokens_expect(struct tokens *self);

/* Codes a token. Follow it with tokens_learn, or for TOKEN_NEW with tokens_learn_new. */
token_t tokens_code(struct tokens *self, struct range_coder *coder, token_t token);

void tokens_learn(struct tokens *self, token_t token);

/* Learns the token of a column that has just taken its slot. */
void tokens_learn_new(struct tokens *self, token_t column);
