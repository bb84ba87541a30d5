#include "benchmarks/fit/samples.h"

#include "library/select/fixup_cost.h"
#include "library/select/predicates.h"
#include "library/validate/options.h"
#include "library/validate/problem.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_COLUMNS = 128, LINE_BYTES = 2048 };

typedef struct {
  char text[LINE_BYTES];
  char *cells[MAX_COLUMNS];
  int count;
} Line;

typedef struct {
  Line header, row;
  const char *missing; // A column that the file lacks.
} Reader;

static bool read_line(FILE *file, Line *line) {
  if (!fgets(line->text, sizeof line->text, file))
    return false;
  char *text = line->text;
  char *rest = strsep(&text, "\r\n");
  for (line->count = 0; rest && line->count < MAX_COLUMNS; line->count++)
    line->cells[line->count] = strsep(&rest, ",");
  return true;
}

static const char *cell(Reader *reader, const char *name) {
  for (int i = 0; i < reader->header.count && i < reader->row.count; i++)
    if (strcmp(reader->header.cells[i], name) == 0)
      return reader->row.cells[i];
  reader->missing = name;
  return "";
}

static bool cell_is(Reader *reader, const char *name, const char *text) {
  return strcmp(cell(reader, name), text) == 0;
}

static double real(Reader *reader, const char *name) {
  return strtod(cell(reader, name), NULL);
}

static int64_t whole(Reader *reader, const char *name) {
  return strtoll(cell(reader, name), NULL, 10);
}

// The cell's index among the names, or 0.
static int named(Reader *reader, const char *column, const char *const *names, int count) {
  for (int i = 1; i < count; i++)
    if (cell_is(reader, column, names[i]))
      return i;
  return 0;
}

static skgemm_type type_in(Reader *reader, const char *column) {
  Elem elem = ELEM_COUNT - 1;
  while (elem > 0 && !cell_is(reader, column, elem_info[elem].name))
    elem--;
  return elem_info[elem].type;
}

static skgemm_op op_in(Reader *reader, const char *column) {
  static const char *const names[] = {"N", "T", "C"};
  return SKGEMM_OP_N + named(reader, column, names, COUNT_OF(names));
}

// Only block scales bear on the choice of a kernel.
static skgemm_scales scales_in(Reader *r, const char *column) {
  if (cell_is(r, column, "1x128"))
    return (skgemm_scales){.kind = SKGEMM_SCALE_1X128};
  return (skgemm_scales){.kind = cell_is(r, column, "128x128") ? SKGEMM_SCALE_128X128
                                                               : SKGEMM_SCALE_NONE};
}

static skgemm_problem problem_in(Reader *r) {
  static const char *const computes[] = {"default", "tf32", "split", "fast-fp8"};
  return (skgemm_problem){sizeof(skgemm_problem),
                          op_in(r, "transa"),
                          op_in(r, "transb"),
                          whole(r, "m"),
                          whole(r, "n"),
                          whole(r, "k"),
                          whole(r, "lda"),
                          whole(r, "ldb"),
                          whole(r, "ldc"),
                          type_in(r, "a_type"),
                          type_in(r, "b_type"),
                          type_in(r, "c_type"),
                          named(r, "compute", computes, COUNT_OF(computes)),
                          .a_alignment = MAX_ALIGNMENT,
                          .b_alignment = MAX_ALIGNMENT,
                          .c_alignment = MAX_ALIGNMENT,
                          .batch_count = whole(r, "batch"),
                          whole(r, "stride_a"),
                          whole(r, "stride_b"),
                          whole(r, "stride_c"),
                          .scale_a = scales_in(r, "scale_a"),
                          .scale_b = scales_in(r, "scale_b"),
                          .a_format = cell_is(r, "a_format", "sparse") ? SKGEMM_FORMAT_SPARSE
                                                                       : SKGEMM_FORMAT_PLAIN};
}

// A sample that cannot be used has no time.
static Sample parse_sample(Reader *r, const Target *target) {
  Sample s = {0};
  skgemm_problem given = problem_in(r);
  if (validate_problem(&given, target, &s.problem) || cell_is(r, "correct", "0"))
    return s;
  s.card = (Card){.cus = (int)whole(r, "cus"),
                  .l2_bytes = whole(r, "l2_bytes"),
                  .clock_mhz = real(r, "clock_mhz"),
                  .memory_bytes_per_us = real(r, "memory_gb_per_s") * 1e3};
  s.schedule = (Schedule){.tiles = whole(r, "tiles"),
                          .grid = whole(r, "grid"),
                          .streamed_tiles = whole(r, "streamed_tiles"),
                          .shares = whole(r, "shares"),
                          .dynamic = cell_is(r, "schedule", "dynamic")};
  s.fixup = named(r, "fixup", fixup_names, COUNT_OF(fixup_names));
  s.measured_us = real(r, "levelled_us");
  s.calls = real(r, "calls");
  return s;
}

static int solution_index(const Target *target, const char *name) {
  for (int i = 0; i < target->solution_count; i++)
    if (strcmp(solution_name(&target->solutions[i]).text, name) == 0)
      return i;
  return -1;
}

static bool find_view(Sample *s, const Target *target) {
  Device device = {target, s->card};
  Facts facts;
  const Options options = DEFAULT_OPTIONS;
  const Solution *solution = &target->solutions[s->solution];
  gather_facts(&s->problem, &device, &options, &facts);
  if (!solution_admits(solution, &facts, NULL))
    return false;
  s->view = facts.view;
  Cut cut = cut_into_tiles(&s->view.problem, solution);
  s->schedule.iters_per_tile = cut.iters_per_tile;
  return cut.tiles == s->schedule.tiles;
}

static bool is_usable(const Sample *s) {
  return s->solution >= 0 && s->measured_us > 0 && s->calls > 0 && s->schedule.grid > 0 &&
         s->card.cus > 0 && s->problem.m > 0 && s->problem.n > 0 && s->problem.k > 0;
}

static bool append(Samples *samples, const Sample *sample) {
  enum { CHUNK = 4096 };
  if (samples->count % CHUNK == 0) {
    Sample *larger = realloc(samples->items, ((size_t)samples->count + CHUNK) * sizeof *larger);
    if (!larger)
      return false;
    samples->items = larger;
  }
  samples->items[samples->count++] = *sample;
  return true;
}

// A row does not say how deep its tree was, but the search takes the best.
static double fixup_cycles(const Sample *s, const Work *work) {
  if (s->fixup == SKGEMM_FIXUP_NONE)
    return 0;
  if (s->fixup == SKGEMM_FIXUP_PARALLEL)
    return parallel_fixup_cycles(work, &s->schedule);
  if (s->fixup == SKGEMM_FIXUP_LINEAR)
    return tree_fixup_cycles(work, &s->schedule, LINEAR_TREE_BITS);
  double cycles = INFINITY;
  for (int levels = 2; levels <= MOST_TREE_LEVELS; levels++)
    cycles =
        fmin(cycles, tree_fixup_cycles(work, &s->schedule, tree_bits_for(&s->schedule, levels)));
  return cycles;
}

double sample_predicted_us(const Sample *sample, const Target *target) {
  const Device device = {target, sample->card};
  const Solution *solution = &target->solutions[sample->solution];
  const View *view = &sample->view;
  Traffic traffic = measure_traffic(&view->problem, &device, solution->math);
  Cut cut = cut_into_tiles(&view->problem, solution);
  Work work;
  measure_work(&view->problem, &device, solution, &traffic, &cut, INFINITY, &work);
  double cycles = packing_cycles(&sample->problem, &device, &view->route) +
                  kernel_cycles(&work, &sample->schedule) + fixup_cycles(sample, &work);
  return (double)view->route.panels * cycles / device.card.clock_mhz;
}

static bool same_matrix(const Matrix *a, const Matrix *b) {
  return memcmp(a, b, sizeof *a) == 0;
}

// In all that a sample's row says.
static bool same_problem(const Problem *a, const Problem *b) {
  return a->m == b->m && a->n == b->n && a->k == b->k && a->batch == b->batch &&
         a->compute == b->compute && same_matrix(&a->a, &b->a) && same_matrix(&a->b, &b->b) &&
         same_matrix(&a->c, &b->c);
}

int samples_run_end(const Samples *samples, int first) {
  const Sample *a = &samples->items[first];
  const Sample *b = a + 1;
  while (b < samples->items + samples->count && same_problem(&a->problem, &b->problem) &&
         a->card.memory_bytes_per_us == b->card.memory_bytes_per_us)
    b++;
  return (int)(b - samples->items);
}

static void mark_best(Samples *samples) {
  for (int first = 0, end = 0; first < samples->count; first = end) {
    end = samples_run_end(samples, first);
    double best_us = samples->items[first].measured_us;
    for (int i = first; i < end; i++)
      if (samples->items[i].measured_us < best_us)
        best_us = samples->items[i].measured_us;
    for (int i = first; i < end; i++)
      samples->items[i].best_us = best_us;
  }
}

bool samples_read(Samples *samples, const Target *target, const char *path) {
  FILE *file = fopen(path, "r");
  if (!file) {
    perror(path);
    return false;
  }
  Reader reader = {0};
  bool ok = read_line(file, &reader.header);
  while (ok && read_line(file, &reader.row)) {
    Sample sample = parse_sample(&reader, target);
    sample.solution = solution_index(target, cell(&reader, "solution"));
    ok = !reader.missing &&
         (!is_usable(&sample) || !find_view(&sample, target) || append(samples, &sample));
  }
  (void)fclose(file);
  if (!ok)
    (void)fprintf(stderr, "%s: cannot read %s\n", path, reader.missing ? reader.missing : "it");
  mark_best(samples);
  return ok;
}
