#include "library/select/search.h"

#include "library/select/fixup_cost.h"
#include "library/select/groups.h"
#include "library/select/locality.h"

#include <float.h>

enum {
  SLICE_CONTRIBUTORS = 3, // From so many on, a reducer's slice pays for its trip through LDS.
  TREE_CONTRIBUTORS = 8,  // From so many on, a tree may beat one node.
  MOST_PIECES = 4,        // For each workgroup of a dynamic schedule.
};

// How much it counts that a dynamic schedule may end late beside another kernel.
static const double lateness_weight = 0.1;
// What the model gives up on an idle chip, unasked, for a schedule that adapts to a busy one.
static const double dynamic_allowance = 0.01;

// The schedules of one solution.
typedef struct {
  const Search *search;
  Offer *best; // Starts with only the cycles to beat.
  int solution;
  Cut cut;
  Work work;
  int64_t grid, slots;
  double least_fixup_cycles;
} Trial;

Search search_begin(const Problem *problem, const Device *device, const Options *options) {
  Search search = {problem, options, *device, .last.route.math = MATH_COUNT, .cycles = DBL_MAX};
  search.budgeted = options->cu_budget > 0 && options->cu_budget < device->card.cus;
  if (search.budgeted)
    search.device.card.cus = (int)options->cu_budget;
  search.toll_cycles = options->fixup ? 0 : SECOND_LAUNCH_US * device->card.clock_mhz;
  return search;
}

static void offer(const Trial *t, const Schedule *schedule, skgemm_fixup fixup, int tree_bits,
                  double cycles) {
  if (cycles < t->best->cycles)
    *t->best = (Offer){t->solution, *schedule, fixup, tree_bits, cycles};
}

static void try_tree(const Trial *t, const Schedule *schedule, int bits, double cycles) {
  while (bits < LINEAR_TREE_BITS && partial_slots(schedule, bits) > t->slots)
    bits++;
  offer(t, schedule, SKGEMM_FIXUP_TREE, bits, cycles + tree_fixup_cycles(&t->work, schedule, bits));
}

static void try_trees(const Trial *t, const Schedule *schedule, double cycles) {
  for (int levels = 2; levels <= MOST_TREE_LEVELS; levels++)
    try_tree(t, schedule, tree_bits_for(schedule, levels), cycles);
}

static void try_fixups(const Trial *t, const Schedule *schedule, double cycles) {
  const Search *search = t->search;
  skgemm_fixup forced = search->options->fixup;
  if (!forced || forced == SKGEMM_FIXUP_LINEAR)
    offer(t, schedule, SKGEMM_FIXUP_LINEAR, LINEAR_TREE_BITS,
          cycles + tree_fixup_cycles(&t->work, schedule, LINEAR_TREE_BITS));
  if (forced ? forced == SKGEMM_FIXUP_TREE : most_contributors(schedule) >= TREE_CONTRIBUTORS)
    try_trees(t, schedule, cycles);
  // A reducer's workgroups would spread over the CUs outside a budget.
  if (forced ? forced == SKGEMM_FIXUP_PARALLEL : !search->budgeted)
    offer(t, schedule, SKGEMM_FIXUP_PARALLEL, LINEAR_TREE_BITS,
          cycles + search->toll_cycles + parallel_fixup_cycles(&t->work, schedule));
  if (forced == SKGEMM_FIXUP_ATOMIC)
    offer(t, schedule, forced, LINEAR_TREE_BITS, cycles + atomic_fixup_cycles(&t->work, schedule));
}

// False if the kernel alone is too slow.
static bool try_schedule(const Trial *t, Schedule schedule) {
  double cycles = kernel_cycles(&t->work, &schedule);
  if (schedule.dynamic)
    cycles += lateness_weight * lateness_cycles(&t->work, &schedule);
  if (cycles >= t->best->cycles)
    return false;
  if (!schedule.shares)
    offer(t, &schedule, SKGEMM_FIXUP_NONE, LINEAR_TREE_BITS, cycles);
  else if (cycles + t->least_fixup_cycles < t->best->cycles)
    try_fixups(t, &schedule, cycles);
  return true;
}

// Each workgroup gets one segment, and each segment a slot.
static void try_even_splits(const Trial *t, int64_t least_factor) {
  int64_t parts = min64(min64(t->grid, t->slots), MAX_SHARES);
  int64_t factor = max64(min64(parts / t->cut.tiles, t->cut.iters_per_tile), least_factor);
  // Fewer parts make the kernel slower, unless a forced grid overfills the chip.
  for (; factor >= 2; factor /= 2)
    if (!try_schedule(t, deal_split_k(&t->cut, t->grid, t->slots, factor)) &&
        !t->search->options->grid)
      break;
}

static void try_data_parallel(const Trial *t) {
  try_schedule(t, deal_whole_tiles(&t->cut, MAX_GRID));
}

static void try_persistent(const Trial *t) {
  try_schedule(t, deal_whole_tiles(&t->cut, t->grid));
}

// A few tiles that are left after the whole rounds are cut up by themselves, into even parts.
static void try_last_round(const Trial *t) {
  int64_t tiles = t->cut.tiles > t->grid ? t->cut.tiles % t->grid : 0;
  for (int64_t parts = tiles ? min64(t->grid / tiles, t->cut.iters_per_tile) : 0; parts >= 2;
       parts /= 2)
    if (!try_schedule(t, deal_shares(&t->cut, t->grid, t->slots, tiles, tiles * parts)))
      break;
}

static void try_stream_k(const Trial *t) {
  try_schedule(t, deal_stream_k(&t->cut, t->grid, t->slots));
  try_last_round(t);
  if (!t->search->options->grid)
    try_even_splits(t, 0);
}

static void try_split_k(const Trial *t) {
  int64_t factor = t->search->options->split;
  if (factor)
    try_schedule(t, deal_split_k(&t->cut, t->grid, t->slots, factor));
  else
    try_even_splits(t, 2);
}

static void try_as_dynamic(const Trial *t, Schedule schedule) {
  schedule.dynamic = true;
  try_schedule(t, schedule);
}

// The last round, or the last two, in a few pieces for each workgroup.
static void try_dynamic(const Trial *t) {
  const Cut *cut = &t->cut;
  int64_t last_round = (cut->tiles - 1) % t->grid + 1;
  int64_t most_tiles = min64(last_round + t->grid, cut->tiles);
  bool split = false;
  for (int64_t tiles = last_round; tiles <= most_tiles; tiles += t->grid) {
    for (int64_t pieces = 1; pieces <= MOST_PIECES; pieces *= 2) {
      Schedule schedule = deal_shares(cut, t->grid, t->slots, tiles, pieces * t->grid);
      if (schedule.shares)
        try_as_dynamic(t, schedule);
      split |= schedule.shares > 0;
    }
  }
  // A forced fix-up asks for split tiles.
  if (!split || !t->search->options->fixup)
    try_as_dynamic(t, deal_whole_tiles(cut, t->grid));
}

static void try_static_schedules(const Trial *t) {
  try_persistent(t);
  if (t->slots && least_cycles(&t->work) + t->least_fixup_cycles < t->best->cycles)
    try_stream_k(t);
}

static int64_t slots_for(const Options *options, const Solution *solution, const Route *route) {
  if (options->invariant || options->fixup == SKGEMM_FIXUP_NONE)
    return 0;
  if (options->fixup == SKGEMM_FIXUP_ATOMIC)
    return INT32_MAX;
  int64_t bytes = min64(options->workspace_bytes - route->packed_bytes, MAX_PARTIAL_BYTES);
  return bytes / partial_bytes(solution);
}

// Completes a trial that has its search, solution and cycles to beat. False if it cannot.
static bool begin_trial(const View *view, const Traffic *traffic, Trial *t) {
  const Search *search = t->search;
  const Options *options = search->options;
  const Solution *s = &search->device.target->solutions[t->solution];
  Cut cut = cut_into_tiles(&view->problem, s);
  if (!measure_work(&view->problem, &search->device, s, traffic, &cut, t->best->cycles, &t->work))
    return false;
  t->cut = cut;
  // The hardware fills idle CUs before it puts a second workgroup on one.
  int64_t resident = search->budgeted ? 1 : s->resident;
  t->grid = options->grid ? min64(options->grid, MAX_GRID) : t->work.units * resident;
  t->slots = slots_for(options, s, &view->route);
  t->least_fixup_cycles = least_fixup_cycles(&search->device, s, search->toll_cycles);
  return true;
}

static Passage passage_of(const Search *search, const View *view) {
  return (Passage){view->route, packing_cycles(search->problem, &search->device, &view->route),
                   measure_traffic(&view->problem, &search->device, view->route.math)};
}

void search_solution(Search *search, int solution, const View *view) {
  static void (*const strategies[])(const Trial *) = {
      [SKGEMM_SCHEDULE_AUTO] = try_static_schedules,
      [SKGEMM_SCHEDULE_DATA_PARALLEL] = try_data_parallel,
      [SKGEMM_SCHEDULE_PERSISTENT] = try_persistent,
      [SKGEMM_SCHEDULE_STREAM_K] = try_stream_k,
      [SKGEMM_SCHEDULE_SPLIT_K] = try_split_k,
      [SKGEMM_SCHEDULE_DYNAMIC] = try_dynamic,
  };
  if (!same_route(&search->last.route, &view->route))
    search->last = passage_of(search, view);
  double panels = (double)view->route.panels;
  double packing = search->last.packing_cycles;
  double beat = cycles_to_beat(search, solution) / panels - packing;
  // Most trials end at once, so the rest of these is not worth zeroing.
  Offer best;
  best.cycles = beat;
  Trial trial;
  trial.search = search;
  trial.best = &best;
  trial.solution = solution;
  if (problem_is_empty(search->problem))
    offer(&trial, &(Schedule){0}, SKGEMM_FIXUP_NONE, LINEAR_TREE_BITS, 0);
  else if (begin_trial(view, &search->last.traffic, &trial))
    strategies[search->options->schedule](&trial);
  if (best.cycles < beat) {
    search->best = best;
    search->passage = search->last;
    search->cycles = panels * (packing + best.cycles);
  }
}

// The best static offer, or the same solution's best dynamic one if that costs next to nothing.
static Offer prefer_dynamic(const Search *search, const View *view) {
  double allowance = dynamic_allowance * search->best.cycles;
  if (search->options->schedule || search->options->grid ||
      allowance < search->device.target->costs.ticket)
    return search->best;
  Offer dynamic = {.cycles = DBL_MAX};
  Trial trial = {search, &dynamic, .solution = search->best.solution};
  if (!begin_trial(view, &search->passage.traffic, &trial))
    return search->best;
  try_dynamic(&trial);
  const Schedule *schedule = &dynamic.schedule;
  double alone = dynamic.cycles - lateness_weight * lateness_cycles(&trial.work, schedule);
  bool adapts = schedule_items(schedule) > schedule->grid;
  return adapts && alone <= search->best.cycles + allowance ? dynamic : search->best;
}

static skgemm_schedule kind_of(const Schedule *s, skgemm_schedule forced) {
  if (s->dynamic)
    return SKGEMM_SCHEDULE_DYNAMIC;
  if (s->shares && forced)
    return forced;
  if (s->shares)
    return shares_lie_within_tiles(s) && s->streamed_tiles == s->tiles ? SKGEMM_SCHEDULE_SPLIT_K
                                                                       : SKGEMM_SCHEDULE_STREAM_K;
  bool plain = s->grid == s->tiles && forced != SKGEMM_SCHEDULE_PERSISTENT;
  return plain ? SKGEMM_SCHEDULE_DATA_PARALLEL : SKGEMM_SCHEDULE_PERSISTENT;
}

// The atomic fix-up's only applies beta, so it has no use for slices.
static int reducer_for(const Target *target, Elem sums, const Offer *offer) {
  bool gathers = offer->fixup == SKGEMM_FIXUP_PARALLEL;
  int64_t slices = gathers ? most_contributors(&offer->schedule) / SLICE_CONTRIBUTORS : 0;
  int reducer = 0;
  for (int i = 0; i < target->reducer_count; i++)
    if (target->reducers[i].sums == sums && target->reducers[i].slices <= max64(slices, 1))
      reducer = i;
  return reducer;
}

bool search_end(const Search *search, Choice *choice) {
  if (search->cycles == DBL_MAX)
    return false;
  const Target *target = search->device.target;
  View view = view_of(search->problem, &search->passage.route);
  Offer best = prefer_dynamic(search, &view);
  *choice = (Choice){.solution = best.solution,
                     .kind = kind_of(&best.schedule, search->options->schedule),
                     .route = search->passage.route,
                     .schedule = best.schedule,
                     .fixup = best.fixup,
                     .tree_bits = best.tree_bits,
                     .reducer = reducer_for(target, sums_of(search->problem), &best),
                     .workspace_bytes = search->passage.route.packed_bytes,
                     .invariant = search->options->invariant,
                     .predicted_us = search->cycles / search->device.card.clock_mhz};
  choose_locality(&view.problem, &search->device, search->options, choice);
  if (best.fixup != SKGEMM_FIXUP_ATOMIC)
    choice->workspace_bytes += partial_slots(&best.schedule, best.tree_bits) *
                               partial_bytes(&target->solutions[best.solution]);
  return true;
}

Choice plan_view(const Problem *problem, const Device *device, const Options *options, int solution,
                 const View *view) {
  if (has_groups(problem))
    return plan_groups(problem, device, options, solution, view);
  Search search = search_begin(problem, device, options);
  search_solution(&search, solution, view);
  Choice choice = {0};
  search_end(&search, &choice);
  return choice;
}
