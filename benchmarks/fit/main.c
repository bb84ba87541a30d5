// skgemm-fit: fits a target's cycle counts to skgemm-sweep's timings, through the library's own
// cost model, and prints them for its catalogue.
#include "benchmarks/fit/loss.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 40 };

static const double drift_weight = 0.05;
static const double least_step = 0.002;

typedef struct {
  Target target;
  Solution *solutions;
  Samples samples;
  Loss loss;
  bool keeps_chip; // Its figures stay as they are, for a fit of only some kernels.
} Fit;

// A figure to fit, and the solution whose samples it affects.
typedef struct {
  float *value;
  int solution;
  double step; // Of its logarithm.
  double start, most;
} Knob;

#define CAPPED(field, most) {#field, offsetof(ChipCosts, field), most}
#define COST(field) CAPPED(field, INFINITY)

// Without its cap, the memory's share would make up for the terms that add to memory's time.
static const struct {
  const char *name;
  size_t offset;
  double most;
} chip_costs[] = {CAPPED(memory_share, 0.97),
                  COST(contention),
                  COST(reread),
                  COST(l2_share),
                  COST(stray_reread),
                  COST(split_once),
                  COST(short_ring),
                  COST(lopsided),
                  COST(ragged_store),
                  COST(l2_line),
                  COST(page_line),
                  COST(skew[0]),
                  COST(skew[1]),
                  COST(skew[2]),
                  COST(skewed_line),
                  COST(skewed_store),
                  COST(thread_line),
                  COST(least_segment),
                  COST(late_start),
                  COST(stray_once),
                  COST(lone_segment),
                  COST(arrive),
                  COST(arrive_byte),
                  COST(partial_byte),
                  COST(gather),
                  COST(gather_each),
                  COST(gather_byte),
                  COST(climb),
                  COST(climb_byte),
                  COST(ticket),
                  COST(reducer),
                  COST(reduce_byte),
                  COST(pack),
                  COST(pack_share),
                  COST(transpose_share),
                  COST(idle_fallback)};

static float *chip_cost(Fit *fit, int index) {
  return (float *)((char *)&fit->target.costs + chip_costs[index].offset);
}

// A figure that few samples bear on stays near the catalogue's.
static double knob_loss(Fit *fit, const Knob *knob) {
  double drift = log(*knob->value / knob->start);
  return loss_update(&fit->loss, knob->solution) + drift_weight * drift * drift;
}

// One step of a pattern search: the step grows when it helps, and turns and shrinks when not.
static void turn(Fit *fit, Knob *knob) {
  double before = knob_loss(fit, knob);
  float old = *knob->value;
  for (int attempt = 0; attempt < 2; attempt++) {
    *knob->value = (float)fmin(old * exp(knob->step), knob->most);
    if (knob_loss(fit, knob) < before) {
      knob->step = fmax(fmin(1.5 * knob->step, 0.3), -0.3);
      return;
    }
    knob->step = -knob->step;
  }
  *knob->value = old;
  loss_update(&fit->loss, knob->solution);
  knob->step = copysign(fmax(fabs(knob->step) / 2, least_step), knob->step);
}

static void add_knob(Knob *knobs, int *count, float *value, int solution, double step,
                     double most) {
  if (*value > 0)
    knobs[(*count)++] = (Knob){value, solution, step, *value, most};
}

// A figure of 0 is not in use. General kernels are modelled for all targets alike, and no
// sweep times grouped ones.
static int list_knobs(Fit *fit, Knob *knobs) {
  int count = 0;
  for (int s = 0; s < fit->target.solution_count; s++) {
    Cycles *cycles = &fit->solutions[s].cycles;
    if (fit->solutions[s].family == FAMILY_GENERAL || fit->solutions[s].grouped)
      continue;
    for (int i = 0; i < COUNT_OF(cycles->iter); i++)
      add_knob(knobs, &count, &cycles->iter[i], s, 0.02, INFINITY);
    add_knob(knobs, &count, &cycles->segment, s, 0.1, INFINITY);
    add_knob(knobs, &count, &cycles->launch, s, 0.1, INFINITY);
    add_knob(knobs, &count, &cycles->least_iter, s, 0.02, INFINITY);
    add_knob(knobs, &count, &cycles->relief, s, 0.1, MOST_RELIEF);
  }
  for (int i = 0; !fit->keeps_chip && i < COUNT_OF(chip_costs); i++)
    add_knob(knobs, &count, chip_cost(fit, i), ALL_SOLUTIONS, 0.05, chip_costs[i].most);
  add_knob(knobs, &count, &fit->loss.graph_start_us, ALL_SOLUTIONS, 0.1, INFINITY);
  return count;
}

static void print_figures(Fit *fit) {
  for (int s = 0; s < fit->target.solution_count; s++) {
    const Cycles *c = &fit->solutions[s].cycles;
    printf("%-36s", solution_name(&fit->solutions[s]).text);
    for (int i = 0; i < COUNT_OF(c->iter) && c->iter[i] > 0; i++)
      printf("%5.0f,", c->iter[i]);
    printf("%5.0f,%5.0f,%5.0f, %.2fF\n", c->segment, c->launch, c->least_iter, c->relief);
  }
  for (int i = 0; i < COUNT_OF(chip_costs); i++)
    printf(".%s = %#.3g\n", chip_costs[i].name, *chip_cost(fit, i));
}

static bool run_fit(Fit *fit) {
  int solutions = fit->target.solution_count;
  size_t most_knobs = (solutions * sizeof(Cycles) + sizeof(ChipCosts)) / sizeof(float) + 1;
  Knob *knobs = calloc(most_knobs, sizeof *knobs);
  fit->solutions = calloc((size_t)solutions, sizeof(Solution));
  bool ok = knobs && fit->solutions && loss_open(&fit->loss, &fit->target, &fit->samples);
  if (ok) {
    memcpy(fit->solutions, fit->target.solutions, (size_t)solutions * sizeof(Solution));
    fit->target.solutions = fit->solutions;
    int count = list_knobs(fit, knobs);
    for (int round = 0; round < ROUNDS; round++) {
      loss_pick_entries(&fit->loss);
      for (int i = 0; i < count; i++)
        turn(fit, &knobs[i]);
    }
    print_figures(fit);
    loss_print_choices(&fit->loss);
  }
  loss_close(&fit->loss);
  free(knobs);
  free(fit->solutions);
  return ok;
}

int main(int argc, char **argv) {
  bool keeps_chip = argc > 1 && strcmp(argv[1], "--kernels-only") == 0;
  argc -= keeps_chip;
  argv += keeps_chip;
  const Target *target = argc > 2 ? target_named(argv[1]) : NULL;
  if (!target) {
    (void)fputs("usage: skgemm-fit [--kernels-only] TARGET SWEEP.csv...\n", stderr);
    return 2;
  }
  Fit fit = {.target = *target, .keeps_chip = keeps_chip};
  bool ok = true;
  for (int i = 2; ok && i < argc; i++)
    ok = samples_read(&fit.samples, target, argv[i]);
  if (ok && fit.samples.count == 0)
    (void)fprintf(stderr, "no row names a solution of %s\n", target->name);
  ok = ok && fit.samples.count > 0 && run_fit(&fit);
  free(fit.samples.items);
  return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
