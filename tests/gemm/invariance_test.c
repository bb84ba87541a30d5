// In batch-invariant mode an f32 element is summed by fused multiply-adds in one order for each k,
// so nothing but its row of op(A) and its column of op(B) can change its bits.
#include "tests/gemm/reference.h"
#include "tests/gemm/solutions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Another order of summing changes most elements.
enum { SAMPLES = 100, MAX_OFFERS = 200 };

// Hopper's kernels go through k in ascending order. AMD's go through each block of 16 as 0, 4, 8,
// 12, 1, 5, ...
enum { BLOCK_DEPTH = 16 };

// From that k on, Hopper's have several chains, which take runs of k in turn.
enum { DEEP_K = 1024, DEEP_CHAINS = 4, RUN_DEPTH = 4 };

// Half of the cases on Hopper are deep.
static int64_t more_depth(Random *random) {
  return !on_amd_target() && random_one_in(random, 2) ? DEEP_K - 1 : 0;
}

static float op_at(const Matrix *matrix, skgemm_op op, int64_t i, int64_t j) {
  return *(float *)(op == SKGEMM_OP_N ? matrix_at(matrix, i, j) : matrix_at(matrix, j, i));
}

static float sum_chain(const Gemm *gemm, int64_t product, int64_t row, int64_t col) {
  const Case *call = &gemm->call;
  Matrix a = matrix_of_product(&gemm->a, product), b = matrix_of_product(&gemm->b, product);
  bool transposes_blocks = on_cdna();
  int chains = !on_amd_target() && call->k >= DEEP_K ? DEEP_CHAINS : 1;
  float sums[DEEP_CHAINS] = {0};
  for (int64_t block = 0; block < call->k; block += BLOCK_DEPTH) {
    for (int step = 0; step < BLOCK_DEPTH; step++) {
      int64_t i = block + (transposes_blocks ? step % 4 * 4 + step / 4 : step);
      float *sum = &sums[i / RUN_DEPTH % chains];
      if (i < call->k)
        *sum = fmaf(op_at(&a, call->transa, row, i), op_at(&b, call->transb, i, col), *sum);
    }
  }
  for (int chain = 1; chain < chains; chain++)
    sums[0] += sums[chain];
  return sums[0];
}

// Only plain f32 has a stated order.
static void check_chain(const Gemm *gemm, int64_t product, int64_t row, int64_t col) {
  const Case *call = &gemm->call;
  if (call->inputs.a != SKGEMM_F32 || call->inputs.compute != SKGEMM_COMPUTE_DEFAULT)
    return;
  Matrix c = matrix_of_product(&gemm->c, product);
  float expected = (float)creal(call->alpha) * sum_chain(gemm, product, row, col);
  if (call->beta != 0)
    expected = fmaf((float)creal(call->beta), op_at(&c, SKGEMM_OP_N, row, col), expected);
  CHECK_MSG(same_bits(matrix_result(&c, row, col), expected),
            "%s: C(%" PRId64 ", %" PRId64 ") of product %" PRId64 " is %.9g, not %.9g",
            case_describe_run(call).text, row, col, product, creal(matrix_result(&c, row, col)),
            expected);
}

static void launch_on_invariant_handle(Gemm *gemm) {
  CHECK_OK(skgemm_set_batch_invariant(device_handle(), 1));
  gemm_launch(gemm);
  CHECK_OK(skgemm_set_batch_invariant(device_handle(), 0));
  gemm_download(gemm);
}

static void run_chains(Case call, Random *random) {
  call.alpha *= random_real(random, 1, 2);
  call.beta *= random_real(random, 1, 2);
  Gemm gemm = gemm_create_real(&call, random);
  gemm_upload(&gemm);
  if (call.options.size) {
    gemm_launch(&gemm);
    gemm_download(&gemm);
  } else {
    launch_on_invariant_handle(&gemm);
  }
  check_chain(&gemm, call.batch - 1, call.m - 1, call.n - 1);
  for (int i = 0; i < SAMPLES; i++) {
    int64_t product = random_between(random, 0, call.batch - 1);
    int64_t row = random_between(random, 0, call.m - 1);
    check_chain(&gemm, product, row, random_between(random, 0, call.n - 1));
  }
  gemm_destroy(&gemm);
}

TEST(invariance, holds_for_every_admitted_solution) {
  static const skgemm_schedule schedules[] = {SKGEMM_SCHEDULE_AUTO, SKGEMM_SCHEDULE_DATA_PARALLEL,
                                              SKGEMM_SCHEDULE_PERSISTENT, SKGEMM_SCHEDULE_DYNAMIC};
  Random random = seeded_random();
  skgemm_solution_info solution;
  int64_t admitted = 0;
  for (int64_t index = 0; find_solution("f32", index, &solution); index++) {
    int64_t runs = 0;
    for (int i = 0; i < MAX_OFFERS && runs < case_count(2, 12); i++) {
      skgemm_options way = batch_invariant;
      way.schedule = RANDOM_PICK(&random, schedules);
      Case call = offer_case(&solution, F32_INPUTS, way, (Room){sim_or_gpu(2, 3), 6}, &random);
      call.k += more_depth(&random);
      if (is_taken(&call)) {
        run_chains(call, &random);
        runs++;
      }
    }
    admitted += runs > 0;
    // A name ends with the number of chains.
    bool deep = !on_amd_target() && strcmp(strrchr(solution.name, 'x'), "x4") == 0;
    CHECK_MSG(runs > 0 || !deep, "%s took no case", solution.name);
  }
  CHECK(admitted > 1);
}

// Every product underflows to -0, and the zeros that fill a last iteration would turn that to +0.
static void check_sign_of_zero(int64_t k, int pair, float *first) {
  Random random = seeded_random();
  Case call = plain_case(5, 3, k);
  case_set_transposes(&call, pair);
  Gemm gemm = gemm_create(&call, &random);
  matrix_fill(&gemm.a, -0x1p-100f);
  matrix_fill(&gemm.b, 0x1p-100f);
  gemm_upload(&gemm);
  gemm.call.options = batch_invariant;
  skgemm_solution_info solution;
  for (int64_t index = 0; find_solution("f32", index, &solution); index++) {
    gemm.call.options.solution = solution.name;
    if (!is_taken(&gemm.call))
      continue;
    matrix_upload(&gemm.c);
    gemm_launch(&gemm);
    gemm_download(&gemm);
    float result = (float)creal(matrix_result(&gemm.c, 4, 2));
    *first = isnan(*first) ? result : *first;
    CHECK_MSG(result == 0 && same_bits(result, *first), "%s gives %g, and another %g",
              case_describe(&gemm.call).text, result, *first);
  }
  gemm_destroy(&gemm);
}

TEST(invariance, holds_for_the_sign_of_zero) {
  static const int64_t depths[] = {7, 32, 96, 128, 512, DEEP_K, DEEP_K + 1};
  for (size_t i = 0; i < COUNT(depths) && (depths[i] < DEEP_K || !on_amd_target()); i++) {
    float first = NAN;
    for (int pair = 0; pair < TRANSPOSE_PAIRS; pair++)
      check_sign_of_zero(depths[i], pair, &first);
    CHECK(first == 0);
  }
}

// A deep k and few tiles, which any other mode would split.
TEST(invariance, holds_whatever_the_batch_alignment_workspace_and_budget) {
  static const int64_t budgets[] = {0, 0, 1, 7, 64};
  static const int64_t limits[] = {0, SKGEMM_NO_WORKSPACE, 100000};
  Random random = seeded_random();
  for (int64_t i = 0; i < case_count(30, 200); i++) {
    int64_t m = random_between(&random, 1, sim_or_gpu(70, 400));
    int64_t n = random_between(&random, 1, random_one_in(&random, 2) ? 4 : sim_or_gpu(70, 400));
    Case call = random_case(&random, m, n, random_between(&random, 1, sim_or_gpu(600, 2000)));
    case_set_random_batch(&call, random_between(&random, 1, 3), &random);
    call.scalars_on_device = random_one_in(&random, 2);
    call.workspace_bytes = random_one_in(&random, 2) ? random_between(&random, 1, 1 << 18) : 0;
    if (i % 2) {
      call.options = batch_invariant;
      call.options.cu_budget = RANDOM_PICK(&random, budgets);
      call.options.workspace_limit = RANDOM_PICK(&random, limits);
    }
    run_chains(call, &random);
  }
}

// Runs with the token first, in the middle and last. `answer` has its result alone.
static void check_token(Gemm *gemm, const Matrix *token, Matrix *answer) {
  int64_t n = gemm->call.n;
  const int64_t places[] = {0, n / 2, n - 1};
  for (size_t i = 0; i < COUNT(places); i++)
    memcpy(matrix_at(&gemm->b, 0, places[i]), matrix_at(token, 0, 0),
           (size_t)(token->rows * token->element_bytes));
  matrix_upload(&gemm->b);
  matrix_upload(&gemm->c);
  launch_on_invariant_handle(gemm);
  for (int64_t row = 0; n == 1 && row < gemm->call.m; row++)
    matrix_set(answer, row, 0, matrix_result(&gemm->c, row, 0));
  for (size_t i = 0; i < COUNT(places); i++)
    for (int64_t row = 0; row < gemm->call.m; row++)
      CHECK_MSG(same_bits(matrix_result(&gemm->c, row, places[i]), matrix_get(answer, row, 0)),
                "%s: C(%" PRId64 ", %" PRId64 ") differs from the token's result alone",
                case_describe(&gemm->call).text, row, places[i]);
}

// Gives the product a new B and C of n columns. Some counts also leave B unaligned.
static void set_tokens(Gemm *gemm, int64_t n, Random *random) {
  Case *call = &gemm->call;
  matrix_destroy(&gemm->b);
  matrix_destroy(&gemm->c);
  call->n = n;
  call->b.pad = n % 3 == 0;
  gemm->b = matrix_create(call->inputs.b, call->k, n, call->b);
  gemm->c = matrix_create(call->c_type, call->m, n, call->c);
  matrix_fill_reals(&gemm->b, random);
}

static void check_tokens(Inputs inputs, int64_t side) {
  Random random = seeded_random();
  const int64_t token_counts[] = {1, 3, 17, 129, sim_or_gpu(300, side / 2)};
  Case call = plain_case_of(inputs, sim_or_gpu(64, side), 1, sim_or_gpu(512, side));
  call.transa = SKGEMM_OP_T;
  Gemm gemm = gemm_create_real(&call, &random);
  gemm_upload(&gemm);
  Matrix token = matrix_create(inputs.b, call.k, 1, call.b);
  Matrix answer = matrix_create(call.c_type, call.m, 1, call.c);
  matrix_fill_reals(&token, &random);
  for (size_t i = 0; i < COUNT(token_counts); i++) {
    set_tokens(&gemm, token_counts[i], &random);
    check_token(&gemm, &token, &answer);
  }
  for (int64_t row = 0; row < call.m; row += call.m / SAMPLES + 1)
    check_chain(&gemm, 0, row, 0);
  matrix_destroy(&token);
  matrix_destroy(&answer);
  gemm_destroy(&gemm);
}

TEST(invariance, a_token_does_not_depend_on_its_batch) {
  check_tokens(F32_INPUTS, 4096);
}

TEST(half, a_token_does_not_depend_on_its_batch) {
  check_tokens(BF16_INPUTS, 4096);
}

TEST_EACH_MATH(is_batch_invariant) {
  Random random = seeded_random();
  check_tokens(random_plain_inputs(math, &random), 1024);
}

static void check_equal_rows(Inputs inputs) {
  Random random = seeded_random();
  Case call =
      plain_case_of(inputs, sim_or_gpu(300, 3000), sim_or_gpu(52, 520), sim_or_gpu(1228, 12288));
  Gemm gemm = gemm_create_real(&call, &random);
  for (int64_t col = 0; col < call.k; col++) {
    Matrix column = gemm.a;
    column.cols = 1;
    column.placement.before += col * column.host_ld;
    matrix_fill(&column, matrix_get(&gemm.a, 0, col));
  }
  gemm_upload(&gemm);
  launch_on_invariant_handle(&gemm);
  for (int64_t col = 0; col < call.n; col += 10)
    check_chain(&gemm, 0, 0, col);
  for (int64_t col = 0; col < call.n; col++) {
    const char *first = gemm.c.result + matrix_offset(&gemm.c, 0, col);
    size_t bytes = (size_t)gemm.c.element_bytes;
    CHECK_MSG(isfinite(creal(matrix_result(&gemm.c, 0, col))) &&
                  memcmp(first, first + bytes, (size_t)(call.m - 1) * bytes) == 0,
              "the rows differ in column %" PRId64, col);
  }
  gemm_destroy(&gemm);
}

TEST(invariance, equal_rows_give_equal_rows) {
  check_equal_rows(F32_INPUTS);
}

TEST(half, equal_rows_give_equal_rows) {
  check_equal_rows(BF16_INPUTS);
}
