#include "generator/ptx/fma/consumer.h"

#include "generator/epilogue.h"
#include "generator/fixup.h"
#include "generator/ptx/fma/roles.h"

enum { MAX_THREAD_ROWS = 32, FENCED_SUMS = 64 };

// How a thread reads one panel. Its rows come in groups, which are spread over the whole tile.
typedef struct {
  const Panel *panel;
  int rows;
  int group_size; // Consecutive: a vector's worth, or 1 where vectors go along k.
  int group_gap;  // From one group's first row to the next's.
  Value first_row;
  Value origin;     // The shared address of its first element in stage 0.
  Value buffers[2]; // One is multiplied while the other loads.
} Reader;

typedef struct {
  const Ring *ring;
  Reader readers[SIDE_COUNT];
  Value slice; // Of k.
  int slices;
  int vector_steps;            // Consecutive k that a slice takes.
  int body_depth;              // The k that all slices cover in one pass of the innermost loop.
  Value sums[MAX_THREAD_ROWS]; // For each column, a run of all the thread's rows.
} Consumer;

// Where each reader's loads are based.
typedef struct {
  Value of[SIDE_COUNT];
} Addresses;

int thread_rows(const Solution *s, Side side) {
  return side == SIDE_A ? s->tile.m / (s->waves.m * s->lanes.m)
                        : s->tile.n / (s->waves.n * s->lanes.n);
}

// Takes the next digit, of the given base, off an index.
static Value take_digit(Kernel *k, Value *index, int base) {
  if (base == 1)
    return i32(0);
  Division d = divide_by_constant(k, *index, base);
  *index = d.quotient;
  return d.remainder;
}

static Value push_digit(Kernel *k, Value high, int base, Value low) {
  return add(k, scale(k, high, base), low);
}

// The thread's index along m, n and k. Lanes go in Z order: shared memory serves a vector load in
// half the time when neighbouring lanes read the same words.
static void emit_thread_place(Kernel *k, Value along[3]) {
  Extent lanes = k->solution->lanes;
  Extent waves = k->solution->waves;
  Value lane = index_of(k, INDEX_LANE);
  Value wave = index_of(k, INDEX_WAVE);
  int pair = min_int(lanes.n, 2);
  Value n_low = take_digit(k, &lane, pair);
  Value m = take_digit(k, &lane, lanes.m);
  Value n = push_digit(k, take_digit(k, &lane, lanes.n / pair), pair, n_low);
  Value slice = take_digit(k, &lane, lanes.k);
  along[0] = push_digit(k, take_digit(k, &wave, waves.m), lanes.m, m);
  along[1] = push_digit(k, take_digit(k, &wave, waves.n), lanes.n, n);
  along[2] = push_digit(k, take_digit(k, &wave, waves.k), lanes.k, slice);
}

// The steps along k that one buffer serves.
static int buffer_steps(const Reader *r) {
  return VECTOR_WORDS / r->group_size;
}

static Reader emit_reader(Kernel *k, const Consumer *c, Side side, Value thread) {
  const Panel *panel = &c->ring->panels[side];
  Reader r = {.panel = panel, .rows = thread_rows(k->solution, side)};
  r.group_size = panel->order == ORDER_MN ? VECTOR_WORDS : 1;
  r.group_gap = panel->rows / r.rows * r.group_size;
  r.first_row = scale(k, thread, r.group_size);
  Value offset = scale(k, r.first_row, panel->row_bytes);
  offset = add(k, offset, scale(k, c->slice, c->vector_steps * panel->k_bytes));
  r.origin = ptx_shared_address(k, add(k, offset, i32(panel->first_byte)));
  for (int i = 0; i < 2; i++)
    r.buffers[i] = new_words(k, r.rows * buffer_steps(&r));
  return r;
}

static void check_shape(Kernel *k, const Consumer *c) {
  const Solution *s = k->solution;
  if (s->lanes.m * s->lanes.n * s->lanes.k != k->target->wave_lanes)
    die(k, "its lanes do not make a warp");
  if (s->tile.m % (s->waves.m * s->lanes.m) != 0 || s->tile.n % (s->waves.n * s->lanes.n) != 0 ||
      thread_rows(s, SIDE_B) > MAX_THREAD_ROWS)
    die(k, "its threads do not divide the tile");
  if (s->tile.k % c->body_depth != 0 || s->unroll % (2 * c->vector_steps) != 0)
    die(k, "%d steps of %d slices do not divide an iteration", s->unroll, c->slices);
}

static bool loads_along_k(const Ring *ring) {
  return ring->panels[SIDE_A].order == ORDER_K || ring->panels[SIDE_B].order == ORDER_K;
}

static Consumer emit_setup(Kernel *k, const Ring *ring) {
  const Solution *s = k->solution;
  Consumer c = {.ring = ring, .slices = k_slices(s)};
  // Kernels that batch-invariant mode may exchange must deal k alike.
  bool exchangeable = c.slices == k->target->deep_order.slices;
  c.vector_steps = loads_along_k(ring) || exchangeable ? VECTOR_WORDS : 1;
  c.body_depth = s->unroll * c.slices;
  check_shape(k, &c);
  note(k, "Each thread has %d x %d sums, in one of %d slices of k.", thread_rows(s, SIDE_A),
       thread_rows(s, SIDE_B), c.slices);
  Value along[3];
  emit_thread_place(k, along);
  c.slice = along[2];
  for (Side side = 0; side < SIDE_COUNT; side++)
    c.readers[side] = emit_reader(k, &c, side, along[side]);
  for (int j = 0; j < c.readers[SIDE_B].rows; j++)
    c.sums[j] = new_words(k, c.readers[SIDE_A].rows);
  return c;
}

static Value buffer_of(const Reader *r, int step) {
  return r->buffers[step / buffer_steps(r) % 2];
}

static Value element_of(const Reader *r, int row, int step) {
  return part_of(buffer_of(r, step), row * buffer_steps(r) + step % buffer_steps(r));
}

// Volatile keeps ptxas from reordering the loads, and with them the FMAs.
static void emit_load_group(Kernel *k, const Consumer *c, const Reader *r, Value base, int step,
                            int group) {
  int depth = step / c->vector_steps * c->vector_steps * c->slices + step % c->vector_steps;
  int offset = group * r->group_gap * r->panel->row_bytes + depth * r->panel->k_bytes;
  Value to = part_of(buffer_of(r, step), group * VECTOR_WORDS);
  PTX(k, {"ld.volatile.shared.v4.f32"}, {words(to, VECTOR_WORDS), at(base, offset)});
}

static void emit_first_loads(Kernel *k, const Consumer *c, Addresses here) {
  for (Side side = 0; side < SIDE_COUNT; side++) {
    const Reader *r = &c->readers[side];
    for (int group = 0; group < r->rows / r->group_size; group++)
      emit_load_group(k, c, r, here.of[side], 0, group);
  }
}

// This step's share of the loads that fill the other buffer.
static void emit_prefetch(Kernel *k, const Consumer *c, Side side, int step, Value here,
                          Value next) {
  const Reader *r = &c->readers[side];
  int steps = buffer_steps(r);
  int ahead = (step / steps + 1) * steps % k->solution->unroll;
  Value base = ahead == 0 ? next : here;
  for (int group = step % steps; base.held && group < r->rows / r->group_size; group += steps)
    emit_load_group(k, c, r, base, ahead, group);
}

// Back and forth along the long side: each FMA shares an operand with the one before, which saves
// a register read.
static void emit_outer_product(Kernel *k, const Consumer *c, int step) {
  const Reader *a = &c->readers[SIDE_A];
  const Reader *b = &c->readers[SIDE_B];
  bool along_a =
      a->group_size == b->group_size ? a->rows >= b->rows : a->group_size > b->group_size;
  int length = along_a ? a->rows : b->rows;
  for (int n = 0; n < a->rows * b->rows; n++) {
    int line = n / length;
    int along = line % 2 ? length - 1 - n % length : n % length;
    int i = along_a ? along : line;
    int j = along_a ? line : along;
    Value sum = part_of(c->sums[j], i);
    fma_into(k, sum, element_of(a, i, step), element_of(b, j, step), sum);
  }
}

static void emit_body(Kernel *k, const Consumer *c, Addresses here, Addresses next) {
  for (int step = 0; step < k->solution->unroll; step++) {
    note(k, "Step %d.", step);
    for (Side side = 0; side < SIDE_COUNT; side++)
      emit_prefetch(k, c, side, step, here.of[side], next.of[side]);
    emit_outer_product(k, c, step);
    // Left alone, ptxas interleaves the steps that share a buffer, and loses the operand reuse. It
    // moves nothing past this event, which only a profiler would see.
    if (loads_along_k(c->ring) && c->readers[SIDE_A].rows * c->readers[SIDE_B].rows >= FENCED_SUMS)
      PTX(k, {"pmevent"}, {val(i32(1))});
  }
}

static Addresses emit_stage_addresses(Kernel *k, const Consumer *c, Value stage) {
  Value offset = scale(k, stage, c->ring->stage_bytes);
  Addresses first;
  for (Side side = 0; side < SIDE_COUNT; side++)
    first.of[side] = variable(k, add(k, c->readers[side].origin, offset));
  return first;
}

// The last pass has nothing to prefetch, and reads its own first step again.
static void emit_passes(Kernel *k, const Consumer *c, Value count, Addresses here) {
  Value left = variable(k, count);
  Label top = new_label(k, "pass");
  place_loop(k, top);
  advance(k, left, i32(-1));
  Addresses next;
  for (Side side = 0; side < SIDE_COUNT; side++) {
    Value step = i32(c->body_depth * c->readers[side].panel->k_bytes);
    next.of[side] = add(k, here.of[side], choose(k, equal(left, i32(0)), i32(0), step));
  }
  emit_body(k, c, here, next);
  for (Side side = 0; side < SIDE_COUNT; side++)
    assign(k, here.of[side], next.of[side]);
  branch_if(k, unequal(left, i32(0)), top);
}

// While one warp waits for its first loads of a stage, the other on its scheduler computes.
static void emit_main_loop(Kernel *k, const Consumer *c, KRange range, Cursor cursor) {
  note(k, "Main loop. The last iteration skips the passes that lie wholly past the end of k.");
  int passes = k->solution->tile.k / c->body_depth;
  Value tail = add(k, binary(k, OP_MAX, range.tail, i32(1)), i32(c->body_depth - 1));
  Value tail_passes = divide_by_constant(k, tail, c->body_depth).quotient;
  Value left = variable(k, range.iters);
  for (int j = 0; j < c->readers[SIDE_B].rows; j++)
    fill_run(k, c->sums[j], c->readers[SIDE_A].rows, f32(0));

  Label top = new_label(k, "iteration");
  place_loop(k, top);
  advance(k, left, i32(-1));
  Addresses here = emit_stage_addresses(k, c, cursor.stage);
  ring_await_full(k, c->ring, cursor);
  emit_first_loads(k, c, here);
  if (passes == 1)
    emit_body(k, c, here, (Addresses){0});
  else
    emit_passes(k, c, choose(k, equal(left, i32(0)), tail_passes, i32(passes)), here);
  ring_signal_free(k, cursor.stage);
  emit_advance_cursor(k, cursor, c->ring->stages);
  branch_if(k, unequal(left, i32(0)), top);
}

static int tile_row(const Reader *r, int row) {
  return row / r->group_size * r->group_gap + row % r->group_size;
}

static Fragment emit_fragment(Kernel *k, const Consumer *c) {
  const Reader *a = &c->readers[SIDE_A];
  const Reader *b = &c->readers[SIDE_B];
  Fragment f = {.row = a->first_row, .col = b->first_row, .run_rows = a->group_size};
  // A vector store would tie each sum to the register bank of the element that it is multiplied
  // by, and halve the FMA rate. A product with a 1 that ptxas cannot see through unties them.
  // Adding 0 makes a sum of -0 the same whether or not the tail of k was padded.
  Value one = choose(k, unequal(ARG_I32(k, schedule.grid), i32(0)), f32(1), f32(0));
  for (int j = 0; j < b->rows; j++) {
    for (int i = 0; i < a->rows; i += a->group_size) {
      Run run = {new_words(k, a->group_size), tile_row(a, i), tile_row(b, j)};
      for (int w = 0; w < a->group_size; w++)
        fma_into(k, part_of(run.values, w), part_of(c->sums[j], i + w), one, f32(0));
      add_run(k, &f, run);
    }
  }
  return f;
}

// As few bands as fit beside the ring, which the producers are filling for the next segment.
static Slices reserve_slices(Kernel *k, const Consumer *c) {
  const Reader *b = &c->readers[SIDE_B];
  Extent tile = k->solution->tile;
  Slices slices = {c->slice, c->slices, tile.m, tile.n, .bands = 1};
  int room = shared_limit(k) - k->shared_bytes;
  room -= epilogue_shared_bytes(k);
  int groups = b->rows / b->group_size;
  while (slices.bands < groups &&
         (slices_scratch_bytes(k, &slices) > room || groups % slices.bands != 0))
    slices.bands++;
  slices.scratch_byte = reserve_shared(k, slices_scratch_bytes(k, &slices));
  return slices;
}

void emit_consumer(Kernel *k, const Ring *ring) {
  for (int stage = 0; stage < ring->stages; stage++)
    ring_signal_free(k, i32(stage));
  Consumer c = emit_setup(k, ring);
  Cursor cursor = emit_cursor(k);
  WalkValues walk = emit_consumer_walk(k);
  SegmentLoop loop = emit_segment_loop(k, &walk);
  KRange range = emit_k_range(k, &loop.segment);
  await_earlier_kernels(k);
  emit_main_loop(k, &c, range, cursor);
  Fragment sums = emit_fragment(k, &c);
  // The epilogue takes no single rows, so those are dealt anew too.
  if (c.slices > 1 || sums.run_rows == 1) {
    Slices slices = reserve_slices(k, &c);
    sums = emit_sum_slices(k, &sums, &slices);
  }
  emit_finish_segment(k, &loop.segment, &sums);
  emit_segment_loop_end(k, &loop);
}
