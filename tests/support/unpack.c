#include "support/unpack.h"

#include "core/text.h"
#include "support/compress.h"
#include "support/random.h"
#include "support/testing.h"

enum { UNCUT_OUT_BYTES = 96 << 10 };

typedef struct found_piece {
    rs_piece begun; /* as it was at BEGIN, which is all that a decoder may rely on */
    rs_piece ended;
    size_t body_bytes;
    bool is_abandoned; /* the walker failed inside it */
    rs_space text;
    rs_fault fault;
} found_piece;

typedef struct run {
    rs_bytes file;
    unpack_plan plan;
    random_source random;
    found_piece *pieces;
    size_t count;
    rs_fault walk_fault;
} run;

static size_t cut(run *self, size_t most, size_t uncut)
{
    return most == 0 ? uncut : 1 + random_below(&self->random, most);
}

/* A copy of exactly its size, so that a sanitizer sees any use beyond it or after the call. */
static rs_space next_input(run *self, size_t from, size_t to)
{
    size_t size = rs_min(to - from, cut(self, self->plan.most_in_bytes, SIZE_MAX));
    rs_space copy = {malloc(rs_max(size, 1)), size};
    require(copy.data);
    memcpy(copy.data, self->file.data + from, size);
    return copy;
}

static void add_piece(run *self, const rs_piece *piece)
{
    if ((self->count & (self->count + 1)) == 0) {
        self->pieces = realloc(self->pieces, (2 * self->count + 2) * sizeof *self->pieces);
        require(self->pieces);
    }
    self->pieces[self->count++] = (found_piece){.begun = *piece, .ended = *piece};
}

static void walk(run *self)
{
    rs_walker walker;
    rs_walker_init(&walker, self->plan.max_window_bytes, self->plan.piece_bytes);
    rs_piece piece;
    bool is_open = false;
    for (size_t at = 0; at < self->file.size;) {
        rs_space input = next_input(self, at, self->file.size);
        size_t taken = 0;
        rs_walk_event event =
            rs_walker_feed(&walker, bytes_in(input), &taken, &piece, &self->walk_fault);
        free(input.data);
        at += taken;
        require(taken <= input.size);
        require(taken > 0 || (event != RS_WALK_FRAMING && event != RS_WALK_BODY));
        require(event == RS_WALK_FAULT ||
                is_open == (event == RS_WALK_BODY || event == RS_WALK_END));
        if (is_open) {
            found_piece *open = &self->pieces[self->count - 1];
            open->body_bytes += taken;
            open->ended = piece;
            open->is_abandoned = event == RS_WALK_FAULT;
        }
        if (event == RS_WALK_FAULT) {
            require(self->walk_fault.status != 0);
            return;
        }
        if (event == RS_WALK_BEGIN) {
            require(piece.stored_offset == at);
            add_piece(self, &piece);
        }
        is_open = event == RS_WALK_BEGIN || event == RS_WALK_BODY;
    }
    rs_walker_finish(&walker, &self->walk_fault);
}

/* Reused as a scan reuses it, with whatever the last piece left there. */
static void *take_workspace(run *self, size_t size)
{
    static rs_space kept;
    if (kept.size != size) {
        free(kept.data);
        kept = (rs_space){aligned_alloc(64, rs_round_up(size, 64)), size};
        require(kept.data);
    }
    memset(kept.data, (int)random_below(&self->random, 256), rs_min(size, RS_KIB));
    return kept.data;
}

static void decode(run *self, found_piece *piece)
{
    void *workspace = take_workspace(self, piece->begun.workspace_bytes);
    size_t most_room = self->plan.most_out_bytes > 0 ? self->plan.most_out_bytes : UNCUT_OUT_BYTES;
    uint8_t *buffer = malloc(most_room);
    require(buffer);
    int status = rs_decoder_start(&piece->begun, workspace, &piece->fault);
    size_t at = piece->begun.stored_offset;
    size_t end = at + piece->body_bytes;
    for (bool is_full = true; status == 0 && (at < end || is_full);) {
        rs_space input = next_input(self, at, end);
        size_t room = cut(self, self->plan.most_out_bytes, UNCUT_OUT_BYTES);
        rs_space out = {buffer + most_room - room, room};
        rs_decode_progress progress;
        status = rs_decoder_run(workspace, bytes_in(input), out, &progress, &piece->fault);
        require(progress.taken <= input.size && progress.written <= room);
        is_full = progress.written == room;
        require(status != 0 || is_full || progress.taken == input.size);
        append_bytes(&piece->text, out.data, progress.written);
        at += progress.taken;
        free(input.data);
    }
    if (status == 0 && !piece->is_abandoned) {
        status = rs_decoder_finish(workspace, &piece->fault);
    }
    require(status == piece->fault.status);
    free(buffer);
}

static void decode_in_random_order(run *self)
{
    size_t first = self->count > 0 ? random_below(&self->random, self->count) : 0;
    for (size_t i = self->count; i > 0; i--) {
        decode(self, &self->pieces[(first + i) % self->count]);
    }
}

static void verify(run *self, found_piece *piece, rs_verifier *verifier)
{
    rs_verifier_begin(verifier, &piece->begun);
    for (size_t at = 0, size = 0; at < piece->text.size; at += size) {
        size = rs_min(piece->text.size - at, cut(self, self->plan.most_out_bytes, SIZE_MAX));
        rs_verifier_feed(verifier, (rs_bytes){piece->text.data + at, size});
    }
    if (piece->fault.status == 0) {
        rs_verifier_end(verifier, &piece->ended, &piece->fault);
    }
}

unpacked unpack(rs_bytes file, unpack_plan plan)
{
    if (plan.max_window_bytes == 0) {
        plan.max_window_bytes = 128 * RS_MIB;
    }
    run self = {.file = file, .plan = plan, .random = {plan.seed}};
    walk(&self);
    decode_in_random_order(&self);

    unpacked result = {.pieces = self.count};
    rs_verifier verifier = {0};
    for (size_t i = 0; i < self.count; i++) {
        found_piece *piece = &self.pieces[i];
        if (result.fault.status == 0) {
            verify(&self, piece, &verifier);
            append_bytes(&result.text, piece->text.data, piece->text.size);
            result.fault = piece->fault;
        }
        result.largest_workspace_bytes =
            rs_max(result.largest_workspace_bytes, piece->begun.workspace_bytes);
        free(piece->text.data);
    }
    if (result.fault.status == 0) {
        result.fault = self.walk_fault;
    }
    free(self.pieces);
    return result;
}

bool unpacked_alike(const unpacked *a, const unpacked *b)
{
    size_t shared = rs_min(a->text.size, b->text.size);
    size_t leeway = 0;
    if (RS_HAS_ISAL && strstr(a->fault.reason, "gzip")) { /* the exception in codec.h */
        leeway = strstr(a->fault.reason, "cannot be decoded") ? 260 : 2;
    }
    return rs_max(a->text.size, b->text.size) - shared <= leeway &&
           rs_bytes_equal((rs_bytes){a->text.data, shared}, (rs_bytes){b->text.data, shared}) &&
           a->fault.status == b->fault.status && a->fault.offset == b->fault.offset &&
           strcmp(a->fault.reason, b->fault.reason) == 0;
}
