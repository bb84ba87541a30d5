// Plans for a device that is not there.
#include "tests/gemm/device.h"
#include "tests/library/refusals.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const skgemm_problem deep = {sizeof deep, SKGEMM_OP_N, SKGEMM_OP_N,  256,       256,
                                    32768,       .lda = 256,  .ldb = 32768, .ldc = 256};

// The next call overwrites the solution's name.
static skgemm_status plan_for(skgemm_device_info device, const skgemm_problem *problem,
                              skgemm_options options, skgemm_solution_info *info) {
  device.size = sizeof device;
  options.size = sizeof options;
  *info = (skgemm_solution_info){.size = sizeof *info};
  skgemm_plan plan = (skgemm_plan)&plan;
  skgemm_status status = skgemm_plan_create_for(&device, problem, &options, &plan);
  CHECK_EQ(plan == NULL, status != SKGEMM_SUCCESS);
  if (status)
    return status;
  size_t bytes = 0;
  CHECK_OK(skgemm_plan_get_solution(plan, 0, info));
  CHECK_OK(skgemm_plan_get_workspace_size(plan, &bytes));
  CHECK_EQ(bytes, info->workspace_bytes);
  CHECK(!info->rejection && *info->name);
  static char name[128];
  snprintf(name, sizeof name, "%s", info->name);
  info->name = name;
  return skgemm_plan_destroy(plan);
}

static skgemm_solution_info choice_for(skgemm_device_info device, skgemm_options options) {
  skgemm_solution_info info;
  CHECK_OK(plan_for(device, &deep, options, &info));
  return info;
}

TEST(offline, a_bad_device_is_named) {
  static const struct {
    skgemm_device_info device;
    const char *message;
  } cases[] = {
      {{.compute_units = 1}, "target is NULL"},
      {{.target = "gfx942", .compute_units = -1}, "compute_units is -1"},
      {{.target = "gfx942", .compute_units = INT64_C(1) << 32}, "compute_units is 4294967296"},
      {{.target = "gfx942", .xcds = 33}, "xcds is 33"},
      {{.target = "gfx942", .compute_units = 4, .xcds = 8}, "xcds is 8, must be from 0 to 4"},
      {{.target = "gfx942", .l2_bytes = INT64_MAX}, "l2_bytes is"},
      {{.target = "gfx942", .clock_mhz = NAN}, "clock_mhz is nan"},
      {{.target = "gfx942", .clock_mhz = 1e-300}, "clock_mhz is 1e-300"},
      {{.target = "gfx942", .memory_gb_per_s = INFINITY}, "memory_gb_per_s is inf"},
  };
  skgemm_solution_info info;
  for (size_t i = 0; i < COUNT(cases); i++)
    CHECK_BAD(plan_for(cases[i].device, &deep, (skgemm_options){0}, &info), cases[i].message);
  CHECK_REFUSED(
      plan_for((skgemm_device_info){.target = "gfx9999"}, &deep, (skgemm_options){0}, &info),
      SKGEMM_NOT_SUPPORTED, "\"gfx9999\", but skgemm knows only: gfx90a");
  CHECK_NULL(skgemm_plan_create_for(NULL, &deep, NULL, &(skgemm_plan){0}), "device");
  CHECK_NULL(skgemm_plan_create_for(NULL, NULL, NULL, NULL), "plan");
}

TEST(offline, the_figures_count_and_default_to_the_best_known_cards) {
  skgemm_device_info device = {.target = "gfx942"};
  double known_us = choice_for(device, (skgemm_options){0}).predicted_us;
  device.compute_units = 304;
  device.xcds = 8;
  device.l2_bytes = 32 << 20;
  CHECK(choice_for(device, (skgemm_options){0}).predicted_us == known_us);
  skgemm_device_info slower[] = {device, device, device};
  slower[0].compute_units = 8;
  slower[1].clock_mhz = 100;
  slower[2].memory_gb_per_s = 10;
  for (size_t i = 0; i < COUNT(slower); i++)
    CHECK(choice_for(slower[i], (skgemm_options){0}).predicted_us > 2 * known_us);
}

TEST(offline, a_plan_reports_what_was_forced) {
  skgemm_device_info device = {.target = "sm_90a"};
  skgemm_solution_info info =
      choice_for(device, (skgemm_options){.split = 3,
                                          .fixup = SKGEMM_FIXUP_ATOMIC,
                                          .stagger = SKGEMM_ON,
                                          .tile_order = SKGEMM_TILE_ORDER_HILBERT});
  CHECK(info.schedule == SKGEMM_SCHEDULE_SPLIT_K && info.fixup == SKGEMM_FIXUP_ATOMIC);
  CHECK(info.shares == 3 * info.tiles && info.workspace_bytes == 0);
  CHECK(info.stagger == SKGEMM_ON && info.tile_order == SKGEMM_TILE_ORDER_HILBERT);

  info = choice_for(device, (skgemm_options){.stagger = SKGEMM_OFF});
  CHECK(info.workspace_bytes > 0);
  CHECK(info.stagger == SKGEMM_OFF && info.tile_order == SKGEMM_TILE_ORDER_GROUPED);
  int64_t limit = info.workspace_bytes - 1;
  CHECK(choice_for(device, (skgemm_options){.workspace_limit = limit}).workspace_bytes <= limit);
  CHECK(!choice_for(device, (skgemm_options){.workspace_limit = SKGEMM_NO_WORKSPACE}).shares);
  CHECK(!choice_for(device, (skgemm_options){.batch_invariant = SKGEMM_ON}).shares);
  CHECK(choice_for(device, (skgemm_options){.cu_budget = 5}).grid <= 5);
}

// A name ends with the number of slices.
TEST(offline, only_k_sets_the_slices_of_batch_invariant_f32_on_hopper) {
  const skgemm_device_info device = {.target = "sm_90a"};
  skgemm_options options = {.batch_invariant = SKGEMM_ON};
  skgemm_solution_info info;
  Random random = {1};
  for (int i = 0; i < 400; i++) {
    skgemm_problem p = {sizeof p, .transa = SKGEMM_OP_N + i % 2, .transb = SKGEMM_OP_N + i / 2 % 2};
    p.m = INT64_C(1) << random_between(&random, 0, 14);
    p.n = INT64_C(1) << random_between(&random, 0, 14);
    p.k = random_between(&random, 1023, 1024);
    p.lda = p.ldb = p.ldc = 16384 + random_between(&random, 0, 1);
    CHECK_OK(plan_for(device, &p, options, &info));
    CHECK_CONTAINS(strrchr(info.name, 'x'), p.k == 1024 ? "x4" : "x1");
  }
  options.solution = "f32_xx_128x128x32_w2x4x1";
  CHECK_REFUSED(plan_for(device, &deep, options, &info), SKGEMM_NOT_SUPPORTED,
                "slices of k is 1, less than 4");
}

TEST(offline, a_problem_from_before_d_and_the_bias_has_neither) {
  skgemm_problem older = deep;
  older.size = offsetof(skgemm_problem, ldd);
  memset((char *)&older + older.size, 0x55, sizeof older - older.size);
  skgemm_device_info device = {.target = "gfx942"};
  skgemm_solution_info info;
  CHECK_OK(plan_for(device, &older, (skgemm_options){0}, &info));
  CHECK(info.cluster == 1 && info.panels == 1 && !info.a_packed && !info.b_packed);
  older.size = sizeof older;
  CHECK_BAD(plan_for(device, &older, (skgemm_options){0}, &info), "a_order is");
}

TEST(offline, the_padding_that_an_older_problem_ended_with_may_hold_anything) {
  skgemm_problem older = deep;
  size_t end = offsetof(skgemm_problem, bias_type) + sizeof older.bias_type;
  older.size = end + -end % _Alignof(skgemm_problem);
  older.bias = SKGEMM_BIAS_PER_ROW;
  memset((char *)&older + end, 0xff, sizeof older - end);
  CHECK_OK(plan_for((skgemm_device_info){.target = "gfx942"}, &older, (skgemm_options){0},
                    &(skgemm_solution_info){0}));
}

// Mostly 0, 1 or a power of two give or take one, up to the largest.
static int64_t extreme(Random *random) {
  if (random_one_in(random, 2))
    return random_between(random, 0, 2);
  if (random_one_in(random, 8))
    return INT64_MAX;
  int64_t bits = random_between(random, 1, random_one_in(random, 4) ? 62 : 16);
  return (INT64_C(1) << bits) + random_between(random, -1, 1);
}

static skgemm_problem extreme_problem(Random *random) {
  skgemm_problem p = deep;
  int64_t *sizes[] = {&p.m, &p.n, &p.k, &p.batch_count};
  for (size_t i = 0; i < COUNT(sizes); i++)
    *sizes[i] = extreme(random);
  static const skgemm_type types[] = {SKGEMM_F32, SKGEMM_F16, SKGEMM_C32, SKGEMM_C64};
  if (random_one_in(random, 2))
    p.a_type = p.b_type = p.c_type = RANDOM_PICK(random, types);
  if (random_one_in(random, 4))
    p.compute = SKGEMM_COMPUTE_SPLIT_F32;
  p.lda = p.ldc = p.m ? p.m : 1;
  p.ldb = p.k ? p.k : 1;
  p.batch_layout = (skgemm_batch_layout)random_one_in(random, 2);
  int64_t *strides[] = {&p.stride_a, &p.stride_b, &p.stride_c};
  for (size_t i = 0; !p.batch_layout && i < COUNT(strides); i++)
    *strides[i] = extreme(random);
  return p;
}

static skgemm_options extreme_options(Random *random) {
  skgemm_options o = {.xcds = random_between(random, 0, 32)};
  o.schedule = (skgemm_schedule)random_between(random, 0, SKGEMM_SCHEDULE_DYNAMIC);
  o.fixup = (skgemm_fixup)random_between(random, 0, SKGEMM_FIXUP_ATOMIC);
  o.tile_order = (skgemm_tile_order)random_between(random, 0, SKGEMM_TILE_ORDER_HILBERT);
  o.batch_invariant = random_one_in(random, 4) ? SKGEMM_ON : SKGEMM_AUTO;
  int64_t *numbers[] = {&o.grid, &o.cu_budget, &o.workspace_limit, &o.split};
  for (size_t i = 0; i < COUNT(numbers) - (o.schedule != SKGEMM_SCHEDULE_SPLIT_K); i++)
    *numbers[i] = extreme(random);
  return o;
}

// Under UBSan this also shows that nothing overflows.
TEST(offline, extreme_requests_get_a_sound_plan_or_a_refusal) {
  static const char *const target_names[] = {"gfx90a",  "gfx942",  "gfx950", "gfx1100",
                                             "gfx1151", "gfx1201", "sm_90a"};
  static const int64_t cu_counts[] = {1, 12, 38, 228, 304, 65536};
  Random random = {1};
  int planned = 0;
  for (int i = 0; i < 15000; i++) {
    skgemm_device_info device = {.target = RANDOM_PICK(&random, target_names)};
    device.compute_units = RANDOM_PICK(&random, cu_counts);
    skgemm_problem problem = extreme_problem(&random);
    skgemm_options options = i % 2 ? extreme_options(&random) : (skgemm_options){0};
    skgemm_solution_info info;
    skgemm_status status = plan_for(device, &problem, options, &info);
    CHECK(status <= SKGEMM_NOT_SUPPORTED);
    if (status || !problem.m || !problem.n)
      continue;
    planned++;
    CHECK(info.grid >= 1 && info.grid <= 1 << 20 && info.grid <= info.tiles + info.shares);
    CHECK(info.workspace_bytes <= 32 << 20 || info.a_packed || info.b_packed);
    CHECK(info.predicted_us > 0 && isfinite(info.predicted_us));
  }
  CHECK(planned > 2000);
}
