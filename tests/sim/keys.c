#include "world.h"

const struct signer the_signer = {"a secret that is long enough to sign with", "sandbox"};

static void follow_clock(struct key *self)
{
    int64_t end_us = (int64_t)self->ends_us + self->wall_lead_us - kernel_wall_lead_us();
    self->earliest_end_us = MIN(self->earliest_end_us, end_us);
    /* A signed key names a time of day, so a clock that is behind lets it in for longer. */
    if (self->kind == KEY_SIGNED)
        self->latest_end_us = MAX(self->latest_end_us, end_us);
}

static void sign(struct key *self, int number)
{
    self->ends_us -= self->ends_us % SECOND_US;
    struct claims claims = {
        .role = self->role, .expires_us = true_wall_us(self->ends_us), .window = self->window};
    snprintf(claims.id, sizeof claims.id, "signed-%d", number);
    struct buffer text = {0};
    signed_key_write(&text, the_signer, &claims);
    snprintf(self->id, sizeof self->id, "%s", claims.id);
    snprintf(self->text, sizeof self->text, "%s", buffer_text(&text));
    buffer_destroy(&text);
}

void keys_add(struct keys *self, struct key key)
{
    if (self->count == MAX_KEYS)
        return;
    if (key.kind == KEY_SIGNED)
        sign(&key, self->count);
    else
        key.wall_lead_us = kernel_wall_lead_us();
    key.earliest_end_us = key.latest_end_us = (int64_t)key.ends_us;
    follow_clock(&key);
    trace("key %d is link %s, to %s, until %.3f", self->count, key.id, role_name(key.role),
          (double)key.ends_us / SECOND_US);
    self->all[self->count++] = key;
}

void keys_init(struct keys *self)
{
    keys_add(self, (struct key){KEY_FIXED, .role = ROLE_VIEW, .text = "FixedViewKey0123456789"});
    keys_add(self, (struct key){KEY_FIXED, .role = ROLE_CONTROL, .text = "ControlKey0123456789"});
}

struct key *keys_choose(struct keys *self)
{
    if (dice_one_in(3))
        return &self->all[dice_one_in(4) ? ROLE_VIEW : ROLE_CONTROL];
    return &self->all[dice_between(MAX(self->count - 4, 0), self->count - 1)];
}

void keys_on_clock_step(struct keys *self)
{
    for (int i = 0; i < self->count; i++)
        follow_clock(&self->all[i]);
}

void keys_on_stream_end(struct keys *self)
{
    for (struct key *key = self->all; key < self->all + self->count; key++)
        if (key->kind == KEY_MADE)
            key->state = KEY_DEAD;
}

void keys_on_crash(struct keys *self)
{
    for (struct key *key = self->all; key < self->all + self->count; key++)
        if (key->state == KEY_DEAD && !key->is_revocation_answered)
            key->state = KEY_DOUBTFUL;
    keys_on_stream_end(self);
}

bool key_may_have_expired(const struct key *self)
{
    return self->ends_us && (int64_t)timeline_now_us() >= self->earliest_end_us;
}

bool key_has_expired(const struct key *self)
{
    return self->ends_us && (int64_t)timeline_now_us() > self->latest_end_us;
}
