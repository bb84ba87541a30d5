// Every solution of the device is exact under every schedule and fix-up, whether or not the cost
// model would ever pick it.
#include "tests/gemm/reference.h"
#include "tests/gemm/solutions.h"

enum { NARROW_TILE = 32, MANY_CONTRIBUTORS = 18 };
enum { MAX_OFFERS = 200, MAX_PACKED_RUNS = 2, MAX_SOILED_BYTES = 1 << 21 };

// Turns a random case into one that takes a certain path through the kernel.
typedef void Steer(Case *call, const skgemm_solution_info *solution, Random *random);

typedef struct {
  skgemm_solution_info solution;
  const skgemm_options *way;
  Steer *steer;
  Runner *run;
  int64_t max_runs; // 0: no limit.
} Subject;

// A reference that takes m n k steps gets a short k. Whole iterations go, so that alignment stays.
static void shorten(Case *call, const skgemm_solution_info *solution) {
  while (call->k > 3 * solution->tile_k)
    call->k -= solution->tile_k;
}

static void vary_all_else(Case *call, const skgemm_solution_info *solution, Random *random) {
  if (random_one_in(random, 2))
    case_vary_output(call, random);
  if (!is_quick_to_check(call))
    shorten(call, solution);
  if ((call->m <= solution->tile_m || call->n <= solution->tile_n) && random_one_in(random, 2))
    case_set_random_batch(call, random_between(random, 1, 3), random);
}

// An m that is a multiple of 8 stays one, as turned kernels need.
static void keep_small(Case *call, const skgemm_solution_info *solution, Random *random) {
  (void)random;
  shorten(call, solution);
  call->m = (call->m - 1) % solution->tile_m + 1;
  call->n = call->n % solution->tile_n + 1;
}

// Such an output may have an epilogue of its own, for whole runs of 16 bytes.
static void store_16_bits(Case *call, const skgemm_solution_info *solution, Random *random) {
  shorten(call, solution);
  call->beta = 0;
  call->scalars_on_device = false;
  if (sums_type(call->inputs.a) == SKGEMM_F32)
    case_set_c(call, random_one_in(random, 2) ? SKGEMM_F16 : SKGEMM_BF16, true, random);
}

// That epilogue also adds C, where it is D, and a bias.
static void add_to_16_bits(Case *call, const skgemm_solution_info *solution, Random *random) {
  Number beta = call->beta;
  store_16_bits(call, solution, random);
  call->beta = beta;
  case_separate_output(call, random);
  call->has_d = false;
  call->has_bias = true;
}

// Keeps the leading dimension's alignment.
static void spread_columns(Placement *placement, skgemm_type type, int64_t cols) {
  if (cols > 1)
    placement->pad += ((INT64_C(1) << 32) / (cols - 1) / 16 + 1) * 16 / type_bytes(type);
}

// Each operand spans more than 2^32 bytes. Its columns are copied one by one, so there are few.
static void spread_operands(Case *call, const skgemm_solution_info *solution, Random *random) {
  call->m = solution->tile_m + call->m % 8;
  call->n = solution->tile_n + call->n % 8;
  call->k = 2 * solution->tile_k + random_between(random, 0, 8);
  spread_columns(&call->a, call->inputs.a, case_a_shape(call).cols);
  spread_columns(&call->b, call->inputs.b, case_b_shape(call).cols);
  spread_columns(&call->c, call->c_type, call->n);
}

// A workgroup's tiles each pass the ragged end of k at another point of their loop.
static void stagger_tiles(Case *call, const skgemm_solution_info *solution, Random *random) {
  call->m = 2 * solution->tile_m - random_between(random, 0, solution->tile_m - 1);
  call->n = 2 * solution->tile_n;
  call->k = random_between(random, 4 * solution->tile_k + 1, 5 * solution->tile_k - 1);
  call->options.stagger = SKGEMM_ON;
  call->options.grid = random_between(random, 1, 3);
  if (is_taken(call))
    CHECK_EQ(case_choice(call).stagger, SKGEMM_ON);
}

// A fix-up reads several partials at a time, and this many fill its widest step.
static void share_one_tile(Case *call, const skgemm_solution_info *solution, Random *random) {
  keep_small(call, solution, random);
  call->options.grid = MANY_CONTRIBUTORS;
  call->k += MANY_CONTRIBUTORS * solution->tile_k;
}

static Placement on_whole_lines(skgemm_type type, int64_t rows) {
  int64_t line = 128 / type_bytes(type);
  return (Placement){.pad = (line - rows % line) % line, .before = line, .after = line};
}

// A long operand in whole cache lines that is read only once may be loaded past the caches.
static void read_once(Case *call, const skgemm_solution_info *solution, bool is_tall,
                      Random *random) {
  int64_t narrow = is_tall ? solution->tile_n : solution->tile_m;
  *(is_tall ? &call->n : &call->m) = random_between(random, 1, narrow);
  *(is_tall ? &call->m : &call->n) = 8 * narrow + random_between(random, 0, 9);
  // Past a whole pass of the most unrolled loop.
  call->k = random_between(random, 6 * solution->tile_k + 1, 7 * solution->tile_k);
  call->a = on_whole_lines(call->inputs.a, case_a_shape(call).rows);
  call->b = on_whole_lines(call->inputs.b, case_b_shape(call).rows);
}

static void read_a_once(Case *call, const skgemm_solution_info *solution, Random *random) {
  read_once(call, solution, true, random);
}

static void read_b_once(Case *call, const skgemm_solution_info *solution, Random *random) {
  read_once(call, solution, false, random);
}

// Each pair of transposes aligned and odd, and then any inputs of the math.
enum { PLAIN_SLOTS = 2 * TRANSPOSE_PAIRS, SLOTS = PLAIN_SLOTS + 1 };

// Steering may change the sizes, so a placement that must be aligned is fitted afterwards.
static void align(Placement *placement, skgemm_type type, int64_t rows) {
  int64_t wide = 16 / type_bytes(type);
  placement->pad += (wide - leading_dimension(rows, *placement) % wide) % wide;
}

static Case offer(const Subject *subject, int slot, Random *random) {
  const skgemm_solution_info *solution = &subject->solution;
  bool is_plain = slot < PLAIN_SLOTS, is_aligned = slot < TRANSPOSE_PAIRS;
  Inputs inputs = (is_plain ? random_plain_inputs : random_inputs)(solution->name, random);
  Room room = {sim_or_gpu(2, 3), sim_or_gpu(7, 20)};
  Case call = offer_case(solution, inputs, *subject->way, room, random);
  call.scalars_on_device = random_one_in(random, 4);
  if (random_one_in(random, 2))
    call.m = (call.m + 7) / 8 * 8;
  if (is_plain) {
    case_set_transposes(&call, slot);
    case_place_inputs(&call, is_aligned, random);
  }
  subject->steer(&call, solution, random);
  if (is_aligned) {
    align(&call.a, inputs.a, case_a_shape(&call).rows);
    align(&call.b, inputs.b, case_b_shape(&call).rows);
    call.a.gap = 16 * call.a.gap;
    call.b.gap = 16 * call.b.gap;
  }
  return call;
}

static bool find_case(const Subject *subject, int slot, Case *call, Random *random) {
  for (int i = 0; i < MAX_OFFERS; i++) {
    *call = offer(subject, slot, random);
    if (is_taken(call))
      return true;
  }
  return false;
}

// Packed operands all look alike to the solution, so a few such cases do. Returns how many ran.
static int64_t run_solution(const Subject *subject, Random *random) {
  int64_t runs = 0, packed_runs = 0, first = random_between(random, 0, SLOTS - 1);
  for (int64_t i = 0; i < SLOTS * case_count(1, 1); i++) {
    int slot = (int)((first + i) % SLOTS);
    Case call;
    if (!find_case(subject, slot, &call, random))
      continue;
    skgemm_solution_info choice = case_choice(&call);
    if (slot < PLAIN_SLOTS && (choice.a_packed || choice.b_packed) &&
        packed_runs++ >= sim_or_gpu(1, MAX_PACKED_RUNS))
      continue;
    if (choice.workspace_bytes <= MAX_SOILED_BYTES && random_one_in(random, 2))
      call.workspace_bytes = choice.workspace_bytes;
    runs++;
    if (!try_case(subject->run, &call, random) || runs == subject->max_runs)
      break;
  }
  return runs;
}

static void run_every_solution(const char *math, Subject subject) {
  Random random = seeded_random();
  require_solutions(math);
  for (int64_t rank = 0; find_solution(math, rank, &subject.solution); rank++)
    // A solution may limit its offsets.
    CHECK_MSG(run_solution(&subject, &random) > 0 || subject.steer == spread_operands,
              "%s took no case", subject.solution.name);
}

// The simulator takes every slot only under the linear fix-up.
static void run_exactly(const char *math, const skgemm_options *way, Steer *steer) {
  int64_t max_runs = way == &linear_fixup ? 0 : case_count(2, 0);
  run_every_solution(math,
                     (Subject){.way = way, .steer = steer, .run = run_exact, .max_runs = max_runs});
}

TEST_EACH_MATH(solutions_with_whole_tiles) {
  run_exactly(math, &whole_tiles, vary_all_else);
}

TEST_EACH_MATH(solutions_with_linear_fixup) {
  run_exactly(math, &linear_fixup, vary_all_else);
}

TEST_EACH_MATH(solutions_with_parallel_fixup) {
  run_exactly(math, &parallel_fixup, vary_all_else);
}

TEST_EACH_MATH(solutions_with_tree_fixup) {
  run_exactly(math, &tree_fixup, vary_all_else);
}

TEST_EACH_MATH(solutions_with_atomic_fixup) {
  run_exactly(math, &atomic_fixup, vary_all_else);
}

TEST_EACH_MATH(solutions_with_dynamic_schedule) {
  run_exactly(math, &dynamic_schedule, vary_all_else);
}

TEST_EACH_MATH(solutions_with_beta_0_and_aligned_output) {
  run_exactly(math, &dynamic_schedule, store_16_bits);
}

TEST_EACH_MATH(solutions_with_a_bias_and_aligned_output) {
  run_exactly(math, &linear_fixup, add_to_16_bits);
}

TEST_EACH_MATH(solutions_with_an_operand_that_is_read_once) {
  Random random = seeded_random();
  Subject subject = {.way = &whole_tiles, .run = run_exact};
  int64_t runs = 0;
  for (int64_t rank = 0; find_solution(math, rank, &subject.solution); rank++) {
    subject.steer = read_a_once;
    runs += subject.solution.tile_n <= NARROW_TILE ? run_solution(&subject, &random) : 0;
    subject.steer = read_b_once;
    runs += subject.solution.tile_m <= NARROW_TILE ? run_solution(&subject, &random) : 0;
  }
  if (!runs)
    SKIP("the device has no narrow solution of this math");
}

TEST_EACH_MATH(solutions_with_many_contributors) {
  run_every_solution(
      math,
      (Subject){.way = &linear_fixup, .steer = share_one_tile, .run = run_exact, .max_runs = 1});
}

TEST_EACH_MATH(solutions_with_a_staggered_start) {
  skgemm_options way = {.size = sizeof way, .schedule = SKGEMM_SCHEDULE_PERSISTENT};
  run_exactly(math, &way, stagger_tiles);
}

TEST_EACH_MATH(solutions_with_operands_past_4_gib) {
  run_every_solution(
      math,
      (Subject){.way = &linear_fixup, .steer = spread_operands, .run = run_exact, .max_runs = 2});
}

TEST_EACH_MATH(solutions_are_within_their_bound) {
  run_every_solution(math,
                     (Subject){.way = &dynamic_schedule, .steer = keep_small, .run = run_bounded});
}

// Runs one tile and one iteration, if the solution takes them, with 4 GiB for each operand.
static bool run_widest_panels(const skgemm_solution_info *solution, int pair, Random *random) {
  Case call = plain_case_of(random_plain_inputs(solution->name, random), solution->tile_m,
                            solution->tile_n, solution->tile_k);
  case_set_transposes(&call, pair);
  Shape a = case_a_shape(&call), b = case_b_shape(&call);
  call.a.pad = (INT64_C(1) << 32) / type_bytes(call.inputs.a) / a.cols - a.rows;
  call.b.pad = (INT64_C(1) << 32) / type_bytes(call.inputs.b) / b.cols - b.rows;
  call.options = whole_tiles;
  call.options.solution = solution->name;
  if (!is_taken(&call) || case_packs(&call))
    return false;
  try_case(run_exact, &call, random);
  return true;
}

TEST(offsets, one_tile_uses_all_32_offset_bits) {
  Random random = seeded_random();
  skgemm_solution_info solution;
  int64_t runs = 0;
  for (int64_t rank = 0; find_solution(NULL, rank, &solution); rank++)
    for (int pair = 0; pair < TRANSPOSE_PAIRS; pair++)
      runs += run_widest_panels(&solution, pair, &random);
  CHECK(runs > 0);
}

// With room for a part of its packed operands, or of one product's in a batch.
static bool run_in_panels(const skgemm_solution_info *solution, Random *random) {
  Inputs inputs = random_inputs(solution->name, random);
  bool is_tall = random_one_in(random, 2);
  int64_t longer = random_between(random, 2, 4) * 256 + random_between(random, 1, 64);
  int64_t shorter = random_between(random, 1, sim_or_gpu(16, 300));
  Case call = plain_case_of(inputs, is_tall ? longer : shorter, is_tall ? shorter : longer,
                            random_between(random, 1, solution->tile_k));
  case_vary(&call, random);
  call.options = (skgemm_options){.size = sizeof call.options, .solution = solution->name};
  case_vary_output(&call, random);
  if (random_one_in(random, 3))
    case_set_random_batch(&call, 2, random);
  if (!is_taken(&call))
    return false;
  call.options.workspace_limit =
      case_choice(&call).workspace_bytes * random_between(random, 3, 9) / 10;
  if (!is_taken(&call) || case_choice(&call).panels < 2)
    return false;
  if (random_one_in(random, 2))
    call.workspace_bytes = call.options.workspace_limit;
  try_case(run_exact, &call, random);
  return true;
}

TEST(packing, in_panels_for_every_solution) {
  Random random = seeded_random();
  skgemm_solution_info solution;
  int64_t runs = 0;
  for (int64_t rank = 0; find_solution(NULL, rank, &solution); rank++) {
    int offers = 0;
    while (offers < MAX_OFFERS && !run_in_panels(&solution, &random))
      offers++;
    runs += offers < MAX_OFFERS;
    CHECK_MSG(offers < MAX_OFFERS || !is_math(solution.name, "split"), "%s never ran in panels",
              solution.name);
  }
  CHECK(runs > 0);
}
