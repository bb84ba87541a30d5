#include "library/select/rank.h"

#include "library/select/floor.h"

static bool outranks(const Candidate *a, const Candidate *b, int first) {
  if (a->choice.solution == first || b->choice.solution == first)
    return a->choice.solution == first;
  if (a->admitted != b->admitted)
    return a->admitted;
  return a->choice.predicted_us < b->choice.predicted_us;
}

int ranked_count(const Problem *problem, const Target *target) {
  int count = 0;
  for (int i = 0; i < target->solution_count; i++)
    count += target->solutions[i].grouped == has_groups(problem);
  return count;
}

void rank_solutions(const Problem *problem, const Device *device, const Options *options,
                    Candidate *ranking) {
  const Target *target = device->target;
  Facts facts;
  gather_facts(problem, device, options, &facts);
  // A search of all solutions stops early where that of one does not, so the two can differ.
  Choice chosen = {.solution =
                       options->solution ? (int)(options->solution - target->solutions) : -1};
  choose_solution(problem, device, options, &chosen, &(Refusal){""});
  for (int i = 0, count = 0; i < target->solution_count; i++) {
    if (target->solutions[i].grouped != has_groups(problem))
      continue;
    Candidate candidate = {.choice.solution = i};
    candidate.admitted = solution_admits(&target->solutions[i], &facts, &candidate.refusal);
    if (candidate.admitted)
      candidate.choice =
          i == chosen.solution ? chosen : plan_view(problem, device, options, i, &facts.view);
    // An insertion sort keeps ties in the catalogue's order, as choose_solution() does.
    int rank = count++;
    for (; rank > 0 && outranks(&candidate, &ranking[rank - 1], chosen.solution); rank--)
      ranking[rank] = ranking[rank - 1];
    ranking[rank] = candidate;
  }
}

// Quotes the forced solution, or else the first that is most meant for such operands.
static void explain_failure(Facts *facts, Refusal *refusal) {
  const Problem *p = facts->problem;
  const Target *target = facts->device->target;
  const Solution *quoted = target->solutions;
  int most = 0;
  for (const Solution *s = quoted; s < target->solutions + target->solution_count; s++) {
    int fit = math_serves(s, facts) ? 1 + (s->a_order & p->a.order && s->b_order & p->b.order) : 0;
    // What refuses a general kernel is a limit of all kernels, unless it is batch-invariant mode.
    if (fit && s->family == FAMILY_GENERAL)
      fit = facts->options->invariant && p->k > 0 ? 1 : INT32_MAX;
    else if (fit)
      fit++;
    if (fit > most) {
      most = fit;
      quoted = s;
    }
  }
  solution_admits(facts->options->solution ? facts->options->solution : quoted, facts, refusal);
}

static void try_solution(Search *search, Facts *facts, const Solution *solution, double floor) {
  int index = (int)(solution - search->device.target->solutions);
  double toll = TRIAL_US * search->device.card.clock_mhz;
  if (floor + toll < cycles_to_beat(search, index) && solution_admits(solution, facts, NULL))
    search_solution(search, index, &facts->view);
}

// The lowest floor goes first: it is often the fastest, and few other floors lie under its time.
static void try_solutions(Search *search, Facts *facts) {
  const Solution *likely[search->device.target->solution_count];
  float floors[search->device.target->solution_count];
  int count = list_likely(facts, likely);
  int lowest = 0;
  find_floors(search, facts->packing, likely, count, floors);
  for (int i = 0; i < count; i++)
    lowest = floors[i] < floors[lowest] ? i : lowest;
  if (count > 0)
    try_solution(search, facts, likely[lowest], floors[lowest]);
  for (int i = 0; i < count; i++)
    if (i != lowest)
      try_solution(search, facts, likely[i], floors[i]);
}

// There are few grouped kernels, so all are tried. Larger tiles come first and win a near tie, as
// they forgive groups that are larger than is typical.
static bool choose_for_groups(Facts *facts, Choice *choice) {
  const double near_tie = 0.97;
  const Target *target = facts->device->target;
  const Solution *likely[target->solution_count];
  int count = list_likely(facts, likely);
  bool found = false;
  for (int i = 0; i < count; i++) {
    if (!solution_admits(likely[i], facts, NULL))
      continue;
    Choice trial = plan_view(facts->problem, facts->device, facts->options,
                             (int)(likely[i] - target->solutions), &facts->view);
    if (!found || trial.predicted_us < near_tie * choice->predicted_us)
      *choice = trial;
    found = true;
  }
  return found;
}

static bool choose_for_batch(Facts *facts, Choice *choice) {
  Search search = search_begin(facts->problem, facts->device, facts->options);
  try_solutions(&search, facts);
  return search_end(&search, choice);
}

bool choose_solution(const Problem *problem, const Device *device, const Options *options,
                     Choice *choice, Refusal *refusal) {
  Facts facts;
  gather_facts(problem, device, options, &facts);
  if (has_groups(problem) ? choose_for_groups(&facts, choice) : choose_for_batch(&facts, choice))
    return true;
  explain_failure(&facts, refusal);
  return false;
}
