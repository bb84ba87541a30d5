// How badly a target's figures account for a sweep's timings.
#ifndef SKGEMM_BENCHMARKS_FIT_LOSS_H
#define SKGEMM_BENCHMARKS_FIT_LOSS_H

#include "benchmarks/fit/samples.h"

enum { MAX_SOLUTIONS = 1024, ALL_SOLUTIONS = -1 };

// A sample that bears on the loss.
typedef struct {
  const Sample *sample;
  int contest;
  int next;      // Of the same solution, or -1.
  double weight; // Those of a contest sum to 1.
  double regret; // What it loses if it is chosen.
  double error;  // As last predicted: the logarithm of the prediction over the time,
  double odds;   // and how likely it is to be chosen, but for a factor.
} Entry;

// The entries of one problem on one card.
typedef struct {
  int first, end;
} Contest;

typedef struct {
  const Target *target;
  const Samples *samples;
  float graph_start_us; // Fitted like the target's figures.
  Entry *entries;
  Contest *contests;
  int entry_count, contest_count;
  int first_entry[MAX_SOLUTIONS]; // Of each solution, or -1.
} Loss;

// False for lack of memory, or with too many solutions. loss_close() is due either way.
bool loss_open(Loss *loss, const Target *target, const Samples *samples);
void loss_close(Loss *loss);

// Takes as entries the samples that are near the best, or that the figures now say are.
void loss_pick_entries(Loss *loss);

// Predicts one solution's entries anew, or all, and returns the loss of the contests that have any.
double loss_update(Loss *loss, int solution);

// How near the best the model gets, where it chooses among the samples.
void loss_print_choices(const Loss *loss);

#endif
