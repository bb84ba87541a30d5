#include "library/select/predicates.h"

#include "kernels/tensor_maps.h"
#include "library/select/groups.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

static const char *const field_names[FIELD_COUNT] = {
    [FIELD_CUS] = "the number of CUs",
    [FIELD_XCDS] = "the number of XCDs",
    [FIELD_M] = "m",
    [FIELD_N] = "n",
    [FIELD_K] = "k",
    [FIELD_LDA] = "lda",
    [FIELD_LDB] = "ldb",
    [FIELD_LDC] = "ldc",
    [FIELD_A_ALIGNMENT] = "the alignment of A",
    [FIELD_B_ALIGNMENT] = "the alignment of B",
    [FIELD_C_ALIGNMENT] = "the alignment of C",
    [FIELD_A_SCALE_ROWS] = "the rows of A that share a scale",
    [FIELD_INTENSITY] = "the arithmetic intensity",
};

// As the caller knows the field.
static const char *field_name(const Problem *problem, Field field) {
  static const Field twins[][2] = {
      {FIELD_M, FIELD_N}, {FIELD_LDA, FIELD_LDB}, {FIELD_A_ALIGNMENT, FIELD_B_ALIGNMENT}};
  for (int i = 0; problem->exchanged && i < COUNT_OF(twins); i++)
    if (field == twins[i][0] || field == twins[i][1])
      return field_names[twins[i][field == twins[i][0]]];
  return field_names[field];
}

// A predicate with its subject filled in.
typedef struct {
  const char *subject;
  int64_t value;
  Relation relation;
  int64_t bound;
  const char *why;
} Claim;

static int64_t intensity(const Problem *p) {
  double m = (double)p->m;
  double n = (double)p->n;
  double k = (double)p->k;
  double bytes = m * k * elem_info[p->a.elem].bytes + k * n * elem_info[p->b.elem].bytes +
                 m * n * elem_info[p->d.elem].bytes;
  return bytes > 0 ? (int64_t)(2 * m * n * k / bytes) : 0;
}

static void read_fields(const Problem *problem, const Card *card, int64_t *fields) {
  fields[FIELD_CUS] = card->cus;
  fields[FIELD_XCDS] = card->xcds;
  fields[FIELD_M] = problem->m;
  fields[FIELD_N] = problem->n;
  fields[FIELD_K] = problem->k;
  fields[FIELD_LDA] = problem->a.ld;
  fields[FIELD_LDB] = problem->b.ld;
  fields[FIELD_LDC] = problem->d.ld;
  fields[FIELD_A_ALIGNMENT] = problem->a.alignment;
  fields[FIELD_B_ALIGNMENT] = problem->b.alignment;
  fields[FIELD_C_ALIGNMENT] = problem->d.alignment;
  const BlockScales *scales = &problem->blocks[SIDE_A];
  fields[FIELD_A_SCALE_ROWS] = 1 << (scales->scaling ? scales->row_shift : F32_BLOCK_BITS);
  fields[FIELD_INTENSITY] = intensity(problem);
}

static bool is_true(int64_t value, Relation relation, int64_t bound) {
  if (relation == MULTIPLE_OF)
    return value % bound == 0;
  return relation == AT_LEAST ? value >= bound : value <= bound;
}

// Always false.
__attribute__((format(printf, 2, 3))) static bool word(Refusal *refusal, const char *format, ...) {
  va_list values;
  va_start(values, format);
  (void)vsnprintf(refusal->text, sizeof refusal->text, format, values);
  va_end(values);
  return false;
}

#define REFUSE(refusal, ...) ((refusal) && word(refusal, __VA_ARGS__))

static bool holds(const Claim *claim, Refusal *refusal) {
  static const char *const failures[] = {
      [AT_LEAST] = "less than", [AT_MOST] = "more than", [MULTIPLE_OF] = "not a multiple of"};
  return is_true(claim->value, claim->relation, claim->bound) ||
         REFUSE(refusal, "%s is %" PRId64 ", %s %" PRId64 ": %s", claim->subject, claim->value,
                failures[claim->relation], claim->bound, claim->why);
}

static const char *elem_name(const Problem *problem, Elem elem) {
  Elem whole = elem == ELEM_F32 ? ELEM_C32 : ELEM_C64;
  return elem_info[problem->is_complex ? whole : elem].name;
}

static bool takes_types(const Solution *solution, const Facts *facts, Refusal *refusal) {
  const Problem *p = facts->problem;
  if (solution->family != FAMILY_GENERAL && facts->serving & MATH_BIT(solution->math) &&
      solution->sparse != facts->sparse)
    return REFUSE(refusal, solution->sparse
                               ? "the kernel is for a sparse left operand of the type it multiplies"
                               : "the kernel is dense, and sparse ones take the sparse operand");
  bool scaled = p->blocks[SIDE_A].scaling || p->blocks[SIDE_B].scaling;
  const char *unscaled = scaling_of(solution) ? ", with no block scales" : "";
  if (!math_serves(solution, facts))
    return REFUSE(refusal,
                  "a_type is %s, b_type is %s and compute is %s%s%s: the kernel's math is %s",
                  elem_name(p, operand(p, other_view(p, SIDE_A))->elem),
                  elem_name(p, operand(p, other_view(p, SIDE_B))->elem), compute_name(p->compute),
                  scaled ? ", with these block scales" : unscaled,
                  facts->options->invariant ? ", in batch-invariant mode" : "",
                  math_info[solution->math].name);
  if (facts->options->fixup == SKGEMM_FIXUP_ATOMIC && p->d.elem != sums_of(p))
    return REFUSE(refusal, "the output's type is %s: the atomic fix-up adds %s",
                  elem_info[p->d.elem].name, elem_info[sums_of(p)].name);
  if (facts->options->fixup == SKGEMM_FIXUP_ATOMIC && p->extras & WHOLE_SUM_EXTRAS)
    return REFUSE(refusal, "the problem has an activation, a gate, E or amax: the atomic fix-up "
                           "never holds a whole sum");
  return true;
}

static bool takes_groups(const Solution *solution, const Facts *facts, Refusal *refusal) {
  const Options *options = facts->options;
  if (solution->grouped != has_groups(facts->problem))
    return REFUSE(refusal, "the kernel is %sfor groups", solution->grouped ? "only " : "not ");
  if (!solution->grouped)
    return true;
  if (options->fixup == SKGEMM_FIXUP_PARALLEL || options->fixup == SKGEMM_FIXUP_ATOMIC)
    return REFUSE(refusal, "fixup is %s, which takes a second kernel: groups run in one",
                  options->fixup == SKGEMM_FIXUP_ATOMIC ? "atomic" : "parallel");
  if (options->tile_order == SKGEMM_TILE_ORDER_HILBERT)
    return REFUSE(refusal, "tile_order is hilbert, which groups do not take");
  return holds(&(Claim){"the workspace", options->workspace_bytes, AT_LEAST,
                        group_maps_room(facts->problem, solution, 1),
                        "these groups need tensor maps of their own"},
               refusal);
}

static bool reads_groups(const Solution *solution, const Problem *p, Refusal *refusal) {
  for (Side side = 0; solution->grouped && solution->family != FAMILY_GENERAL && side < SIDE_COUNT;
       side++)
    if (p->k > 0 && must_pack(p, solution, side))
      return REFUSE(refusal,
                    "%c would have to be packed, which groups never are: it is of %s, and aligned "
                    "to %" PRId64 " bytes with group_multiple. The kernel's math is %s",
                    'A' + other_view(p, side), elem_name(p, operand(p, side)->elem),
                    operand(p, side)->alignment, math_info[solution->math].name);
  return true;
}

static int invariant_slices(const Target *target, const Solution *solution, int64_t k) {
  const DeepOrder *deep = &target->deep_order;
  return solution->family == FAMILY_FMA && deep->slices && k >= deep->least_k ? deep->slices : 1;
}

static bool keeps_order(const Solution *solution, const Facts *facts, Refusal *refusal) {
  static const char subject[] = "the number of slices of k";
  static const char why[] = "batch-invariant mode sums in one fixed order";
  if (!facts->options->invariant)
    return true;
  if (solution->family == FAMILY_GENERAL)
    return facts->problem->k == 0 || REFUSE(refusal, "the kernel is a general one: %s", why);
  int slices = invariant_slices(facts->device->target, solution, facts->problem->k);
  return holds(&(Claim){subject, k_slices(solution), AT_MOST, slices, why}, refusal) &&
         holds(&(Claim){subject, k_slices(solution), AT_LEAST, slices, why}, refusal);
}

// Whether the kernel's order or a predicate refuses an operand as it lies.
static bool lies_badly(const Solution *solution, const Facts *facts, Side side) {
  static const Field lds[] = {FIELD_LDA, FIELD_LDB};
  static const Field alignments[] = {FIELD_A_ALIGNMENT, FIELD_B_ALIGNMENT};
  const Matrix *matrix = operand(facts->problem, side);
  for (const Predicate *need = solution->needs; need && need->why; need++)
    if ((need->field == lds[side] && !is_true(matrix->ld, need->relation, need->bound)) ||
        (need->field == alignments[side] &&
         !is_true(matrix->alignment, need->relation, need->bound)))
      return true;
  return !(orders_taken(solution, side) & matrix->order);
}

// 0 leaves the operand as it lies, whether the kernel takes that or not.
static Order packed_order(const Solution *solution, const Facts *facts, Side side) {
  bool repacks = facts->repacking & MATH_BIT(solution->math);
  if (is_sparse(solution, side) || (!must_pack(facts->problem, solution, side) &&
                                    !(repacks && lies_badly(solution, facts, side))))
    return 0;
  Order orders = orders_taken(solution, side) & (repacks ? ORDER_ANY : facts->orders[side]);
  return orders == ORDER_ANY ? best_order(facts->problem, side) : orders;
}

static void follow_route(Facts *facts, Route route) {
  const Target *target = facts->device->target;
  const Options *options = facts->options;
  // Batch-invariant mode has no general kernel to turn to, so it packs whatever the limit.
  int64_t limit = max64(options->workspace_bytes, options->invariant ? DEFAULT_WORKSPACE_BYTES : 0);
  facts->fits = cut_into_panels(facts->problem, target, limit, &route) ||
                (options->invariant && route.packed_bytes <= MAX_WORKSPACE_BYTES &&
                 cut_into_panels(facts->problem, target, route.packed_bytes, &route));
  facts->view = view_of(facts->problem, &route);
  read_fields(&facts->view.problem, &facts->device->card, facts->fields);
}

static bool has_route(const Solution *solution, Facts *facts, Refusal *refusal) {
  const Route *last = &facts->view.route;
  bool may_pack = facts->packing & MATH_BIT(solution->math) && solution->family != FAMILY_GENERAL;
  Order a = may_pack ? packed_order(solution, facts, SIDE_A) : 0;
  Order b = may_pack ? packed_order(solution, facts, SIDE_B) : 0;
  Route route = {solution->math, .packed = {a, b}};
  if (!same_route(last, &route))
    follow_route(facts, route);
  return facts->fits ||
         REFUSE(refusal,
                "the workspace is %" PRId64 " bytes: the smallest packed panel takes %" PRId64,
                facts->options->workspace_bytes, last->packed_bytes);
}

static bool takes_orders(const Solution *solution, const Problem *p, Refusal *refusal) {
  static const char *const ops[SIDE_COUNT][ORDER_ANY] = {{[ORDER_MN] = "N", [ORDER_K] = "T"},
                                                         {[ORDER_MN] = "T", [ORDER_K] = "N"}};
  for (Side side = 0; side < SIDE_COUNT; side++) {
    Order order = operand(p, side)->order;
    Side callers = other_view(p, side);
    if (!(orders_taken(solution, side) & order))
      return REFUSE(refusal,
                    "trans%c is %s: the kernel takes %s. Row-major order counts as a transpose",
                    'a' + callers, ops[callers][order], ops[callers][ORDER_ANY - order]);
  }
  return true;
}

static const Predicate *unmet_need(const Solution *solution, const int64_t *fields) {
  for (const Predicate *need = solution->needs; need && need->why; need++)
    if (!is_true(fields[need->field], need->relation, need->bound))
      return need;
  return NULL;
}

static bool needs_are_met(const Solution *solution, const Problem *problem, const int64_t *fields,
                          Refusal *refusal) {
  const Predicate *need = unmet_need(solution, fields);
  return !need || holds(&(Claim){field_name(problem, need->field), fields[need->field],
                                 need->relation, need->bound, need->why},
                        refusal);
}

static bool fits_maps(const Solution *solution, const Problem *p, Refusal *refusal) {
  static const char why[] = "a tensor map's coordinates are 32-bit";
  if (!takes_tensor_maps(solution))
    return true;
  int64_t depth = mapped_depth(solution->math, min64(p->k, INT32_MAX));
  int64_t longest = max64(max64(p->m, p->n), max64(max64(depth, p->k), p->batch));
  return holds(&(Claim){"k", p->k, AT_LEAST, 1, "a tensor map cannot be empty"}, refusal) &&
         holds(&(Claim){"the longest of m, n, k and the batch", longest, AT_MOST, MAX_MAPPED_SIZE,
                        why},
               refusal);
}

// The CUs that other kernels leave to a budget may be spread evenly over the chip's groups.
static bool has_cus(const Solution *solution, const Facts *facts, Refusal *refusal) {
  enum { CU_GROUPS = 8 };
  int64_t budget = facts->options->cu_budget;
  int64_t cus = min64(facts->device->card.cus, budget ? budget : INT64_MAX);
  int64_t groups = cus < facts->device->card.cus ? CU_GROUPS : 1;
  int64_t least = (cluster_size(solution) - 1) * groups + 1;
  return holds(&(Claim){"the number of CUs in use", cus, AT_LEAST, least,
                        "a cluster needs its CUs free in one group"},
               refusal);
}

static bool task_fits(const Solution *solution, const Facts *facts, Refusal *refusal) {
  const Problem *p = facts->problem;
  // The products cannot overflow, as the size of C in bytes does not. Most need no division.
  int64_t elements = saturated_product(p->m * p->n, p->batch);
  if (elements <= MAX_TILES && p->k <= MAX_ITERS_PER_TILE && facts->options->grid <= MAX_GRID)
    return true;
  int64_t tiles = ceil_div(p->m, solution->tile.m) * ceil_div(p->n, solution->tile.n);
  tiles = saturated_product(tiles, p->batch);
  const Claim limits[] = {
      {"the number of tiles in m by n, over the batch,", tiles, AT_MOST, MAX_TILES,
       "tile numbers are 32-bit"},
      {"the number of iterations in k", ceil_div(p->k, solution->tile.k), AT_MOST,
       MAX_ITERS_PER_TILE, "iteration numbers are 32-bit"},
      {"grid", min64(facts->options->grid, tiles), AT_MOST, MAX_GRID,
       "a launch has fewer than 2^32 threads"},
  };
  for (int i = 0; i < COUNT_OF(limits); i++)
    if (!holds(&limits[i], refusal))
      return false;
  return true;
}

static bool may_admit(const Solution *solution, const Facts *facts) {
  return math_serves(solution, facts) && ((solution->a_order & facts->orders[SIDE_A] &&
                                           solution->b_order & facts->orders[SIDE_B]) ||
                                          facts->repacking & MATH_BIT(solution->math));
}

int list_likely(const Facts *facts, const Solution **restrict found) {
  const Target *target = facts->device->target;
  const Solution *forced = facts->options->solution;
  const Solution *end = forced ? forced + 1 : target->solutions + target->solution_count;
  // The kernels see these, unless operands are packed.
  int64_t fields[FIELD_COUNT];
  read_fields(facts->problem, &facts->device->card, fields);
  // A general kernel has the first math of its type of sums.
  Math general = 0;
  while (math_info[general].sums != sums_of(facts->problem))
    general++;
  unsigned maths = facts->serving | MATH_BIT(general);
  int count = 0;
  for (const Solution *s = forced ? forced : target->solutions; s < end; s++)
    if (maths & MATH_BIT(s->math) && may_admit(s, facts) &&
        (facts->packing || !unmet_need(s, fields)))
      found[count++] = s;
  return count;
}

bool solution_admits(const Solution *solution, Facts *facts, Refusal *refusal) {
  const Problem *seen = &facts->view.problem;
  return takes_groups(solution, facts, refusal) && takes_types(solution, facts, refusal) &&
         reads_groups(solution, facts->problem, refusal) && keeps_order(solution, facts, refusal) &&
         has_cus(solution, facts, refusal) && has_route(solution, facts, refusal) &&
         takes_orders(solution, seen, refusal) &&
         needs_are_met(solution, seen, facts->fields, refusal) &&
         fits_maps(solution, seen, refusal) && task_fits(solution, facts, refusal);
}

// Those of the packing maths that admit the problem with none of their tuned kernels.
static unsigned maths_without_taker(Facts *facts) {
  const Target *target = facts->device->target;
  unsigned maths = facts->packing;
  for (int i = 0; maths && i < target->solution_count; i++) {
    const Solution *s = &target->solutions[i];
    if (maths & MATH_BIT(s->math) && s->family != FAMILY_GENERAL && may_admit(s, facts) &&
        solution_admits(s, facts, NULL))
      maths &= ~MATH_BIT(s->math);
  }
  return maths;
}

void gather_facts(const Problem *problem, const Device *device, const Options *options,
                  Facts *facts) {
  bool plain = problem->a.elem == ELEM_F32 && problem->b.elem == ELEM_F32 && !problem->is_complex;
  // FP32 kernels take any layout of plain f32, so it needs no workspace.
  unsigned as_they_lie = plain ? MATH_BIT(MATH_F32) : 0;
  if (problem->k == 0 || problem_is_empty(problem))
    as_they_lie = ~0U;
  unsigned serving = serving_maths(problem, device->target, options->invariant);
  if (options->unpacked)
    serving &= as_they_lie;
  *facts = (Facts){problem,
                   options,
                   device,
                   serving,
                   .packing = has_groups(problem) ? 0 : serving & ~as_they_lie,
                   .sparse = has_sparse_kernel(problem, device->target, SIDE_A),
                   .view.route.math = MATH_COUNT};
  for (Side side = 0; side < SIDE_COUNT; side++)
    facts->orders[side] =
        operand(problem, side)->order | (facts->packing ? best_order(problem, side) : 0);
  facts->repacking = maths_without_taker(facts);
}
