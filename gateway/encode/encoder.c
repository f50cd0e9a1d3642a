#include "encode/encoder.h"

#include "util/clock.h"

/* Up to here an update takes well under a millisecond, and waking a thread would add to that. */
enum {
    MAX_INLINE_AREA = 64 * 1024
};

bool encoder_init(struct encoder *self, struct loop *loop, const struct kernels *kernels,
                  loop_callback *on_progress, void *context, struct error *error)
{
    *self = (struct encoder){.on_progress = on_progress, .context = context};
    self->classic = classic_new(error);
    if (!self->classic)
        return false;
    if (!workers_init(&self->classic_worker, loop, 1, error))
        goto free_classic;
    if (!workers_init(&self->workers, loop, workers_for_this_machine(), error))
        goto stop_classic_worker;
    for (int i = 0; i <= self->workers.count; i++)
        self->tights[i] = tight_new(kernels);
    return true;

stop_classic_worker:
    workers_destroy(&self->classic_worker);
free_classic:
    classic_free(self->classic);
    return false;
}

void encoder_destroy(struct encoder *self)
{
    workers_destroy(&self->workers);
    workers_destroy(&self->classic_worker);
    encoder_forget(self);
    for (int i = 0; i <= self->workers.count; i++)
        tight_free(self->tights[i]);
    classic_free(self->classic);
}

static void run_piece(struct job *job, int worker)
{
    struct piece *piece = CONTAINER_OF(job, struct piece, job);
    piece_encode(piece, piece->update->encoder->tights[worker]);
}

static void finish_piece(struct encoder *self, struct piece *piece)
{
    piece_finish(piece);
    blob_count_in(piece->bytes, &self->live_bytes);
    if (update_is_finished(piece->update))
        histogram_add(&self->times, clock_now_us() - piece->update->started_us);
}

static void on_piece_done(struct job *job)
{
    struct piece *piece = CONTAINER_OF(job, struct piece, job);
    struct update *update = piece->update;
    struct encoder *self = update->encoder;
    if (update->recipe.session)
        self->classic_jobs--;
    finish_piece(self, piece);
    update_unref(update);
    self->on_progress(self->context);
}

static struct update *start_on_workers(struct encoder *self, struct workers *workers,
                                       struct frame *frame, const struct recipe *recipe)
{
    struct update *update =
        update_new(frame, recipe, recipe->codec ? SIZE_MAX : BOXES_MAX_AREA / 2);
    update->encoder = self;
    for (int i = 0; i < update->piece_count; i++) {
        update->pieces[i].job = (struct job){.run = run_piece, .done = on_piece_done};
        update_ref(update);
        workers_submit(workers, &update->pieces[i].job);
    }
    return update;
}

static struct update *start_tight(struct encoder *self, struct frame *frame,
                                  const struct recipe *recipe)
{
    if (region_area(&recipe->changed) + region_area(&recipe->refined) > MAX_INLINE_AREA)
        return start_on_workers(self, &self->workers, frame, recipe);

    struct update *update = update_new(frame, recipe, SIZE_MAX);
    piece_encode(update->pieces, self->tights[self->workers.count]);
    finish_piece(self, update->pieces);
    return update;
}

static struct update *find_shared(const struct encoder *self, const struct frame *frame,
                                  const struct recipe *recipe)
{
    for (size_t i = 0; i < ARRAY_LENGTH(self->shared); i++) {
        struct update *update = self->shared[i];
        if (update && update->source == frame && update->recipe.quality == recipe->quality &&
            region_equal(&update->recipe.changed, &recipe->changed) &&
            region_equal(&update->recipe.refined, &recipe->refined))
            return update;
    }
    return NULL;
}

bool encoder_can_start(const struct encoder *self, const struct frame *frame,
                       enum rfb_encoding encoding)
{
    return encoding == RFB_ENCODING_TIGHT || self->classic_jobs == 0 ||
           self->classic_frame == frame;
}

struct update *encoder_start(struct encoder *self, struct frame *frame, const struct recipe *recipe)
{
    if (recipe->codec) {
        struct update *update = start_on_workers(self, &self->workers, frame, recipe);
        update->audience++;
        return update;
    }
    if (recipe->session) {
        struct update *update = start_on_workers(self, &self->classic_worker, frame, recipe);
        update->audience++;
        self->classic_frame = frame;
        self->classic_jobs += update->piece_count;
        return update;
    }
    struct update *update = find_shared(self, frame, recipe);
    if (!update) {
        struct update **slot = &self->shared[self->next_shared++ % ARRAY_LENGTH(self->shared)];
        update_unref(*slot);
        update = *slot = start_tight(self, frame, recipe);
    }
    return encoder_share(update);
}

struct update *encoder_share(struct update *update)
{
    update->audience++;
    return update_ref(update);
}

static void call_off(struct encoder *self, struct update *update)
{

    for (int i = 0; i < update->piece_count; i++)
        workers_cancel(update->recipe.session ? &self->classic_worker : &self->workers,
                       &update->pieces[i].job);
    for (size_t i = 0; i < ARRAY_LENGTH(self->shared); i++) {
        if (self->shared[i] == update) {
            self->shared[i] = NULL;
            update_unref(update);
        }
    }
}

void encoder_release(struct update *update)
{
    if (update && --update->audience == 0 && !update_is_finished(update))
        call_off(update->encoder, update);
    update_unref(update);
}

void encoder_forget(struct encoder *self)
{
    for (size_t i = 0; i < ARRAY_LENGTH(self->shared); i++) {
        update_unref(self->shared[i]);
        self->shared[i] = NULL;
    }
}
