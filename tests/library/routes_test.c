// What selection packs, and in what panels, on a made-up catalogue and on the real ones.
#include "kernels/tensor_maps.h"
#include "library/select/floor.h"
#include "library/select/rank.h"
#include "library/select/search.h"
#include "library/validate/problem.h"
#include "tests/check.h"
#include "tests/library/problems.h"
#include "tests/random.h"

#include <math.h>

enum { PLAIN, GENERAL, HALF, HALF_K, HALF_PAIRED, HALF_QUAD, TF32, SPLIT, I8_NEAR, SOLUTIONS };

static const Predicate near[] = {{FIELD_LDA, AT_MOST, 1 << 20, "offsets are short"}, {0}};

#define ROW(kind, maths, order, iter)                                                              \
  .family = (kind), .math = (maths), .tile = {128, 128, 32}, .waves = {4, 1, 1},                   \
  .lanes = {1, 1, 1}, .a_order = (order), .b_order = (order), .resident = 1,                       \
  .cycles = {{iter, iter, iter, iter}, .segment = 1000, .launch = 4000}
#define MAPPED(...) ROW(FAMILY_WGMMA, __VA_ARGS__), .stages = 4, .alignment = MAP_ALIGNMENT

static const Solution solutions[SOLUTIONS] = {
    [PLAIN] = {ROW(FAMILY_FMA, MATH_F32, ORDER_ANY, 5000)},
    [GENERAL] = {ROW(FAMILY_GENERAL, MATH_F32, ORDER_ANY, 9000)},
    [HALF] = {MAPPED(MATH_HALF, ORDER_ANY, 300)},
    [HALF_K] = {MAPPED(MATH_HALF, ORDER_K, 400)},
    [HALF_PAIRED] = {MAPPED(MATH_HALF, ORDER_ANY, 400), .cluster_bits = {1}},
    [HALF_QUAD] = {MAPPED(MATH_HALF, ORDER_ANY, 400), .cluster_bits = {1, 1}},
    [TF32] = {MAPPED(MATH_TF32, ORDER_K, 600)},
    [SPLIT] = {MAPPED(MATH_SPLIT, ORDER_K, 1800)},
    [I8_NEAR] = {ROW(FAMILY_MFMA, MATH_I8, ORDER_ANY, 300), .needs = near},
};

typedef struct {
  Choice choice;
  Refusal refusal; // No text if there is a choice.
} Outcome;

static Outcome outcome(skgemm_problem given, Options options) {
  Target target = target_sm_90a;
  target.solutions = solutions;
  target.solution_count = SOLUTIONS;
  target.deep_order = (DeepOrder){0}; // None of these has slices of k.
  Problem problem;
  CHECK_MSG(!validate_problem(&given, &target, &problem), "%s", skgemm_last_error());
  Outcome result = {0};
  bool chosen = choose_solution(&problem, &(Device){&target, target.card}, &options, &result.choice,
                                &result.refusal);
  CHECK_EQ(chosen, !*result.refusal.text);
  return result;
}

static Choice chosen(skgemm_problem given, Options options) {
  Outcome result = outcome(given, options);
  CHECK_MSG(!*result.refusal.text, "%s", result.refusal.text);
  return result.choice;
}

static Options forcing(int solution) {
  Options options = DEFAULT_OPTIONS;
  options.solution = &solutions[solution];
  return options;
}

static bool packs(skgemm_problem given, int solution, Order a, Order b) {
  Route route = chosen(given, forcing(solution)).route;
  return route.packed[SIDE_A] == a && route.packed[SIDE_B] == b;
}

static skgemm_problem untransposed(Elem elem, int64_t size, skgemm_compute compute) {
  skgemm_problem given = typed_problem(elem, elem, SKGEMM_OP_N, SKGEMM_OP_N, size, size, size);
  given.compute = compute;
  return given;
}

TEST(routes, only_what_a_kernel_cannot_read_is_packed) {
  skgemm_problem given = cube_of(ELEM_F16, ELEM_F16, 512);
  CHECK(packs(given, HALF, 0, 0));
  given.ldb++;
  CHECK(packs(given, HALF, 0, ORDER_K));
  given.lda = MAP_STRIDE_LIMIT / 2;
  CHECK(packs(given, HALF, ORDER_K, ORDER_K));
  CHECK(packs(given, GENERAL, 0, 0));
  given = cube_of(ELEM_E4M3, ELEM_BF16, 512);
  CHECK(packs(given, HALF, ORDER_K, 0));
  given.batch_layout = SKGEMM_BATCH_POINTERS;
  CHECK(packs(given, HALF, ORDER_K, ORDER_K));
  CHECK(packs(untransposed(ELEM_C32, 512, SKGEMM_COMPUTE_DEFAULT), PLAIN, ORDER_MN, 0));
  CHECK(packs(untransposed(ELEM_F32, 512, SKGEMM_COMPUTE_SPLIT_F32), SPLIT, ORDER_K, ORDER_K));
}

TEST(routes, an_order_or_a_predicate_packs_only_where_the_math_has_no_other_kernel) {
  CHECK(packs(untransposed(ELEM_F32, 512, SKGEMM_COMPUTE_TF32), TF32, ORDER_K, 0));
  skgemm_problem given = untransposed(ELEM_F16, 512, SKGEMM_COMPUTE_DEFAULT);
  CHECK_CONTAINS(outcome(given, forcing(HALF_K)).refusal.text, "transa is N: the kernel takes T");
  given.lda++;
  CHECK_CONTAINS(outcome(given, forcing(HALF_K)).refusal.text, "transa is N: the kernel takes T");
  given.m = 3; // Such short lines would be mostly padding.
  CHECK(packs(given, HALF_K, ORDER_K, 0) && packs(given, HALF, ORDER_K, 0));
  given = cube_of(ELEM_I8, ELEM_I8, 512);
  given.lda = near->bound;
  CHECK(packs(given, I8_NEAR, 0, 0));
  given.lda++;
  CHECK(packs(given, I8_NEAR, ORDER_K, 0));
}

TEST(routes, packing_must_pay_for_itself) {
  const skgemm_compute split = SKGEMM_COMPUTE_SPLIT_F32;
  CHECK_EQ(chosen(untransposed(ELEM_F32, 4096, split), DEFAULT_OPTIONS).solution, SPLIT);
  CHECK_EQ(chosen(untransposed(ELEM_F32, 32, split), DEFAULT_OPTIONS).solution, PLAIN);
  skgemm_problem given = cube_of(ELEM_F16, ELEM_F16, 4096);
  double aligned_us = chosen(given, DEFAULT_OPTIONS).predicted_us;
  given.a_alignment = 0;
  CHECK(chosen(given, DEFAULT_OPTIONS).predicted_us > aligned_us + 20);
}

TEST(routes, a_shared_operand_is_packed_once) {
  skgemm_problem given = cube_of(ELEM_E4M3, ELEM_F16, 512);
  int64_t one_bytes = chosen(given, forcing(HALF)).route.packed_bytes;
  given.batch_count = 10;
  given.stride_b = given.stride_c = INT64_C(512) * 512;
  CHECK_EQ(chosen(given, forcing(HALF)).route.packed_bytes, one_bytes);
  given.stride_a = given.stride_b;
  CHECK(chosen(given, forcing(HALF)).route.packed_bytes > 9 * one_bytes);
}

TEST(routes, a_tight_limit_gives_panels_and_then_a_general_kernel) {
  skgemm_problem given = cube_of(ELEM_F16, ELEM_F16, 4095);
  Options options = {.workspace_bytes = 20 << 20};
  Choice choice = chosen(given, options);
  CHECK(choice.solution == HALF && choice.route.panels == 16);
  CHECK(choice.route.panel.m == 1024 && choice.route.panel.n == 1024);
  given.batch_layout = SKGEMM_BATCH_POINTERS;
  CHECK_EQ(chosen(given, options).solution, GENERAL);
  options.solution = &solutions[HALF];
  CHECK_CONTAINS(outcome(given, options).refusal.text, "the workspace is 20971520 bytes");
  given.batch_count = 5;
  choice = chosen(given, (Options){.workspace_bytes = 200 << 20});
  CHECK(choice.route.panel.batch == 3 && choice.route.panels == 2);
}

TEST(routes, batch_invariant_mode_has_one_math_and_packs_whatever_the_limit) {
  const Options invariant = {.invariant = true};
  CHECK_EQ(chosen(untransposed(ELEM_F32, 4096, SKGEMM_COMPUTE_SPLIT_F32), invariant).solution,
           PLAIN);
  CHECK_EQ(chosen(untransposed(ELEM_F32, 3, SKGEMM_COMPUTE_TF32), invariant).solution, TF32);
  skgemm_problem given =
      typed_problem(ELEM_F16, ELEM_F16, SKGEMM_OP_T, SKGEMM_OP_N, 300, 3, 9999999);
  Choice choice = chosen(given, invariant);
  CHECK(choice.route.math == MATH_HALF && choice.workspace_bytes > DEFAULT_WORKSPACE_BYTES);
}

TEST(routes, a_paired_solution_counts_clusters) {
  skgemm_problem given = cube_of(ELEM_F16, ELEM_F16, 4096);
  Options options = forcing(HALF_PAIRED);
  options.schedule = SKGEMM_SCHEDULE_PERSISTENT;
  CHECK_EQ(chosen(given, options).schedule.grid, target_sm_90a.card.cus / 2);
  options.cu_budget = 9;
  CHECK_EQ(chosen(given, options).schedule.grid, 4);
  options.cu_budget = 8;
  CHECK_CONTAINS(outcome(given, options).refusal.text, "the number of CUs in use is 8");
}

TEST(routes, clusters_of_four_leave_some_cus_out_and_keep_to_any_budget) {
  skgemm_problem given = cube_of(ELEM_F16, ELEM_F16, 4096);
  Options options = forcing(HALF_QUAD);
  CHECK_EQ(chosen(given, options).schedule.grid, 30);
  for (options.cu_budget = 25; options.cu_budget < target_sm_90a.card.cus; options.cu_budget++)
    CHECK(4 * chosen(given, options).schedule.grid <= options.cu_budget);
  options.cu_budget = 24;
  CHECK_CONTAINS(outcome(given, options).refusal.text, "CUs in use is 24, less than 25");
}

// Each reading of B costs about 20 ns, in one slice of L2. 64 x 64 tiles would read it 5832 times.
TEST(routes, a_tall_product_does_not_crowd_its_small_operand) {
  skgemm_problem given =
      typed_problem(ELEM_BF16, ELEM_BF16, SKGEMM_OP_T, SKGEMM_OP_T, 373248, 24, 72);
  given.c_type = SKGEMM_BF16;
  Device device = {&target_sm_90a, target_sm_90a.card};
  Problem problem;
  Choice choice;
  CHECK(!validate_problem(&given, device.target, &problem));
  CHECK(choose_solution(&problem, &device, &DEFAULT_OPTIONS, &choice, &(Refusal){""}));
  CHECK(choice.tiling.tiles_m <= 2000);
}

enum { DEEP_ITERS = 128 };

// A column of deep tiles, with workspace for a few partial ones.
static Choice chosen_with_slots(int64_t tiles, int64_t slots, int64_t split) {
  Extent tile = solutions[PLAIN].tile;
  Options options = {&solutions[PLAIN], split ? SKGEMM_SCHEDULE_SPLIT_K : SKGEMM_SCHEDULE_STREAM_K,
                     .split = split, .workspace_bytes = slots * partial_bytes(&solutions[PLAIN])};
  return chosen(typed_problem(ELEM_F32, ELEM_F32, SKGEMM_OP_N, SKGEMM_OP_N, tiles * tile.m, tile.n,
                              (int64_t)DEEP_ITERS * tile.k),
                options);
}

static double deep_tile_us(void) {
  return DEEP_ITERS * solutions[PLAIN].cycles.iter[0] / target_sm_90a.card.clock_mhz;
}

TEST(schedules, a_split_k_that_leaves_tiles_whole_takes_a_whole_tiles_time) {
  Choice some = chosen_with_slots(16, 8, 4);
  CHECK(some.schedule.streamed_tiles == 2 && some.predicted_us >= deep_tile_us());
  Choice all = chosen_with_slots(16, 64, 4);
  CHECK(all.schedule.streamed_tiles == 16 && all.predicted_us < deep_tile_us() / 2);
}

TEST(schedules, a_few_tiles_after_the_whole_rounds_are_split_by_themselves) {
  int cus = target_sm_90a.card.cus;
  Choice choice = chosen_with_slots(cus + 2, 16, 0);
  CHECK(choice.schedule.grid == cus && choice.schedule.streamed_tiles == 2);
  CHECK(choice.predicted_us < 1.5 * deep_tile_us());
}

TEST(routes, tensor_maps_and_atomics_have_limits) {
  skgemm_problem given = typed_problem(ELEM_F32, ELEM_F32, SKGEMM_OP_T, SKGEMM_OP_N, 1, 1, 1 << 30);
  given.compute = SKGEMM_COMPUTE_SPLIT_F32;
  Options options = {&solutions[SPLIT], .workspace_bytes = MAX_WORKSPACE_BYTES};
  CHECK_CONTAINS(outcome(given, options).refusal.text, "is 3221225472, more than");
  given = cube_of(ELEM_F16, ELEM_F16, 64);
  given.k = 0;
  CHECK_CONTAINS(outcome(given, forcing(HALF)).refusal.text, "k is 0");
  CHECK(packs(given, PLAIN, 0, 0));
  given.c_type = SKGEMM_F16;
  CHECK_CONTAINS(outcome(given, (Options){.fixup = SKGEMM_FIXUP_ATOMIC}).refusal.text,
                 "the output's type is f16: the atomic fix-up adds f32");
}

static int64_t log_uniform(Random *random, int max_bits) {
  return (int64_t)exp2(random_real(random, 0, max_bits));
}

// Of types that go together.
static Problem random_problem(Random *random, const Target *target) {
  static const skgemm_op ops[] = {SKGEMM_OP_N, SKGEMM_OP_T, SKGEMM_OP_C};
  skgemm_problem given;
  Problem problem;
  do {
    Elem a = (Elem)random_between(random, 0, ELEM_COUNT - 1);
    Elem b = random_one_in(random, 2) ? a : (Elem)random_between(random, 0, ELEM_COUNT - 1);
    given =
        typed_problem(a, b, RANDOM_PICK(random, ops), RANDOM_PICK(random, ops),
                      log_uniform(random, 15), log_uniform(random, 15), log_uniform(random, 16));
    given.compute = (skgemm_compute)random_between(random, 0, COMPUTE_COUNT - 1);
    given.lda += random_one_in(random, 8) ? log_uniform(random, 42) : 0;
    if (random_one_in(random, 4)) {
      given.batch_count = log_uniform(random, 6);
      given.batch_layout = SKGEMM_BATCH_POINTERS;
    }
  } while (validate_problem(&given, target, &problem));
  return random_one_in(random, 20) ? without_product(&problem) : problem;
}

static void check_route(const Problem *p, const Device *device, const Options *options) {
  Choice choice;
  Refusal refusal;
  CHECK_MSG(choose_solution(p, device, options, &choice, &refusal), "%s", refusal.text);
  const Solution *solution = &device->target->solutions[choice.solution];
  const Route *route = &choice.route;
  Problem seen = view_of(p, route).problem;
  for (Side side = 0; side < SIDE_COUNT && solution->family != FAMILY_GENERAL; side++) {
    const Matrix *matrix = operand(&seen, side);
    CHECK(ELEM_BIT(matrix->elem) & math_info[solution->math].elems && matrix->form == FORM_REAL);
    CHECK(matrix->order & orders_taken(solution, side) && matrix->alignment >= solution->alignment);
  }
  bool plain = p->a.elem == ELEM_F32 && p->b.elem == ELEM_F32 && !p->is_complex && !p->compute;
  CHECK(!plain || !route_packs(route));
  CHECK(route->panels * seen.m * seen.n * seen.batch >= p->m * p->n * p->batch);
  CHECK(choice.workspace_bytes - route->packed_bytes <= MAX_PARTIAL_BYTES);
  CHECK(options->invariant || choice.workspace_bytes <= options->workspace_bytes);
  bool budgeted = options->cu_budget > 0 && options->cu_budget < device->card.cus;
  CHECK(!budgeted || choice.schedule.grid * cluster_size(solution) <= options->cu_budget);
  CHECK(!options->invariant || solution->family != FAMILY_GENERAL || p->k == 0);
  CHECK_EQ(device->target->reducers[choice.reducer].sums, sums_of(p));
}

// A floor that is too high would hide a solution from the search.
static void check_floors(const Problem *p, const Device *device, const Options *options) {
  Facts facts;
  gather_facts(p, device, options, &facts);
  Search search = search_begin(p, device, options);
  for (int i = 0; i < device->target->solution_count; i++) {
    const Solution *s = &device->target->solutions[i];
    if (!solution_admits(s, &facts, NULL))
      continue;
    double us = plan_view(p, device, options, i, &facts.view).predicted_us;
    float least = 0;
    find_floors(&search, facts.packing, &s, 1, &least);
    CHECK_MSG(least <= us * device->card.clock_mhz * (1 + 1e-5), "%s", solution_name(s).text);
  }
}

// Only such operands can have these sizes, which the sanitizers watch the model with.
TEST(routes, an_empty_operand_may_have_any_other_size) {
  const int64_t vast = INT64_C(1) << 28;
  skgemm_problem cases[] = {
      typed_problem(ELEM_BF16, ELEM_BF16, SKGEMM_OP_T, SKGEMM_OP_N, 0, vast, vast),
      typed_problem(ELEM_F32, ELEM_F32, SKGEMM_OP_N, SKGEMM_OP_N, 8, 8, 0)};
  cases[0].ldc = cases[1].ldb = 1;
  cases[0].batch_count = 2 * vast;
  cases[1].lda = INT64_C(1) << 62;
  const Device device = {&target_sm_90a, target_sm_90a.card};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    Problem problem;
    CHECK_MSG(!validate_problem(&cases[i], device.target, &problem), "%s", skgemm_last_error());
    for (int s = 0; s < device.target->solution_count; s++) {
      Options options = DEFAULT_OPTIONS;
      options.solution = &device.target->solutions[s];
      Choice choice;
      Refusal refusal = {""};
      CHECK_MSG(choose_solution(&problem, &device, &options, &choice, &refusal) || *refusal.text,
                "case %d, %s", i, solution_name(options.solution).text);
    }
  }
}

TEST(routes, every_target_runs_any_types_within_any_limit) {
  Random random = {1};
  for (const Target *const *target = targets; *target; target++) {
    for (int i = 0; i < 5000; i++) {
      Problem problem = random_problem(&random, *target);
      Options options = {.workspace_bytes = log_uniform(&random, 34) - 1,
                         .cu_budget = random_one_in(&random, 4) ? log_uniform(&random, 7) : 0,
                         .invariant = random_one_in(&random, 4)};
      Device device = {*target, (*target)->card};
      check_route(&problem, &device, &options);
      check_floors(&problem, &device, &options);
    }
  }
}
