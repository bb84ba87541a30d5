#include "library/validate/groups.h"

#include "library/validate/range.h"

#include <stdio.h>

enum { MOST_MULTIPLE = 1 << 16 };

static skgemm_status check_no_groups(const skgemm_problem *p) {
  const Named fields[] = {{"group_memory", p->group_memory},
                          {"group_multiple", p->group_multiple},
                          {"typical_m", p->typical_m},
                          {"typical_n", p->typical_n},
                          {"typical_k", p->typical_k}};
  for (const Named *field = fields; field < fields + COUNT_OF(fields); field++)
    if (field->value)
      return FAILURE(SKGEMM_BAD_ARGUMENT, "%s is %" PRId64 ", but groups is 0 (none)", field->name,
                     field->value);
  return SKGEMM_SUCCESS;
}

static skgemm_status check_limit(Named number, int64_t most) {
  if (number.value <= most)
    return check_not_negative(&number, 1);
  return FAILURE(SKGEMM_BAD_ARGUMENT, "%s is %" PRId64 ", must be at most %" PRId64 " with groups",
                 number.name, number.value, most);
}

static skgemm_status read_sizes(const skgemm_problem *p, Groups *groups) {
  const Named sizes[] = {{"m", p->m}, {"n", p->n}, {"k", p->k}};
  const Named typical[] = {
      {"typical_m", p->typical_m}, {"typical_n", p->typical_n}, {"typical_k", p->typical_k}};
  skgemm_status status = check_limit((Named){"batch_count", p->batch_count}, MAX_GROUPS);
  for (Dim dim = 0; !status && dim < DIM_COUNT; dim++) {
    status = check_limit(sizes[dim], MAX_GROUP_SIZE / 2); // A complex product's are doubled.
    if (!status)
      status = check_range(typical[dim], 0, sizes[dim].value);
    groups->typical[dim] = (int32_t)typical[dim].value;
  }
  return status;
}

skgemm_status read_groups(const skgemm_problem *given, Problem *problem) {
  _Static_assert(SKGEMM_GROUPS_SIZED - SKGEMM_GROUPS_SLICE_M == DIM_COUNT, "kinds follow the Dims");
  if (!given->groups)
    return check_no_groups(given);
  int64_t multiple = given->group_multiple;
  skgemm_status status =
      check_enum("groups", (int)given->groups, "skgemm_groups", SKGEMM_GROUPS_SIZED);
  if (!status)
    status = check_enum("group_memory", (int)given->group_memory, "skgemm_group_memory",
                        SKGEMM_GROUP_ARRAYS_ON_HOST);
  if (status)
    return status;
  if (multiple < 0 || multiple > MOST_MULTIPLE || (multiple & (multiple - 1)) != 0)
    return FAILURE(SKGEMM_BAD_ARGUMENT,
                   "group_multiple is %" PRId64 ", must be 0 or a power of two up to %d", multiple,
                   MOST_MULTIPLE);
  problem->groups = (Groups){.multiple = (int32_t)max64(multiple, 1),
                             .sliced = (uint16_t)(given->groups - SKGEMM_GROUPS_SLICE_M),
                             .memory = (uint16_t)given->group_memory,
                             .own_lds = given->groups == SKGEMM_GROUPS_SIZED && multiple};
  return read_sizes(given, &problem->groups);
}

static Dim contiguous_dim(const Matrix *matrix, Side side) {
  return matrix->order == ORDER_K ? DIM_K : (Dim)side;
}

static skgemm_status fit_factor(Problem *p, Side side) {
  Matrix *matrix = side == SIDE_A ? &p->a : &p->b;
  const Groups *groups = &p->groups;
  if (p->blocks[side].scaling && groups->sliced == DIM_K)
    return FAILURE(SKGEMM_NOT_SUPPORTED, "scale_%c has blocks of k, which groups that slice k cut",
                   'a' + side);
  int scaled_lines = 1 << p->blocks[side].row_shift;
  if (groups->sliced == (Dim)side && groups->multiple < scaled_lines)
    return FAILURE(SKGEMM_NOT_SUPPORTED,
                   "group_multiple is %d: groups must not cut the blocks of %d lines of scale_%c",
                   groups->multiple, scaled_lines, 'a' + side);
  if (!groups->own_lds && groups->sliced != contiguous_dim(matrix, side))
    return SKGEMM_SUCCESS;
  if (ELEM_BIT(matrix->elem) & SUB_BYTE_ELEMS)
    return FAILURE(SKGEMM_NOT_SUPPORTED, "%c_type is %s, whose lines must start at whole bytes: %s",
                   'a' + side, elem_info[matrix->elem].name,
                   groups->own_lds
                       ? "group_multiple lets sized groups have their own leading dimensions"
                       : "these groups slice its contiguous dimension");
  int64_t promised = (int64_t)groups->multiple * elem_info[matrix->elem].bytes;
  matrix->alignment = min64(matrix->alignment, promised);
  return SKGEMM_SUCCESS;
}

// Packed weights are whole matrices, so groups may slice only the other operand.
static int64_t refused_format(skgemm_format format, const Groups *groups, Dim others) {
  return format == SKGEMM_FORMAT_PACKED && groups->sliced == others ? 0 : format;
}

skgemm_status validate_groups(const skgemm_problem *given, Problem *problem) {
  const char *formats = "groups take only plain operands, and packed ones that they do not slice";
  const struct {
    Named field;
    const char *reason;
  } refused[] = {{{"bias_gradient", given->bias_gradient}, "groups have no bias gradient"},
                 {{"a_format", refused_format(given->a_format, &problem->groups, DIM_N)}, formats},
                 {{"b_format", refused_format(given->b_format, &problem->groups, DIM_M)}, formats}};
  for (int i = 0; i < COUNT_OF(refused); i++)
    if (refused[i].field.value)
      return FAILURE(SKGEMM_NOT_SUPPORTED, "%s is %" PRId64 ": %s", refused[i].field.name,
                     refused[i].field.value, refused[i].reason);
  skgemm_status status = fit_factor(problem, SIDE_A);
  return status ? status : fit_factor(problem, SIDE_B);
}

// An array that a run may be given.
typedef struct {
  const char *name;
  const int32_t *words;
  bool taken;
  const int32_t **to;
} Array;

static skgemm_status take_array(const Array *array) {
  if (array->words && !array->taken)
    return FAILURE(
        SKGEMM_BAD_ARGUMENT,
        "%s is %p, must be NULL: the problem's groups, group_multiple or ldd rule it out",
        array->name, (const void *)array->words);
  if ((uintptr_t)array->words % sizeof(int32_t) != 0)
    return FAILURE(SKGEMM_BAD_ARGUMENT, "%s is %p, must be aligned to 4 bytes", array->name,
                   (const void *)array->words);
  if (array->words)
    *array->to = array->words;
  return SKGEMM_SUCCESS;
}

static skgemm_status check_word(const char *name, int64_t group, int64_t word, int64_t least,
                                int64_t most, int64_t multiple) {
  if (word >= least && word <= most && word % multiple == 0)
    return SKGEMM_SUCCESS;
  return FAILURE(SKGEMM_BAD_ARGUMENT,
                 "%s[%" PRId64 "] is %" PRId64 ", must be a multiple of %" PRId64 " from %" PRId64
                 " to %" PRId64,
                 name, group, word, multiple, least, most);
}

// In the caller's elements.
static int64_t group_size(const Problem *p, const GroupArrays *arrays, Dim dim, int64_t group) {
  const int32_t *words = arrays->sizes[dim];
  if (!words)
    return most_size(p, dim);
  return words[group] - (dim == p->groups.sliced && group > 0 ? words[group - 1] : 0);
}

static int64_t line_length(const Problem *p, const GroupArrays *arrays, int index, int64_t group) {
  const Matrix *matrix = group_matrix(p, index);
  Dim in_output = matrix->order == ORDER_MN ? DIM_M : DIM_N;
  Dim dim = index < SIDE_COUNT ? contiguous_dim(matrix, (Side)index) : in_output;
  return group_size(p, arrays, dim, group) / (dim == DIM_M && matrix->form == FORM_HALVED ? 2 : 1);
}

static skgemm_status check_words(const Array *array, const Problem *p, const GroupArrays *arrays) {
  bool is_size = array->to < arrays->lds;
  int index = (int)(array->to - (is_size ? arrays->sizes : arrays->lds));
  skgemm_status status = SKGEMM_SUCCESS;
  for (int64_t g = 0; !status && g < p->batch; g++) {
    int64_t before = p->groups.sliced != DIM_COUNT && g > 0 ? array->words[g - 1] : 0;
    status = is_size ? check_word(array->name, g, array->words[g], before, most_size(p, (Dim)index),
                                  size_multiple(p, (Dim)index))
                     : check_word(array->name, g, array->words[g], line_length(p, arrays, index, g),
                                  most_ld(p, index), p->groups.multiple);
  }
  return status;
}

// An array of pointers on the host.
typedef struct {
  const char *name;
  uintptr_t address; // 0 if the matrix is not accessed.
  int64_t alignment;
  bool is_factor;
} Pointers;

static skgemm_status check_pointers(const Pointers *array, const Problem *p,
                                    const GroupArrays *arrays) {
  const void *const *pointers = (const void *const *)array->address; // NOLINT(*-int-to-ptr)
  for (int64_t g = 0; pointers && g < p->batch; g++) {
    bool accessed = group_size(p, arrays, DIM_M, g) && group_size(p, arrays, DIM_N, g) &&
                    (!array->is_factor || group_size(p, arrays, DIM_K, g));
    if (accessed && !is_aligned_pointer(pointers[g], array->alignment)) {
      char name[sizeof "gate[-9223372036854775808]"];
      (void)snprintf(name, sizeof name, "%s[%" PRId64 "]", array->name, g);
      return check_pointer(name, pointers[g], array->alignment);
    }
  }
  return SKGEMM_SUCCESS;
}

static skgemm_status check_host_pointers(const Problem *p, const Operands *o) {
  const Matrix *terms = p->epilogue.terms;
  const Pointers arrays[] = {{p->exchanged ? "b" : "a", o->a, p->a.alignment, true},
                             {p->exchanged ? "a" : "b", o->b, p->b.alignment, true},
                             {"c", o->c, p->c.alignment, false},
                             {"d", p->d_apart ? o->d : 0, p->d.alignment, false},
                             {"e", o->terms[TERM_E], terms[TERM_E].alignment, false},
                             {"gate", o->terms[TERM_GATE], terms[TERM_GATE].alignment, false}};
  skgemm_status status = SKGEMM_SUCCESS;
  for (int i = 0; !status && i < COUNT_OF(arrays); i++)
    status = check_pointers(&arrays[i], p, &o->groups);
  return status;
}

skgemm_status validate_group_arrays(const skgemm_operands *given, const Problem *p,
                                    Operands *operands) {
  GroupArrays *to = &operands->groups;
  bool sized = p->groups.sliced == DIM_COUNT;
  bool own_lds = p->groups.own_lds;
  bool multiplies = operands->work == WORK_PRODUCT;
  Side a = other_view(p, SIDE_A);
  Side b = other_view(p, SIDE_B);
  if (!sized && !given->group_ends)
    return NULL_ARGUMENT("group_ends");
  const int32_t *ends = multiplies || p->groups.sliced != DIM_K ? given->group_ends : NULL;
  const Array arrays[] = {
      {"group_ends", ends, !sized, &to->sizes[sized ? 0 : p->groups.sliced]},
      {"group_m", given->group_m, sized, &to->sizes[a]},
      {"group_n", given->group_n, sized, &to->sizes[b]},
      {"group_k", multiplies ? given->group_k : NULL, sized, &to->sizes[DIM_K]},
      {"group_lda", multiplies ? given->group_lda : NULL, own_lds, &to->lds[a]},
      {"group_ldb", multiplies ? given->group_ldb : NULL, own_lds, &to->lds[b]},
      {"group_ldc", operands->c ? given->group_ldc : NULL, own_lds, &to->lds[GROUP_C]},
      {"group_ldd", given->group_ldd, own_lds && p->d_apart, &to->lds[GROUP_D]}};
  skgemm_status status = SKGEMM_SUCCESS;
  for (const Array *array = arrays; !status && array < arrays + COUNT_OF(arrays); array++) {
    status = take_array(array);
    if (!status && array->words && p->groups.memory)
      status = check_words(array, p, to);
  }
  if (!p->d_apart)
    to->lds[GROUP_D] = to->lds[GROUP_C];
  bool sees_pointers = p->indirect && p->groups.memory == SKGEMM_GROUP_ARRAYS_ON_HOST;
  return status || !sees_pointers ? status : check_host_pointers(p, operands);
}
