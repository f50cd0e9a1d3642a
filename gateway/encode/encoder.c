#include "encode/encoder.h"

#include "util/clock.h"

/*
 * The largest update, in pixels, that is encoded on the event loop. It takes well under a
 * millisecond, and waking a thread would add to that.
 */
enum {
    MAX_INLINE_AREA = 64 * 1024,
    MAX_INLINE_TEXT_AREA = 1024,
};

/* A text encoder is begun only for a change of at least one part in this many of the screen. */
enum {
    NEW_TEXT_SHARE = 32
};

bool encoder_init(struct encoder *self, struct loop *loop, const struct kernels *kernels,
                  loop_callback *on_progress, void *context, struct error *error)
{
    *self = (struct encoder){.kernels = kernels, .on_progress = on_progress, .context = context};
    self->libvnc = libvnc_encoder_new(error);
    if (!self->libvnc)
        return false;
    if (!workers_init(&self->libvnc_worker, loop, 1, error))
        goto free_libvnc;
    if (!workers_init(&self->workers, loop, workers_for_this_machine(), error))
        goto stop_libvnc_worker;
    for (int i = 0; i <= self->workers.count; i++)
        self->tights[i] = tight_new(kernels);
    return true;

stop_libvnc_worker:
    workers_destroy(&self->libvnc_worker);
free_libvnc:
    libvnc_encoder_free(self->libvnc);
    return false;
}

void encoder_destroy(struct encoder *self)
{
    workers_destroy(&self->workers);
    workers_destroy(&self->libvnc_worker);
    encoder_forget(self);
    text_pool_clear(&self->texts);
    for (int i = 0; i <= self->workers.count; i++)
        tight_free(self->tights[i]);
    libvnc_encoder_free(self->libvnc);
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
    if (!update_is_finished(piece->update))
        return;
    histogram_add(&self->times, clock_now_us() - piece->update->started_us);
    text_pool_on_done(&self->texts, piece->update->spec.to_version);
}

/* Starts the piece of text that follows this one, or skips them all if nobody waits any more. */
static void go_on_with_text(struct encoder *self, struct piece *done)
{
    struct update *update = done->update;
    if (update->waiters > 0) {
        update_ref(update);
        workers_submit(&self->workers, &done[1].job);
        return;
    }
    while (!update_is_finished(update))
        finish_piece(self, ++done);
}

static void on_piece_done(struct job *job)
{
    struct piece *piece = CONTAINER_OF(job, struct piece, job);
    struct update *update = piece->update;
    struct encoder *self = update->encoder;
    if (update->spec.session)
        self->libvnc_jobs--;
    finish_piece(self, piece);
    if (update->spec.text)
        go_on_with_text(self, piece);
    update_unref(update);
    self->on_progress(self->context);
}

static struct update *start_on_workers(struct encoder *self, struct workers *workers,
                                       struct frame *frame, const struct update_spec *spec)
{
    struct update *update = update_new(frame, spec, spec->codec ? SIZE_MAX : BOXES_MAX_AREA / 2);
    update->encoder = self;
    for (int i = 0; i < update->piece_count; i++) {
        update->pieces[i].job = (struct job){.run = run_piece, .done = on_piece_done};
        if (i == 0 || !spec->text) {
            update_ref(update);
            workers_submit(workers, &update->pieces[i].job);
        }
    }
    return update;
}

static size_t area_of(const struct update_spec *spec)
{
    return region_area(&spec->changed) + region_area(&spec->refined);
}

static struct update *start_anywhere(struct encoder *self, struct frame *frame,
                                     const struct update_spec *spec)
{
    if (area_of(spec) > (spec->text ? MAX_INLINE_TEXT_AREA : MAX_INLINE_AREA))
        return start_on_workers(self, &self->workers, frame, spec);

    struct update *update = update_new(frame, spec, SIZE_MAX);
    piece_encode(update->pieces, self->tights[self->workers.count]);
    finish_piece(self, update->pieces);
    return update;
}

static struct update *start_shared(struct encoder *self, struct frame *frame,
                                   const struct update_spec *spec)
{
    struct update **slot = &self->shared[self->next_shared++ % ARRAY_LENGTH(self->shared)];
    update_unref(*slot);
    *slot = start_anywhere(self, frame, spec);
    return *slot;
}

static struct update *find_shared(const struct encoder *self, const struct frame *frame,
                                  const struct update_spec *spec, bool is_text)
{
    for (size_t i = 0; i < ARRAY_LENGTH(self->shared); i++) {
        struct update *update = self->shared[i];
        if (update && update->source == frame && update->spec.encoding == spec->encoding &&
            update->spec.quality == spec->quality && update->spec.stream_end == spec->stream_end &&
            update->spec.shrink == spec->shrink && (update->spec.to_version != 0) == is_text &&
            update->spec.from_version == spec->from_version &&
            region_equal(&update->spec.changed, &spec->changed) &&
            region_equal(&update->spec.refined, &spec->refined))
            return update;
    }
    return NULL;
}

bool encoder_can_start(const struct encoder *self, const struct frame *frame,
                       enum rfb_encoding encoding)
{
    return !libvnc_writes(encoding) || self->libvnc_jobs == 0 || self->libvnc_frame == frame;
}

struct update *encoder_start(struct encoder *self, struct frame *frame,
                             const struct update_spec *spec)
{
    if (spec->codec) {
        struct update *update = start_on_workers(self, &self->workers, frame, spec);
        update->waiters++;
        return update;
    }
    if (spec->session) {
        struct update *update = start_on_workers(self, &self->libvnc_worker, frame, spec);
        update->waiters++;
        self->libvnc_frame = frame;
        self->libvnc_jobs += update->piece_count;
        return update;
    }
    struct update *update = find_shared(self, frame, spec, false);
    return encoder_share(update ? update : start_shared(self, frame, spec));
}

/* Shares or starts the update that follows the spec's from_version. Returns NULL if it cannot. */
static struct update *find_or_start_text(struct encoder *self, struct frame *frame,
                                         struct update_spec spec)
{
    struct update *update = find_shared(self, frame, &spec, true);
    if (update || (spec.from_version && !text_pool_has(&self->texts, spec.from_version)))
        return update;
    const struct text_place *place =
        text_pool_advance(&self->texts, spec.from_version, self->kernels, clock_now_us());
    if (!place)
        return NULL;
    spec.text = place->text;
    spec.to_version = place->version;
    return start_shared(self, frame, &spec);
}

struct update *encoder_start_text(struct encoder *self, struct frame *frame,
                                  struct update_spec spec, uint64_t *version)
{
    spec.from_version = *version;
    struct update *update = *version ? find_or_start_text(self, frame, spec) : NULL;
    if (!update && NEW_TEXT_SHARE * area_of(&spec) >= box_area(frame_box(frame))) {
        spec.from_version = 0;
        update = find_or_start_text(self, frame, spec);
    }
    if (!update)
        return NULL;
    text_pool_move(&self->texts, version, update->spec.to_version);
    return encoder_share(update);
}

struct update *encoder_share(struct update *update)
{
    update->waiters++;
    return update_ref(update);
}

static void cancel(struct encoder *self, struct update *update)
{
    for (int i = 0; i < update->piece_count; i++)
        workers_cancel(update->spec.session ? &self->libvnc_worker : &self->workers,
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
    if (update && --update->waiters == 0 && !update_is_finished(update))
        cancel(update->encoder, update);
    update_unref(update);
}

void encoder_forget(struct encoder *self)
{
    for (size_t i = 0; i < ARRAY_LENGTH(self->shared); i++) {
        update_unref(self->shared[i]);
        self->shared[i] = NULL;
    }
}
