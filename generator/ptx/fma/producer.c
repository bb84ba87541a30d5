#include "generator/ptx/fma/producer.h"

#include "generator/operands.h"
#include "generator/ptx/fma/copy.h"
#include "generator/ptx/fma/roles.h"
#include "generator/tiles.h"

enum { MAX_METHODS = 3 };

// The ways in which a kernel can copy one operand, and which of them suits this segment.
typedef struct {
  Source source;
  Method methods[MAX_METHODS];
  int count;
  Value chosen;
} Feed;

typedef struct {
  const Ring *ring;
  Cursor cursor;
  Feed feeds[SIDE_COUNT];
  KRange range;
} Producer;

// Whole iterations that follow each other in k.
typedef struct {
  Value first_k, iters;
} Stretch;

// Vectors need alignment, and an edge that does not cut one.
static Condition emit_vectors_fit(Kernel *k, const Source *source, Value tail) {
  Value bytes = scale(k, source->panel->order == ORDER_K ? tail : source->rows, WORD_BYTES);
  bytes = binary(k, OP_OR, bytes, low_half(k, source->address));
  bytes = binary(k, OP_OR, bytes, low_half(k, source->stride));
  return equal(binary(k, OP_AND, bytes, i32(VECTOR_BYTES - 1)), i32(0));
}

static Value offer(Feed *feed, Method method) {
  feed->methods[feed->count] = method;
  return i32(feed->count++);
}

static Feed emit_feed(Kernel *k, Source source, Order taken, Value order, Value tail) {
  Feed feed = {.source = source};
  Order own = source.panel->order;
  Order other = ORDER_ANY & ~own;
  if (taken & own) {
    Value vectors = offer(&feed, (Method){own, VECTOR_WORDS});
    Value single = offer(&feed, (Method){own, 1});
    feed.chosen = choose(k, emit_vectors_fit(k, &source, tail), vectors, single);
  }
  if (taken & other) {
    Value transposing = offer(&feed, (Method){other, 1});
    feed.chosen =
        taken & own ? choose(k, equal(order, i32(own)), feed.chosen, transposing) : transposing;
  }
  return feed;
}

static void emit_feeds(Kernel *k, Producer *p, TilePlace tile) {
  note(k, "Choose how to copy each operand.");
  const Panel *panels = p->ring->panels;
  Value a_address = emit_matrix_address(k, offsetof(KernelArgs, a), tile.product);
  Value b_address = emit_matrix_address(k, offsetof(KernelArgs, b), tile.product);
  Source a = {&panels[SIDE_A], a_address, ARG_U64(k, a.stride_bytes), tile.row, tile.rows};
  Source b = {&panels[SIDE_B], b_address, ARG_U64(k, b.stride_bytes), tile.col, tile.cols};
  p->feeds[SIDE_A] = emit_feed(k, a, k->solution->a_order, ARG_I32(k, a.order), p->range.tail);
  p->feeds[SIDE_B] = emit_feed(k, b, k->solution->b_order, ARG_I32(k, b.order), p->range.tail);
}

// Starts the code for one of a feed's methods. The caller places the label after that code.
static Label emit_case(Kernel *k, const Producer *p, Side side, int method) {
  const Feed *feed = &p->feeds[side];
  Label next = new_label(k, "other_method");
  if (method + 1 < feed->count)
    branch_if(k, unequal(feed->chosen, i32(method)), next);
  note(k, "%s has %s contiguous, and is copied in %s.", side == SIDE_A ? "A" : "B",
       feed->methods[method].order == ORDER_K ? "k" : "its other dimension",
       feed->methods[method].words == 1 ? "words" : "vectors");
  return next;
}

static Value emit_claim_stage(Kernel *k, const Producer *p) {
  ring_await_free(k, p->cursor.stage);
  return scale(k, p->cursor.stage, p->ring->stage_bytes);
}

static void emit_hand_over_stage(Kernel *k, const Producer *p) {
  ring_signal_full(k, p->ring, p->cursor);
  emit_advance_cursor(k, p->cursor, p->ring->stages);
}

static void emit_fill_loop(Kernel *k, const Producer *p, const int methods[SIDE_COUNT],
                           Stretch stretch) {
  Copier copiers[SIDE_COUNT];
  for (Side side = 0; side < SIDE_COUNT; side++) {
    const Feed *feed = &p->feeds[side];
    copiers[side] =
        emit_copier(k, &feed->source, feed->methods[methods[side]], stretch.first_k, (Value){0});
  }
  Value left = variable(k, stretch.iters);
  Label top = new_label(k, "fill_stage");
  await_earlier_kernels(k);
  place_loop(k, top);
  Value stage = emit_claim_stage(k, p);
  for (Side side = 0; side < SIDE_COUNT; side++) {
    emit_copy(k, &copiers[side], stage);
    advance(k, copiers[side].from, copiers[side].panel_step);
  }
  emit_hand_over_stage(k, p);
  advance(k, left, i32(-1));
  branch_if(k, unequal(left, i32(0)), top);
}

// A producer gets an issue slot only when a consumer stalls. Its loop must be short, so there is
// one for each pair of methods.
static void emit_stretch(Kernel *k, const Producer *p, Stretch stretch) {
  Label done = new_label(k, "stretch_filled");
  for (int a = 0; a < p->feeds[SIDE_A].count; a++) {
    Label next_a = emit_case(k, p, SIDE_A, a);
    for (int b = 0; b < p->feeds[SIDE_B].count; b++) {
      Label next_b = emit_case(k, p, SIDE_B, b);
      emit_fill_loop(k, p, (int[]){a, b}, stretch);
      jump(k, done);
      place(k, next_b);
    }
    place(k, next_a);
  }
  place(k, done);
}

// From the staggered start on, and then what that skipped.
static void emit_whole_iterations(Kernel *k, const Producer *p, Value count) {
  Label top = new_label(k, "stretch");
  Label done = new_label(k, "whole_iterations_done");
  Value skipped = variable(k, p->range.stagger);
  Value iters = variable(k, sub(k, count, skipped));
  Value skipped_k = binary(k, OP_MUL_WIDE, skipped, i32(k->solution->tile.k));
  Value first_k = variable(k, add(k, p->range.first, skipped_k));
  place_loop(k, top);
  branch_if(k, equal(iters, i32(0)), done);
  emit_stretch(k, p, (Stretch){first_k, iters});
  assign(k, first_k, u64(0));
  assign(k, iters, skipped);
  assign(k, skipped, i32(0));
  jump(k, top);
  place(k, done);
}

static void emit_tail(Kernel *k, const Producer *p, Value whole_iters) {
  note(k, "The tail of k.");
  Value skipped = binary(k, OP_MUL_WIDE, whole_iters, i32(k->solution->tile.k));
  Value first_k = add(k, p->range.first, skipped);
  await_earlier_kernels(k);
  Value stage = emit_claim_stage(k, p);
  for (Side side = 0; side < SIDE_COUNT; side++) {
    const Feed *feed = &p->feeds[side];
    Label done = new_label(k, "tail_copied");
    for (int method = 0; method < feed->count; method++) {
      Label next = emit_case(k, p, side, method);
      Copier copier = emit_copier(k, &feed->source, feed->methods[method], first_k, p->range.tail);
      emit_copy(k, &copier, stage);
      jump(k, done);
      place(k, next);
    }
    place(k, done);
  }
  emit_hand_over_stage(k, p);
}

void emit_producers(Kernel *k, const Ring *ring) {
  Producer p = {.ring = ring, .cursor = emit_cursor(k)};
  WalkValues walk = emit_producer_walk(k);
  SegmentLoop loop = emit_segment_loop(k, &walk);
  p.range = emit_k_range(k, &loop.segment);
  emit_feeds(k, &p, emit_own_tile_place(k, loop.segment.tile));
  Condition no_tail = equal(p.range.tail, i32(k->solution->tile.k));
  Value whole_iters = sub(k, p.range.iters, choose(k, no_tail, i32(0), i32(1)));
  Label filled = new_label(k, "segment_filled");
  emit_whole_iterations(k, &p, whole_iters);
  branch_if(k, no_tail, filled);
  emit_tail(k, &p, whole_iters);
  place(k, filled);
  emit_segment_loop_end(k, &loop);
  emit_producer_walk_end(k);

  note(k, "Outlive the copies, and leave no barrier half arrived at.");
  for (int stage = 0; stage < ring->stages; stage++)
    ring_await_free(k, i32(stage));
}
