#include "encode/text/tokens.h"

#include <string.h>

#include "encode/text/contexts.h"

enum {
    GUESSES = 2 + TOKEN_FOLLOWERS,
    MATCH_CONTEXT = 6, /* tokens, which is about one glyph */
    MAX_MATCH_LENGTH = 32,
};

enum outcome {
    FIRST_GUESS,
    LATER_GUESS,
    SPELT_OUT,
    NEW_COLUMN,
};

static token_t token_at(const struct tokens *self, uint32_t place)
{
    return self->history[place % TOKEN_HISTORY];
}

static uint32_t hash_last(const struct tokens *self, uint32_t count)
{
    uint32_t hash = 0;
    for (uint32_t back = 1; back <= count; back++)
        hash = hash_add(hash, token_at(self, self->count - back));
    return hash;
}

static token_t *find_after_two(struct tokens *self)
{
    return &self->after_two[hash_last(self, 2) >> (32 - TOKEN_HASH_BITS)];
}

static token_t *find_after_one(struct tokens *self)
{
    token_t last = token_at(self, self->count - 1);
    return self
        ->after_one[token_kind(last) == TOKEN_COLUMN ? TOKEN_OTHER_LISTS + token_slot(last)
                                                     : hash_last(self, 1) % TOKEN_OTHER_LISTS];
}

static token_t find_matched(const struct tokens *self)
{
    return self->match ? token_at(self, self->match) : 0;
}

token_t tokens_expect(struct tokens *self)
{
    return self->match ? find_matched(self) : find_after_one(self)[0];
}

/* Says of each different guess in turn whether it is right. Returns that one, or 0. */
static token_t try_guesses(struct tokens *self, struct range_coder *coder, token_t token)
{
    token_t guesses[GUESSES] = {find_matched(self), *find_after_two(self)};
    memcpy(guesses + 2, find_after_one(self), TOKEN_FOLLOWERS * sizeof *guesses);
    int followers = 0;
    while (followers < TOKEN_FOLLOWERS && guesses[2 + followers])
        followers++;
    bool follows_column = token_kind(token_at(self, self->count - 1)) == TOKEN_COLUMN;

    for (int i = 0, wrong = 0; i < GUESSES; i++) {
        int first = 0;
        while (guesses[first] != guesses[i])
            first++;
        if (!guesses[i] || first < i)
            continue;
        int support = 2 * (i == 0 ? bit_length(self->match_length) / 2 : 0) +
                      (i < 2 && guesses[i] == guesses[i + 1]);
        odds_t *odds =
            &self->guess_odds[i][followers][MIN(wrong, 2)][follows_column][self->outcome][support];
        if (code_bit(coder, odds, guesses[i] == token)) {
            self->outcome = wrong ? LATER_GUESS : FIRST_GUESS;
            return guesses[i];
        }
        wrong++;
    }
    return 0;
}

static token_t spell_column(struct tokens *self, struct range_coder *coder, bool starts_glyph,
                            token_t token)
{
    unsigned slot =
        code_tree(coder, self->slot_odds[starts_glyph], TOKEN_SLOT_BITS, token_slot(token));
    int usual = self->first_rises[slot] + self->shift;
    int rise = usual + code_signed(coder, &self->rise_odds, token_rise(token) - usual);
    self->shift = rise - self->first_rises[slot];
    return column_token(slot, rise);
}

static token_t spell_line(struct tokens *self, struct range_coder *coder, token_t token)
{
    int x = token_x(self->line);
    int baseline = token_baseline(self->line);
    x += code_signed(coder, &self->x_odds, token_x(token) - x);
    baseline += code_signed(coder, &self->baseline_odds, token_baseline(token) - baseline);
    return line_token(x, baseline);
}

static token_t spell(struct tokens *self, struct range_coder *coder, token_t token)
{
    enum token_kind last = token_kind(token_at(self, self->count - 1));
    enum token_kind kind =
        code_tree(coder, self->kind_odds[last][self->outcome], 3, token_kind(token));
    self->outcome = kind == TOKEN_NEW ? NEW_COLUMN : SPELT_OUT;
    switch (kind) {
    case TOKEN_COLUMN:
        return spell_column(self, coder, last == TOKEN_GAP || last == TOKEN_LINE, token);
    case TOKEN_GAP:
    case TOKEN_REPEAT: {
        struct number_odds *odds = kind == TOKEN_GAP ? &self->gap_odds : &self->repeat_odds;
        return token_of(kind, 1 + code_number(coder, odds, (unsigned)token_value(token) - 1));
    }
    case TOKEN_LINE:
        return spell_line(self, coder, token);
    default:
        return token_of(kind, 0);
    }
}

token_t tokens_code(struct tokens *self, struct range_coder *coder, token_t token)
{
    token_t guessed = try_guesses(self, coder, token);
    return guessed ? guessed : spell(self, coder, token);
}

static void move_to_front(token_t *list, token_t token)
{
    int place = 0;
    while (place < TOKEN_FOLLOWERS - 1 && list[place] != token)
        place++;
    for (; place > 0; place--)
        list[place] = list[place - 1];
    list[0] = token;
}

/* Takes up the place where the last tokens came before, unless a match is under way. */
static void seek_match(struct tokens *self, uint32_t *place)
{
    if (!self->match && *place) {
        uint32_t length = 0;
        while (length < MAX_MATCH_LENGTH &&
               token_at(self, *place - 1 - length) == token_at(self, self->count - 1 - length))
            length++;
        self->match = length ? *place : 0;
        self->match_length = (int)length;
    }
    *place = self->count;
}

void tokens_learn(struct tokens *self, token_t token)
{
    bool has_matched = find_matched(self) == token;
    self->match = has_matched ? self->match + 1 : 0;
    self->match_length = has_matched ? MIN(self->match_length + 1, MAX_MATCH_LENGTH) : 0;
    move_to_front(find_after_one(self), token);
    *find_after_two(self) = token;
    self->history[self->count++ % TOKEN_HISTORY] = token;

    if (token_kind(token) == TOKEN_LINE) {
        seek_match(self, &self->line_places[hash_last(self, 1) >> (32 - TOKEN_LINE_HASH_BITS)]);
        self->line = token;
        self->shift = 0;
    } else if (self->match_length < MAX_MATCH_LENGTH) {
        seek_match(self, &self->places[hash_last(self, MATCH_CONTEXT) >> (32 - TOKEN_HASH_BITS)]);
    }
}

void tokens_learn_new(struct tokens *self, token_t column)
{
    unsigned slot = token_slot(column);
    self->first_rises[slot] = (int8_t)token_rise(column);
    memset(self->after_one[TOKEN_OTHER_LISTS + slot], 0, sizeof *self->after_one);
    tokens_learn(self, column);
}
