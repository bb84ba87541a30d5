// Floors would be half of a new shape's time on the host. So they are worked out in columns of
// floats with no branch, which the compiler turns into vector instructions.
#include "library/select/floor.h"

#include "kernels/tensor_maps.h"
#include "library/select/fixup_cost.h"

enum { BLOCK = 64 };

// All that floors know of some solutions.
typedef struct {
  float tile_m[BLOCK], tile_n[BLOCK], tile_k[BLOCK], pass[BLOCK];
  float iter[BLOCK], segment[BLOCK], launch[BLOCK], relief[BLOCK];
  float units[BLOCK], group_bytes[BLOCK];
  float operand_bytes[BLOCK]; // The least that an element of A or B takes,
  float loading[BLOCK];       // and that times a CU's cycles for a line from L2.
  float few_units[BLOCK];     // A launch on more than so many starts late.
} Sketches;

// The same of one solution's work.
typedef struct {
  float tiles, tile, segment, even;
  float weight; // Of unevenness.
  float memory, contention;
  float fixup, gathering_fixup;
  float partial; // What each share adds to a fix-up.
} Outline;

static float least(float a, float b) {
  return a < b ? a : b;
}

static float most(float a, float b) {
  return a > b ? a : b;
}

// The quotient's ceiling or less, but for rounding, and at least 1. A sum with 2^23 has no
// fraction.
static float whole_times(float a, float b) {
  return most(a / b + 0.49F + 0x1p23F - 0x1p23F, 1);
}

static float spread_cycles(const Outline *o, float units) {
  float each = o->tiles / units;
  return each * o->tile + most(each, 1) * o->segment;
}

static float overlapped(float contention, float a, float b) {
  return most(a, b) + contention * least(a, b) * (least(a, b) / most(most(a, b), 1));
}

static float arithmetic(const Outline *o, float busiest) {
  return o->even + o->weight * (busiest - o->even);
}

// On so many units: whole tiles in whole rounds, or even shares and a fix-up.
static inline float least_on(const Outline *o, float units) {
  float longest = whole_times(o->tiles, units) * (o->tile + o->segment);
  float whole = overlapped(o->contention, arithmetic(o, longest), o->memory);
  float spread = spread_cycles(o, units);
  float shares = overlapped(o->contention, arithmetic(o, spread), o->memory);
  // With a unit for each tile, two-tile shares gain nothing, and other trees pay for a gather.
  // Fewer shares than units would save on partials, but lengthen the main loop.
  float partials = least(units * o->partial, o->weight * (spread - o->segment));
  float gathered = most(shares, arithmetic(o, spread) + partials) + o->gathering_fixup;
  return least(whole, o->tiles <= units ? gathered : shares + o->fixup);
}

// A general kernel reads any type, and a sparse or MX one may read half as much as its math's.
static float least_operand_bytes(const Solution *s) {
  const MathInfo *math = &math_info[s->math];
  float bytes = s->family == FAMILY_GENERAL ? 0 : (float)(math->bytes * math->planes);
  return s->sparse || math->scaling == SCALING_MX ? bytes / 2 : bytes;
}

static float line_cycles(const ChipCosts *costs, const Solution *s) {
  if (takes_tensor_maps(s))
    return costs->l2_line;
  return s->family == FAMILY_FMA ? costs->thread_line : 0;
}

static void sketch(const Search *search, bool may_pack, const Solution *s, Sketches *to, int i) {
  float iter = iter_cycles(search->problem, s);
  for (int copies = 0; may_pack && s->family == FAMILY_FMA && copies < COUNT_OF(s->cycles.iter);
       copies++)
    iter = least(iter, s->cycles.iter[copies]);
  int units = units_of(&search->device.card, s);
  bool fills = s->resident == 1 && units > 1;
  to->tile_m[i] = (float)s->tile.m;
  to->tile_n[i] = (float)s->tile.n;
  to->tile_k[i] = (float)s->tile.k;
  to->pass[i] = (float)pass_depth(s);
  to->iter[i] = iter;
  to->segment[i] = s->cycles.segment;
  to->launch[i] = s->cycles.launch;
  to->relief[i] = s->cycles.relief;
  to->units[i] = (float)units;
  to->group_bytes[i] = (float)group_partial_bytes(s);
  to->operand_bytes[i] = least_operand_bytes(s);
  to->loading[i] = to->operand_bytes[i] * line_cycles(&search->device.target->costs, s);
  to->few_units[i] = (float)(units >> fills);
}

// The launch either starts late, or leaves half of the chip's places free.
static void floors_of(const Search *search, const Sketches *s, int count, float *restrict floors) {
  const Problem *p = search->problem;
  const ChipCosts costs = search->device.target->costs;
  float memory_byte = (float)memory_byte_cycles(&search->device);
  float partial_byte =
      least(costs.partial_byte, costs.reduce_byte) / (float)search->device.card.cus;
  float cu_lines_per_byte = 1 / (float)(LINE_BYTES * search->device.target->card.cus);
  float m = (float)p->m;
  float n = (float)p->n;
  float k = (float)p->k;
  float batch = (float)p->batch;
  float d_bytes = m * n * batch * (float)elem_info[p->d.elem].bytes;
  float reduction = (float)search->toll_cycles + costs.reducer;
  for (int i = 0; i < count; i++) {
    Outline o = {
        .segment = s->segment[i], .weight = 1 - s->relief[i], .contention = costs.contention};
    float tiles_m = whole_times(m, s->tile_m[i]);
    float tiles_n = whole_times(n, s->tile_n[i]);
    o.tiles = tiles_m * tiles_n * batch;
    o.tile = whole_times(k, s->pass[i]) * s->pass[i] / s->tile_k[i] * s->iter[i];
    o.even = spread_cycles(&o, s->units[i]);
    float moved = d_bytes + (m + n) * k * s->operand_bytes[i];
    float loaded = (m * tiles_n + n * tiles_m) * k * batch * cu_lines_per_byte;
    o.memory = overlapped(costs.contention, moved * memory_byte, loaded * s->loading[i]);
    o.partial = s->tile_m[i] * s->tile_n[i] * sizeof(float) * partial_byte;
    float meeting = least_meeting_cycles(&costs, s->group_bytes[i]);
    o.fixup = least(meeting, reduction);
    o.gathering_fixup = least(meeting + costs.gather, reduction);
    floors[i] = s->launch[i] +
                least(least_on(&o, s->units[i]) + costs.late_start, least_on(&o, s->few_units[i]));
  }
}

void find_floors(const Search *search, bool may_pack, const Solution *const *solutions, int count,
                 float *floors) {
  for (int first = 0; first < count; first += BLOCK) {
    int size = min_int(count - first, BLOCK);
    Sketches sketches;
    for (int i = 0; i < size; i++)
      sketch(search, may_pack, solutions[first + i], &sketches, i);
    floors_of(search, &sketches, size, floors + first);
  }
}
