// The search for the fastest way to run a problem: solution, schedule, grid and fix-up.
#ifndef SKGEMM_LIBRARY_SELECT_SEARCH_H
#define SKGEMM_LIBRARY_SELECT_SEARCH_H

#include "library/select/route.h"

// A second launch doubles a call's time on the host, so it must gain this much on the device.
#define SECOND_LAUNCH_US 0.4

typedef struct {
  int solution;
  Schedule schedule;
  skgemm_fixup fixup;
  int tree_bits;
  double cycles; // With the tolls for a second launch, and for long pieces in a dynamic schedule.
} Offer;

// A route, and what it costs each panel whatever the solution.
typedef struct {
  Route route;
  double packing_cycles;
  Traffic traffic;
} Passage;

typedef struct {
  const Problem *problem;
  const Options *options;
  Device device; // With the budget's CUs.
  bool budgeted;
  double toll_cycles; // For a second launch.
  Passage last; // That of the solution last tried. Its neighbours in the catalogue mostly share it.
  Passage passage; // The best offer's.
  Offer best;      // For one panel.
  double cycles;   // For all of them, with packing.
} Search;

Search search_begin(const Problem *problem, const Device *device, const Options *options);

// Of solutions that are equal but for rounding, the first in the catalogue wins.
static inline double cycles_to_beat(const Search *search, int solution) {
  const double rounding = 1e-12;
  return search->cycles * (solution < search->best.solution ? 1 + rounding : 1 - rounding);
}

// Tries one of the target's solutions, whose predicates admit that view of the problem. It honours
// forced options and the workspace limit.
void search_solution(Search *search, int solution, const View *view);

// False if no solution was tried.
bool search_end(const Search *search, Choice *choice);

// The whole search, of one solution.
Choice plan_view(const Problem *problem, const Device *device, const Options *options, int solution,
                 const View *view);

#endif
