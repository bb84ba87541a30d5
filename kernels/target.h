// A target is a chip's facts and its catalogue of kernels.
#ifndef SKGEMM_KERNELS_TARGET_H
#define SKGEMM_KERNELS_TARGET_H

#include "kernels/solution.h"

typedef enum { ISA_AMDGCN, ISA_PTX, ISA_COUNT } Isa;

// The chip's best-known card, for what a runtime does not report.
typedef struct {
  int cus, xcds;
  int64_t l2_bytes;
  double clock_mhz;
  double memory_bytes_per_us;
} Card;

// What the cost model knows of a chip, whatever the kernel. Times are in cycles.
typedef struct {
  float memory_share; // Of the card's peak bandwidth, that a kernel can reach.
  float contention;   // The share that is added where memory and arithmetic take equally long.
  float l2_share;     // Of L2, that keeps operands.
  float reread;       // The share of what tiles read again beyond that, that comes from memory,
  float stray_reread; // and the further share where they are streamed, and so out of step in k.
  float stray_once;   // What being so adds to reading an operand whose lines lie across k.
  float split_once;   // The share that splitting any tile adds to moving the operands and D once.
  float short_ring;   // Over its stages, the share that the copy engine adds to lines along k.
  float lopsided;     // What idle CUs add to memory's time, where the busy ones may be neighbours.
  float ragged_store; // For each byte of a workgroup's tile, when C is stored in words.
  // A line that the copy engine loads, while all CUs load theirs. 0: the chip has none.
  float l2_line;
  float page_line; // The same where all load from one page, whose slice of L2 serves them in turn.
  float skew[3];   // The extra lines for each one, if it is aligned to 16, 32 or 64 bytes only.
  float skewed_line;   // What each of those adds to an iteration.
  float skewed_store;  // And to storing D, in lines.
  float thread_line;   // A line that the threads of an FMA kernel copy, while all CUs copy theirs.
  float least_segment; // With its iterations: the loader needs so long to work out the next.
  float lone_segment;  // A wait in each segment, which workgroups that share a CU can fill.
  float late_start;    // Where a launch leaves no room for the next to set up beside it.
  float arrive;        // Releasing a partial and counting it.
  float arrive_byte;   // For each byte of it.
  float partial_byte;  // For each byte that an average CU stores, while all store theirs.
  float gather;        // The last arriver's start.
  float gather_each;   // For each contributor.
  float gather_byte;   // For each byte that it reads.
  float climb;         // From one level of a tree to the next.
  float climb_byte;    // For each byte of the partial that is stored on the way.
  float ticket;        // Drawing from a queue.
  float reducer;       // The second kernel's start and end.
  float reduce_byte;   // For each byte that a CU reads.
  float pack;          // The pack kernel's start and end.
  float pack_share;    // Of the card's peak bandwidth, that it reaches in a copy,
  float transpose_share; // and in a transpose.
  float idle_fallback;   // The launch of a split's fallback, when that does nothing.
} ChipCosts;

// Another AMD chip that runs a target's instructions, once their code objects name it.
typedef struct {
  const char *name;
  uint8_t elf_machine; // The low byte of e_flags.
  Card card;
} Sibling;

// How batch-invariant mode sums with FMA kernels from some k on: in so many slices, which take runs
// of k in turn. With one slice, a product of few tiles would leave each thread too few sums.
typedef struct {
  int64_t least_k;
  int slices; // 0: always in one.
} DeepOrder;

typedef struct {
  const char *name;
  Isa isa;
  int wave_lanes;
  int shared_bytes;    // The most that one workgroup can have.
  int cu_shared_bytes; // What the workgroups of a CU have between them, if that is more.
  int latency_cycles;  // Of a load from memory, for a generator that orders the instructions.
  // Whole tiles are staggered where k is contiguous and a stride is a multiple of this. 0: never.
  int camping_stride_bytes;
  Card card;
  ChipCosts costs;
  DeepOrder deep_order;
  const Solution *solutions;
  int solution_count;
  const Reducer *reducers; // For each type of sums, by rising number of slices.
  int reducer_count;
  const Packer *packers; // One serves each math.
  int packer_count;
  const Sibling *siblings;
  int sibling_count;
} Target;

// What each of so many resident workgroups can have.
static inline int shared_share(const Target *target, int resident) {
  int all = max_int(target->cu_shared_bytes, target->shared_bytes);
  return min_int(all / resident, target->shared_bytes);
}

// How many partial sums of an element a kernel keeps apart until the end of a segment. A target's
// kernels of one math that keep only one all sum in the same order, the general ones apart. So do
// the FMA kernels that keep as many as its DeepOrder.
static inline int k_slices(const Solution *solution) {
  return solution->waves.k * (solution->family == FAMILY_FMA ? solution->lanes.k : 1);
}

// A target's kernels are numbered from 0: its solutions, its reducers, its packers, the utilities.
static inline int kernel_count(const Target *target) {
  return target->solution_count + target->reducer_count + target->packer_count + UTILITY_COUNT;
}

// An index into the target's packers.
int packer_for(const Target *target, Math math);

extern const Target target_gfx90a, target_gfx942, target_gfx950, target_gfx1100, target_gfx1201,
    target_sm_90a;

// Ends with NULL.
extern const Target *const targets[];

// The one that serves a chip of that name, which may be a sibling. NULL if there is none.
const Target *target_named(const char *name);
// NULL if the name is not one of the target's siblings.
const Sibling *sibling_named(const Target *target, const char *name);

#endif
