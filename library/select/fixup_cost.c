#include "library/select/fixup_cost.h"

static int64_t most_parts(const Schedule *s) {
  return s->shares + (shares_lie_within_tiles(s) ? 0 : s->streamed_tiles);
}

static double cu_bytes(const Work *work, int64_t tiles) {
  return (double)(tiles * partial_bytes(work->solution)) / work->device->card.cus;
}

// A two-tile share ends on a tile whose other part is long there, so it stores only one partial.
double tree_fixup_cycles(const Work *work, const Schedule *s, int bits) {
  const ChipCosts *costs = &work->device->target->costs;
  double bytes = (double)group_partial_bytes(work->solution);
  double each = costs->gather_each + bytes * costs->gather_byte;
  bool two_tile = s->streamed_tiles >= s->shares;
  double arrivals = two_tile || shares_lie_within_tiles(s) ? 1 : 2;
  double cycles =
      (double)rounds(s->shares, s->grid) * arrivals * (costs->arrive + bytes * costs->arrive_byte);
  cycles += cu_bytes(work, most_parts(s)) * costs->partial_byte;
  int64_t others = most_contributors(s) - 1;
  for (; others >> bits; others >>= bits)
    cycles += ((1 << bits) - 1) * each + costs->climb + bytes * costs->climb_byte;
  return cycles + (two_tile ? 0 : costs->gather) + (double)others * each;
}

static double reducer_cycles(const Work *work, int64_t tiles_moved) {
  const ChipCosts *costs = &work->device->target->costs;
  return costs->reducer + cu_bytes(work, tiles_moved) * costs->reduce_byte;
}

// Each partial is read, and each tile written.
double parallel_fixup_cycles(const Work *work, const Schedule *s) {
  return reducer_cycles(work, most_parts(s) + s->streamed_tiles);
}

// Each tile is scaled, and each part is a read and a write.
double atomic_fixup_cycles(const Work *work, const Schedule *s) {
  return reducer_cycles(work, 2 * most_parts(s) + s->streamed_tiles);
}

double least_fixup_cycles(const Device *device, const Solution *solution, double toll_cycles) {
  const ChipCosts *costs = &device->target->costs;
  float meeting = least_meeting_cycles(costs, (float)group_partial_bytes(solution));
  return smaller(meeting, toll_cycles + costs->reducer);
}
