// The cost model's account of what moves through memory and L2.
#ifndef SKGEMM_LIBRARY_SELECT_TRAFFIC_H
#define SKGEMM_LIBRARY_SELECT_TRAFFIC_H

#include "library/select/deal.h"

static inline double memory_byte_cycles(const Device *device) {
  const Card *card = &device->card;
  return card->clock_mhz / (card->memory_bytes_per_us * device->target->costs.memory_share);
}

// What a route adds to each panel: the pack kernel, and a split's fallback when it does nothing.
double packing_cycles(const Problem *problem, const Device *device, const Route *route);

// The rest are for the problem as the kernel sees it.
Traffic measure_traffic(const Problem *p, const Device *device, Math math);

// That a workgroup has the copy engine load in an iteration. Those outside a matrix cost nothing.
typedef struct {
  double all, skewed;
} Lines;

Lines loaded_lines(const Problem *p, const ChipCosts *costs, const Solution *s, const Cut *cut);

// That all workgroups take from L2, where their threads copy the panels.
double copied_lines(const Problem *p, const Cut *cut);

// For the page that is most in demand. It bounds a tall product with a short k, whose many tiles
// all read one small operand.
double crowded_cycles(const Problem *p, const ChipCosts *costs, const Cut *cut, int units);

#endif
