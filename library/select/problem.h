// What selection is given, and what it decides. All plain values: no device is involved.
#ifndef SKGEMM_LIBRARY_SELECT_PROBLEM_H
#define SKGEMM_LIBRARY_SELECT_PROBLEM_H

#include "kernels/target.h"

enum {
  MAX_ALIGNMENT = 128, // A cache line. No kernel gains from more.
  MAX_PARTIAL_BYTES = (32 << 20) - COUNTER_BYTES,
  DEFAULT_WORKSPACE_BYTES = 1 << 30, // For partials and packed operands together.
};

// A higher limit counts as this one, which no device reaches.
#define MAX_WORKSPACE_BYTES (INT64_C(1) << 48)

typedef struct {
  Elem elem;
  Order order; // ORDER_MN or ORDER_K.
  int64_t ld;
  int64_t batch_stride; // In elements. 0 with one product, and with arrays of pointers.
  int64_t alignment;    // A power of two that divides the pointers and both strides, in bytes.
  int64_t form;         // A Form.
} Matrix;

// Steps are in scales. All is 0 for an operand with no block scales.
typedef struct {
  Scaling scaling;
  int32_t row_shift;
  int64_t row_step, block_step, batch_step;
} BlockScales;

// All zeros for a plain product.
typedef struct {
  Matrix terms[MATRIX_TERMS]; // Those among the problem's extras.
  Activation activation;
} Epilogue;

// All zeros unless the products of the batch are groups.
typedef struct {
  int32_t multiple;           // At least 1.
  uint16_t sliced;            // A Dim, or DIM_COUNT where each group has its own sizes.
  uint16_t memory;            // A skgemm_group_memory.
  int32_t typical[DIM_COUNT]; // In the caller's elements. 0: not given.
  int32_t own_lds;            // 1: sized groups may have their own leading dimensions.
} Groups;

// All zeros unless the caller has packed an operand: see prepacked.h.
typedef struct {
  uint32_t stamp;
  uint32_t planes; // A bit for the side, if it has those of a split.
} Prepacked;

// Has no padding, so that it can be compared and hashed as bytes. A complex product is given as
// the real one that kernels see: its types are those of the parts, and m, k and strides count
// parts. Likewise a row-major D is, where it can be, the column-major product of B and A.
typedef struct {
  int64_t m, n, k; // k is 0 when a host alpha is.
  int64_t batch;
  Matrix a, b, c;
  Matrix d; // Equal to c, unless it is apart.
  BlockScales blocks[SIDE_COUNT];
  skgemm_compute compute;
  uint32_t extras;   // See kernels/terms.h.
  uint16_t indirect; // The matrices are arrays of pointers.
  uint16_t is_complex, d_apart;
  uint16_t exchanged; // The caller's A is B here, its m is n, and its rows are columns.
  Prepacked prepacked;
  Epilogue epilogue;
  Groups groups;
} Problem;

typedef struct {
  const Target *target;
  Card card; // This device's own figures.
} Device;

// A zero leaves the choice to the model, except in workspace_bytes. Has no padding either.
// The options agree with each other: validation has refused the rest.
typedef struct {
  const Solution *solution;
  skgemm_schedule schedule;
  skgemm_fixup fixup; // Of split tiles. NONE, or a schedule of whole tiles, splits none.
  int64_t grid;       // Not with DATA_PARALLEL.
  int64_t split;      // Only with SPLIT_K.
  int64_t xcds;
  skgemm_tile_order tile_order;
  skgemm_switch stagger;
  int64_t cu_budget;
  int64_t workspace_bytes; // The limit.
  int32_t invariant;       // 1: batch-invariant, which splits no tile and has no stagger.
  int32_t unpacked;        // 1: the operands must be read as they lie.
} Options;

#define DEFAULT_OPTIONS ((Options){.workspace_bytes = DEFAULT_WORKSPACE_BYTES})

// A part of the output that is computed by itself, over all of k.
typedef struct {
  int64_t m, n, batch;
} Panel;

// How the operands reach a kernel.
typedef struct {
  Math math;
  Order packed[SIDE_COUNT]; // The order of an operand's copy in workspace. 0: it has none.
  Panel panel;              // The whole problem, unless its copies would not fit.
  int64_t panels;
  int64_t packed_bytes; // For one panel.
} Route;

// What the solutions on one route have in common, in cycles of memory.
typedef struct {
  double once;              // For what must come from there or go there.
  double along;             // The part of it for operands whose lines lie along k.
  double across;            // That for the others: neighbouring tiles share pages.
  double again[SIDE_COUNT]; // For reading again as much of an operand as L2 cannot be sure to hold.
} Traffic;

typedef struct {
  int solution;         // An index into the target's catalogue.
  skgemm_schedule kind; // Never AUTO.
  Route route;
  Schedule schedule; // Of a whole panel.
  Tiling tiling;
  int64_t xcds;
  skgemm_fixup fixup; // NONE exactly when no tile is split.
  int tree_bits;      // LINEAR_TREE_BITS unless the fix-up is a tree.
  int reducer;        // For the parallel and atomic fix-ups: an index into the target's reducers.
  int64_t workspace_bytes; // With the packed operands.
  double predicted_us;
  bool invariant;
  GroupDeal deal; // Of a grouped product.
} Choice;

static inline bool problem_is_empty(const Problem *problem) {
  return problem->m == 0 || problem->n == 0 || problem->batch == 0;
}

static inline const Matrix *operand(const Problem *problem, Side side) {
  return side == SIDE_A ? &problem->a : &problem->b;
}

// The distinct matrices that an operand has in so many products.
static inline int64_t matrix_count(const Problem *problem, const Matrix *matrix, int64_t products) {
  return problem->indirect || matrix->batch_stride ? products : 1;
}

// Whether an operand has block scales that the math's kernels do not apply.
static inline bool pack_scales(const Problem *problem, Math math, Side side) {
  return problem->blocks[side].scaling && !math_info[math].scaling;
}

static inline bool has_planes(const Problem *problem, Math math, Side side) {
  return math == MATH_SPLIT && problem->prepacked.planes & 1U << side;
}

static inline Elem sums_of(const Problem *problem) {
  return elem_info[problem->a.elem].sums;
}

// The type of alpha and beta, in which the epilogue computes.
static inline Elem scalars_of(const Problem *problem) {
  return problem->extras & EXTRA_TO_F32 ? ELEM_F32 : sums_of(problem);
}

static inline bool has_term(const Problem *problem, Term term) {
  return problem->extras & TERM_BIT(term);
}

// Vectors have strides even where matrices have arrays of pointers.
static inline bool is_indirect(const Problem *problem, Term term) {
  return problem->indirect && (term == TERM_GATE || term == TERM_E);
}

// From the caller's side to the kernel's, or back.
static inline Side other_view(const Problem *problem, Side side) {
  return problem->exchanged ? SIDE_B - side : side;
}

static inline bool has_groups(const Problem *problem) {
  return problem->groups.multiple != 0;
}

// How many of a kernel's rows, columns or steps along k make one of the caller's.
static inline int size_parts(const Problem *problem, Dim dim) {
  return problem->is_complex && dim != DIM_N ? 2 : 1;
}

// The bounds on a group's words, which count the caller's elements.
static inline int64_t most_size(const Problem *problem, Dim dim) {
  const int64_t sizes[DIM_COUNT] = {problem->m, problem->n, problem->k};
  return sizes[dim] / size_parts(problem, dim);
}

static inline int size_multiple(const Problem *problem, Dim dim) {
  int pairs = dim == DIM_M && problem->d.form == FORM_HALVED ? 2 : 1;
  return dim == problem->groups.sliced ? max_int(problem->groups.multiple, pairs) : pairs;
}

static inline const Matrix *group_matrix(const Problem *problem, int index) {
  const Matrix *const matrices[GROUP_MATRICES] = {&problem->a, &problem->b, &problem->c,
                                                  &problem->d};
  return matrices[index];
}

static inline int64_t most_ld(const Problem *problem, int index) {
  return group_matrix(problem, index)->ld >> problem->is_complex;
}

static inline bool route_packs(const Route *route) {
  return route->packed[SIDE_A] || route->packed[SIDE_B];
}

// The grid of a kernel that only copies.
static inline int64_t most_groups(int64_t cu_budget, const Device *device) {
  return cu_budget > 0 && cu_budget < device->card.cus ? cu_budget : MAX_PACK_GROUPS;
}

// For one problem and its options, the rest follows from these.
static inline bool same_route(const Route *one, const Route *other) {
  return one->math == other->math && one->packed[SIDE_A] == other->packed[SIDE_A] &&
         one->packed[SIDE_B] == other->packed[SIDE_B];
}

// A fallback follows the kernel: see GATE_BYTE.
static inline bool is_gated(const Route *route) {
  return route->math == MATH_SPLIT;
}

#endif
