#include "benchmarks/fit/loss.h"

#include "library/select/cost.h"
#include "library/select/search.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double near = 1.15;
static const double outlier = 0.03; // Larger errors count in proportion, not squared.
// Of an error that a contest's entries have in common, which changes no choice. Most is the power
// limiter's.
static const double forgiven = 0.8;
// Choices are taken as uncertain by this share of the time, which makes their loss smooth.
static const double doubt = 0.01;
// Of the share of time that a choice loses, and of its square. With larger weights, the fit makes
// winning kernels seem faster than they are.
static const double regret_weight = 0.3;
static const double large_regret_weight = 5;

bool loss_open(Loss *loss, const Target *target, const Samples *samples) {
  *loss = (Loss){target, samples, .graph_start_us = 3,
                 .entries = calloc((size_t)samples->count, sizeof(Entry)),
                 .contests = calloc((size_t)samples->count, sizeof(Contest))};
  return loss->entries && loss->contests && target->solution_count <= MAX_SOLUTIONS;
}

void loss_close(Loss *loss) {
  free(loss->entries);
  free(loss->contests);
}

static double predicted_us(const Loss *loss, const Sample *s) {
  return sample_predicted_us(s, loss->target) + loss->graph_start_us / s->calls;
}

// What the search compares. Unasked, it tries only static schedules that fit on the chip at once.
static double bid_us(const Loss *loss, const Sample *s, double us) {
  const Solution *solution = &loss->target->solutions[s->solution];
  int resident = units_of(&s->card, solution) * solution->resident;
  if (s->schedule.dynamic || s->schedule.grid > resident)
    return INFINITY;
  return us + (s->fixup == SKGEMM_FIXUP_PARALLEL ? SECOND_LAUNCH_US : 0);
}

static const Sample *chosen_among(const Loss *loss, const Sample *first, const Sample *end) {
  const Sample *chosen = first;
  double least = INFINITY;
  for (const Sample *s = first; s < end; s++) {
    double bid = bid_us(loss, s, predicted_us(loss, s));
    chosen = bid < least ? s : chosen;
    least = fmin(bid, least);
  }
  return chosen;
}

static void add_entry(Loss *loss, const Sample *s, double nearness) {
  double lost = log(s->measured_us / s->best_us);
  loss->entries[loss->entry_count] =
      (Entry){s, loss->contest_count, loss->first_entry[s->solution], pow(nearness, 6),
              .regret = regret_weight * lost + large_regret_weight * lost * lost};
  loss->first_entry[s->solution] = loss->entry_count++;
}

static void add_contest(Loss *loss, const Sample *first, const Sample *end) {
  Contest contest = {.first = loss->entry_count};
  double chosen_us = predicted_us(loss, chosen_among(loss, first, end));
  for (const Sample *s = first; s < end; s++) {
    double times = fmin(s->measured_us / s->best_us, predicted_us(loss, s) / chosen_us);
    if (times < near)
      add_entry(loss, s, 1 / fmax(times, 1));
  }
  contest.end = loss->entry_count;
  double weights = 0;
  for (int i = contest.first; i < contest.end; i++)
    weights += loss->entries[i].weight;
  for (int i = contest.first; i < contest.end; i++)
    loss->entries[i].weight /= weights;
  loss->contests[loss->contest_count++] = contest;
}

void loss_pick_entries(Loss *loss) {
  const Samples *samples = loss->samples;
  loss->entry_count = loss->contest_count = 0;
  memset(loss->first_entry, -1, sizeof loss->first_entry);
  for (int first = 0, end = 0; first < samples->count; first = end) {
    end = samples_run_end(samples, first);
    add_contest(loss, samples->items + first, samples->items + end);
  }
  loss_update(loss, ALL_SOLUTIONS);
}

static void predict(const Loss *loss, Entry *entry) {
  const Sample *s = entry->sample;
  double us = predicted_us(loss, s);
  entry->error = log(us / s->measured_us);
  entry->odds = pow(s->best_us / bid_us(loss, s, us), 1 / doubt);
}

// The entries' errors, and the regret to expect of the choice.
static double contest_loss(const Loss *loss, int index) {
  const Entry *first = loss->entries + loss->contests[index].first;
  const Entry *end = loss->entries + loss->contests[index].end;
  double common = 0;
  double odds = 0;
  double regret = 0;
  for (const Entry *e = first; e < end; e++) {
    common += e->weight * e->error;
    odds += e->odds;
    regret += e->odds * e->regret;
  }
  double sum = odds > 0 ? regret / odds : 0;
  for (const Entry *e = first; e < end; e++) {
    double error = e->error - forgiven * common;
    sum += e->weight * (sqrt(error * error + outlier * outlier) - outlier);
  }
  return sum;
}

static double update_all(Loss *loss) {
  double sum = 0;
  for (int i = 0; i < loss->entry_count; i++)
    predict(loss, &loss->entries[i]);
  for (int i = 0; i < loss->contest_count; i++)
    sum += contest_loss(loss, i);
  return sum;
}

double loss_update(Loss *loss, int solution) {
  if (solution == ALL_SOLUTIONS)
    return update_all(loss);
  double sum = 0;
  for (int i = loss->first_entry[solution]; i >= 0; i = loss->entries[i].next) {
    Entry *entry = &loss->entries[i];
    predict(loss, entry);
    if (entry->next < 0 || loss->entries[entry->next].contest != entry->contest)
      sum += contest_loss(loss, entry->contest);
  }
  return sum;
}

void loss_print_choices(const Loss *loss) {
  const Samples *samples = loss->samples;
  double log_sum = 0;
  int problems = 0;
  for (int first = 0, end = 0; first < samples->count; first = end, problems++) {
    end = samples_run_end(samples, first);
    const Sample *chosen = chosen_among(loss, samples->items + first, samples->items + end);
    double share = chosen->best_us / chosen->measured_us;
    log_sum += log(share);
    if (share < 0.9)
      printf("%.3f of the best at %lldx%lldx%lld, with %s\n", share, (long long)chosen->problem.m,
             (long long)chosen->problem.n, (long long)chosen->problem.k,
             solution_name(&loss->target->solutions[chosen->solution]).text);
  }
  printf("%.3f of the best over %d problems\n", exp(log_sum / problems), problems);
}
