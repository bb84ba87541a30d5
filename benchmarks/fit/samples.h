// The timings that skgemm-sweep wrote, in the cost model's terms.
#ifndef SKGEMM_BENCHMARKS_FIT_SAMPLES_H
#define SKGEMM_BENCHMARKS_FIT_SAMPLES_H

#include "library/select/route.h"

typedef struct {
  Problem problem;
  Card card;
  int solution;
  View view; // How the operands reach it.
  Schedule schedule;
  skgemm_fixup fixup;
  double measured_us;
  double calls;   // In the timed graph, which share its start.
  double best_us; // Of the same problem on the same card.
} Sample;

typedef struct {
  Sample *items;
  int count;
} Samples;

// Appends the rows whose solution the target has. Says why and returns false on a bad file.
bool samples_read(Samples *samples, const Target *target, const char *path);

// What the cost model says of that very schedule, with the figures of `target`.
double sample_predicted_us(const Sample *sample, const Target *target);

// The end of the run of samples that have the problem and card of sample `first`.
int samples_run_end(const Samples *samples, int first);

#endif
