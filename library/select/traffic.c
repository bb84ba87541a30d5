#include "library/select/traffic.h"

#include "kernels/sparse.h"
#include "kernels/tensor_maps.h"

// Of one product, as stored: each part of a complex A stands for two numbers.
static double operand_bytes(const Matrix *matrix, int64_t rows, int64_t k) {
  int64_t length = matrix->form == FORM_SPARSE ? matrix->ld : k;
  double bytes = (double)rows * (double)length * elem_info[matrix->elem].bits / 8;
  return matrix->form & FORM_BLOCKS ? bytes / 2 : bytes;
}

double packing_cycles(const Problem *problem, const Device *device, const Route *route) {
  if (!route_packs(route))
    return 0;
  const ChipCosts *costs = &device->target->costs;
  const MathInfo *math = &math_info[route->math];
  double bytes = 0;
  for (Side side = 0; side < SIDE_COUNT; side++) {
    if (!route->packed[side])
      continue;
    const Matrix *from = operand(problem, side);
    int64_t rows = side == SIDE_A ? route->panel.m : route->panel.n;
    double written = (double)rows * (double)problem->k * math->bytes * math->planes;
    double products = (double)matrix_count(problem, from, route->panel.batch);
    double share = route->packed[side] == from->order ? costs->pack_share : costs->transpose_share;
    bytes += products * (operand_bytes(from, rows, problem->k) + written) / share;
  }
  return costs->pack + bytes * device->card.clock_mhz / device->card.memory_bytes_per_us +
         (is_gated(route) ? costs->idle_fallback : 0);
}

// The extra lines of L2 for each that the copy engine moves, by the lowest bit of `alignment`. A
// matrix that is aligned to less than the engine takes goes another way, which is priced there.
static double skew_of(const ChipCosts *costs, int64_t alignment) {
  int step = __builtin_ctzll((uint64_t)alignment) - __builtin_ctz(MAP_ALIGNMENT);
  return step >= 0 && step < COUNT_OF(costs->skew) ? costs->skew[step] : 0;
}

Traffic measure_traffic(const Problem *p, const Device *device, Math math) {
  const ChipCosts *costs = &device->target->costs;
  double a = operand_bytes(&p->a, p->m, p->k) * math_info[math].planes;
  double b = operand_bytes(&p->b, p->n, p->k) * math_info[math].planes;
  double c = (double)p->m * (double)p->n * elem_info[p->d.elem].bytes *
             (1 + skew_of(costs, p->d.alignment) * costs->skewed_store);
  double held = (double)device->card.l2_bytes * costs->l2_share;
  double excess = a + b > held ? 1 - held / (a + b) : 0;
  double missing = excess * excess * excess;
  double batch = (double)p->batch;
  double all_a = a * (double)matrix_count(p, &p->a, p->batch);
  double all_b = b * (double)matrix_count(p, &p->b, p->batch);
  double across = (p->a.order == ORDER_MN ? all_a : 0) + (p->b.order == ORDER_MN ? all_b : 0);
  double byte = memory_byte_cycles(device);
  return (Traffic){(all_a + all_b + batch * c) * byte,
                   (all_a + all_b - across) * byte,
                   across * byte,
                   {batch * a * missing * byte, batch * b * missing * byte}};
}

// What the copy engine loads of all of an operand in one iteration, and where those lines begin.
typedef struct {
  double lines;
  int64_t alignment; // Only its lowest bit counts.
} Loads;

static Loads loads_along_k(const Solution *s, Side side, const Matrix *matrix, int64_t rows) {
  const MathInfo *math = &math_info[s->math];
  double lines = (double)rows * math->planes * s->tile.k * math->bytes / LINE_BYTES;
  if (is_sparse(s, side))
    lines *= (double)sparse_row_bytes(math->bytes, 1) / SPARSE_DEPTH_BYTES;
  return (Loads){lines, matrix->alignment};
}

// A workgroup's rows take whole lines, from wherever the first of them lies.
static Loads loads_across_k(const Solution *s, Side side, const Matrix *matrix, int64_t rows) {
  int64_t bytes = rows * math_info[s->math].bytes;
  int64_t step = (int64_t)group_rows(s, side) * math_info[s->math].bytes;
  int64_t lines = bytes / step * ceil_div(step, LINE_BYTES) + ceil_div(bytes % step, LINE_BYTES);
  return (Loads){(double)lines * s->tile.k, matrix->alignment | (bytes > step ? step : 0)};
}

Lines loaded_lines(const Problem *p, const ChipCosts *costs, const Solution *s, const Cut *cut) {
  Lines lines = {0};
  for (Side side = 0; side < SIDE_COUNT; side++) {
    const Matrix *matrix = operand(p, side);
    int64_t rows = side == SIDE_A ? p->m : p->n;
    int64_t tiles = side == SIDE_A ? cut->tiles_m : cut->tiles_n;
    Loads loads = matrix->order == ORDER_K ? loads_along_k(s, side, matrix, rows)
                                           : loads_across_k(s, side, matrix, rows);
    double own = loads.lines / (double)(tiles * cluster_size(s));
    double skewed = own * skew_of(costs, loads.alignment);
    lines = (Lines){lines.all + own + skewed, lines.skewed + skewed};
  }
  return lines;
}

double copied_lines(const Problem *p, const Cut *cut) {
  double a = operand_bytes(&p->a, p->m, p->k) * (double)cut->tiles_n;
  double b = operand_bytes(&p->b, p->n, p->k) * (double)cut->tiles_m;
  return (a + b) * (double)p->batch / LINE_BYTES;
}

// For one reading of the operand. The engine loads a stored line in pieces, and one that is not
// aligned may straddle two lines of L2, which counts as two more.
static double page_lines(const Matrix *matrix, int64_t rows, int64_t k) {
  enum { PAGE_BYTES = 4096 };
  bool along_k = matrix->order == ORDER_K;
  int64_t bytes = elem_info[matrix->elem].bytes;
  int64_t length = (along_k ? k : rows) * bytes;
  int64_t pieces = ceil_div(length, LINE_BYTES);
  double straddles = (double)max64(length - pieces * matrix->alignment, 0) / LINE_BYTES;
  double stored_lines = PAGE_BYTES / (double)max64(matrix->ld * bytes, length);
  return smaller(stored_lines, (double)(along_k ? rows : k)) * ((double)pieces + 2 * straddles);
}

double crowded_cycles(const Problem *p, const ChipCosts *costs, const Cut *cut, int units) {
  const int64_t readers[SIDE_COUNT] = {cut->tiles_n, cut->tiles_m};
  double side_by_side = larger(units / (double)(cut->tiles_m * cut->tiles_n), 1);
  double most = 0;
  for (Side side = 0; side < SIDE_COUNT; side++) {
    double apart = smaller((double)matrix_count(p, operand(p, side), p->batch), side_by_side);
    double readings = (double)readers[side] * (double)p->batch / apart;
    int64_t rows = side == SIDE_A ? p->m : p->n;
    most = larger(most, readings * page_lines(operand(p, side), rows, p->k));
  }
  return most * costs->page_line;
}
