#include "library/select/cost.h"

#include "kernels/tensor_maps.h"
#include "library/select/fixup_cost.h"

static double iterations(const Problem *p, const Solution *s) {
  int64_t pass = pass_depth(s);
  return (double)max64(ceil_div(p->k, pass), 1) * (double)pass / s->tile.k;
}

// Two things that go on at once.
static double overlapped(const ChipCosts *costs, double a, double b) {
  double shorter = smaller(a, b);
  return shorter > 0 ? larger(a, b) + costs->contention * shorter * shorter / larger(a, b) : a + b;
}

// A turned kernel's only wide stores are the copy engine's.
static bool stores_slowly(const Problem *p, const Solution *s) {
  bool maps_d = ELEM_BIT(p->d.elem) & HALF_ELEMS && !p->indirect;
  return p->d.alignment < VECTOR_BYTES || (is_turned(s) && !maps_d);
}

static double even_cycles(double cu_tiles, double tile, double segment) {
  return cu_tiles * tile + larger(cu_tiles, 1) * segment;
}

static double segment_cycles(const Problem *p, const ChipCosts *costs, const Solution *s) {
  double ragged_bytes = stores_slowly(p, s) ? (double)group_partial_bytes(s) : 0;
  return s->cycles.segment + ragged_bytes * costs->ragged_store;
}

// Memory's time where the copy engine loads so many lines for each workgroup's tile.
static double engine_cycles(const Problem *problem, const Work *work, const Traffic *traffic,
                            const Cut *cut, double lines) {
  const Target *target = work->device->target;
  const ChipCosts *costs = &target->costs;
  const Solution *s = work->solution;
  double cycles = work->memory_cycles;
  // A deeper ring asks for longer runs of each line at a time, which memory serves better.
  if (cut->iters_per_tile > s->stages)
    cycles += traffic->along * costs->short_ring / s->stages;
  double cu_lines = lines * (double)cut->tiles * cluster_size(s) / target->card.cus;
  cycles = overlapped(costs, cycles, cu_lines * costs->l2_line);
  return overlapped(costs, cycles, crowded_cycles(problem, costs, cut, work->units));
}

// The same where threads copy the panels.
static double copying_cycles(const Problem *problem, const Work *work, const Cut *cut) {
  const Target *target = work->device->target;
  double cu_lines = copied_lines(problem, cut) / target->card.cus;
  return overlapped(&target->costs, work->memory_cycles, cu_lines * target->costs.thread_line);
}

bool measure_work(const Problem *problem, const Device *device, const Solution *solution,
                  const Traffic *traffic, const Cut *cut, double beat_cycles, Work *work) {
  const ChipCosts *costs = &device->target->costs;
  bool mapped = takes_tensor_maps(solution);
  int units = units_of(&device->card, solution);
  double iters = iterations(problem, solution);
  Lines lines = mapped ? loaded_lines(problem, costs, solution, cut) : (Lines){0};
  double tile = iters * (iter_cycles(problem, solution) + lines.skewed * costs->skewed_line);
  double segment =
      larger(segment_cycles(problem, costs, solution), mapped ? costs->least_segment - tile : 0);
  double even = even_cycles((double)cut->tiles / units, tile, segment);
  if (solution->cycles.launch + even >= beat_cycles)
    return false;
  double again = traffic->again[SIDE_A] * (double)(cut->tiles_n - 1) +
                 traffic->again[SIDE_B] * (double)(cut->tiles_m - 1);
  double lone_segment = solution->resident > 1 ? costs->lone_segment : 0;
  *work = (Work){device,
                 solution,
                 units,
                 tile,
                 segment,
                 even,
                 .memory_cycles = traffic->once + again * costs->reread,
                 .split_cycles = traffic->once * costs->split_once,
                 .stray_cycles = again * costs->stray_reread + traffic->across * costs->stray_once,
                 .least_tile_cycles = iters * solution->cycles.least_iter + lone_segment};
  if (mapped)
    work->memory_cycles = engine_cycles(problem, work, traffic, cut, lines.all * iters);
  else if (solution->family == FAMILY_FMA)
    work->memory_cycles = copying_cycles(problem, work, cut);
  return least_cycles(work) < beat_cycles;
}

static double cycles_with(const Work *work, double arithmetic, double memory) {
  return work->solution->cycles.launch +
         overlapped(&work->device->target->costs, arithmetic, memory);
}

double least_cycles(const Work *work) {
  return cycles_with(work, work->even_cycles, work->memory_cycles);
}

// The time of the longest share, if it had a CU's whole rate.
static double share_cycles(const Work *work, const Schedule *s) {
  int64_t iters = ceil_div(s->streamed_tiles * s->iters_per_tile, s->shares);
  double tiles = (double)s->streamed_tiles / (double)s->shares;
  double segments = shares_lie_within_tiles(s) ? 1 : 1 + larger(tiles, 1);
  return work->tile_cycles * (double)iters / (double)s->iters_per_tile +
         segments * work->segment_cycles;
}

// That is the first, which has the most items, or else the one that takes the first whole tile.
static double busiest_group_cycles(const Work *work, const Schedule *s) {
  double tile = work->tile_cycles + work->segment_cycles;
  int64_t items = rounds(schedule_items(s), s->grid);
  if (!s->shares)
    return (double)items * tile;
  double share = share_cycles(work, s);
  int64_t shares = rounds(s->shares, s->grid);
  double first = (double)shares * share + (double)(items - shares) * tile;
  if (s->shares == s->grid || s->tiles == s->streamed_tiles)
    return first;
  int64_t fewest_shares = s->shares / s->grid;
  int64_t most_tiles = ceil_div(s->tiles - s->streamed_tiles, s->grid);
  return larger(first, (double)fewest_shares * share + (double)most_tiles * tile);
}

// Which workgroups share a CU is not ours to choose, so those with the most work may.
static double busiest_cu_cycles(const Work *work, const Schedule *s) {
  int64_t sharing = rounds(s->grid, work->units);
  Work paced = *work;
  paced.tile_cycles = larger(work->tile_cycles, work->least_tile_cycles / (double)sharing);
  double group = busiest_group_cycles(&paced, s);
  int resident = work->solution->resident;
  double cycles = (double)sharing * group;
  if (sharing <= resident)
    return cycles;
  return cycles + (double)(sharing - resident) / resident * work->solution->cycles.launch;
}

// The work that is out of step in k. A share's first and last segments keep step, as k is mirrored,
// but not a whole tile between them, nor a share that lies in the middle of one, nor even parts of
// one tile that run side by side.
static double stray_share(const Schedule *s) {
  double tiles = (double)s->streamed_tiles;
  double shares = (double)s->shares;
  double in_step = shares_lie_within_tiles(s) ? smaller((double)s->grid / shares, 1)
                                              : smaller(tiles, shares) / larger(tiles, shares);
  return (1 - in_step) * tiles / (double)s->tiles;
}

// A launch that leaves the next no room beside it starts late, and on whichever CUs come free
// first. Those may be neighbours, which share their way to memory.
// Only the first ticket is waited for: the others are drawn while a tile is finished.
double kernel_cycles(const Work *work, const Schedule *schedule) {
  const ChipCosts *costs = &work->device->target->costs;
  bool late = 2 * schedule->grid > (int64_t)work->units * work->solution->resident;
  double busiest = larger(busiest_cu_cycles(work, schedule), work->even_cycles);
  double unevenness = busiest - work->even_cycles;
  double arithmetic = work->even_cycles + (1 - work->solution->cycles.relief) * unevenness;
  double memory = work->memory_cycles;
  if (schedule->shares)
    memory += work->split_cycles + stray_share(schedule) * work->stray_cycles;
  if (late)
    memory *= 1 + costs->lopsided * unevenness / busiest;
  return cycles_with(work, arithmetic, memory) + (late ? costs->late_start : 0) +
         (schedule->dynamic ? costs->ticket : 0);
}

// The last whole tile to start ends in time only if the shares keep the others busy meanwhile.
double lateness_cycles(const Work *work, const Schedule *s) {
  double piece = s->shares ? share_cycles(work, s) : 0;
  double uncovered =
      s->streamed_tiles < s->tiles ? 1 - (double)s->streamed_tiles / (double)s->grid : 0;
  return larger(piece, uncovered * work->tile_cycles) * work->solution->resident;
}
