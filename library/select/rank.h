// Selection: predicates filter a target's catalogue, and the cost model orders what is left.
#ifndef SKGEMM_LIBRARY_SELECT_RANK_H
#define SKGEMM_LIBRARY_SELECT_RANK_H

#include "library/select/predicates.h"

// What a floor must promise for its solution to be tried. A trial costs the host time, though only
// once for each shape.
#define TRIAL_US 0.1

typedef struct {
  Choice choice; // Only `solution` is set if it is not admitted, or the problem is empty.
  bool admitted;
  Refusal refusal;
} Candidate;

// A grouped problem is ranked among the grouped solutions, and any other among the rest.
int ranked_count(const Problem *problem, const Target *target);

// Fills one candidate for each of those: the chosen or forced one, then the
// admitted ones from fastest to slowest, then the rest.
void rank_solutions(const Problem *problem, const Device *device, const Options *options,
                    Candidate *ranking);

// The forced solution, or else the fastest. If there is none that is admitted, says why.
bool choose_solution(const Problem *problem, const Device *device, const Options *options,
                     Choice *choice, Refusal *refusal);

#endif
