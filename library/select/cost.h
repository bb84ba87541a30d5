// The cost model: how long a schedule takes, in cycles. docs/architecture.md explains it.
#ifndef SKGEMM_LIBRARY_SELECT_COST_H
#define SKGEMM_LIBRARY_SELECT_COST_H

#include "library/select/traffic.h"

enum { VECTOR_BYTES = 16 };

static inline bool copied_in_words(const Matrix *matrix, Order taken) {
  return matrix->order != vector_order(taken) || matrix->alignment < VECTOR_BYTES;
}

static inline float iter_cycles(const Problem *p, const Solution *s) {
  if (s->family != FAMILY_FMA)
    return s->cycles.iter[0];
  int copies = 2 * copied_in_words(&p->a, s->a_order) + copied_in_words(&p->b, s->b_order);
  return s->cycles.iter[copies];
}

// The last iteration stops after the pass of its innermost loop that reaches the end of k, if it
// has such a loop.
static inline int pass_depth(const Solution *s) {
  return s->unroll ? s->unroll * s->waves.k * s->lanes.k : s->tile.k;
}

// A cluster lies within one group of 16 or 18 CUs, so larger ones leave some out.
static inline int units_of(const Card *card, const Solution *solution) {
  int size = cluster_size(solution);
  return size == 1 ? card->cus : max_int((size > 2 ? card->cus * 10 / 11 : card->cus) / size, 1);
}

// What one solution's schedules have in common.
typedef struct {
  const Device *device;
  const Solution *solution;
  int units;          // CUs, or the clusters that fit on them.
  double tile_cycles; // The main loop of a whole tile.
  double segment_cycles;
  double even_cycles; // All tiles, spread evenly over the units.
  double memory_cycles;
  double split_cycles;      // More of those if any tile is split,
  double stray_cycles;      // and more again if all were streamed.
  double least_tile_cycles; // The main loop, for a workgroup alone on its CU.
} Work;

// For the problem as the kernel sees it.
// False as soon as it is clear that no schedule takes under `beat_cycles`.
bool measure_work(const Problem *problem, const Device *device, const Solution *solution,
                  const Traffic *traffic, const Cut *cut, double beat_cycles, Work *work);

// No schedule takes less.
double least_cycles(const Work *work);

// The GEMM kernel, without the fix-up.
double kernel_cycles(const Work *work, const Schedule *schedule);

// How long after the others a dynamic schedule's last workgroup may end, on any number of CUs.
double lateness_cycles(const Work *work, const Schedule *schedule);

#endif
