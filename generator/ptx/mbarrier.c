#include "generator/ptx/mbarrier.h"

Cursor emit_cursor(Kernel *k) {
  Value stage = variable(k, i32(0));
  return (Cursor){stage, variable(k, i32(0))};
}

void emit_advance_cursor(Kernel *k, Cursor cursor, int stages) {
  advance(k, cursor.stage, i32(1));
  Operand wrapped = ptx_holds(k, equal(cursor.stage, i32(stages)));
  PTX(k, {"mov.b32"}, {val(cursor.stage), val(i32(0))}, wrapped);
  PTX(k, {"xor.b32"}, {val(cursor.parity), val(cursor.parity), val(i32(1))}, wrapped);
}

Operand mbarrier_at(Kernel *k, int first_byte, Value index) {
  return at(ptx_shared_address(k, scale(k, index, MBARRIER_BYTES)), first_byte);
}

// Warps take turns. Given a barrier for each lane, ptxas would loop over the lanes with a fence in
// each pass, which delays every launch.
void mbarriers_init(Kernel *k, int first_byte, int count, int arrivals) {
  for (int first = 0; first < count; first += k->computing_waves) {
    Value index = add(k, index_of(k, INDEX_WAVE), i32(first));
    Condition has_one = less(index, i32(min_int(count, first + k->computing_waves)));
    Operand mine = ptx_predicate(k, has_one, ptx_elect(k));
    Operand barrier = mbarrier_at(k, first_byte, index);
    PTX(k, {"mbarrier.init.shared::cta.b64"}, {barrier, val(i32(arrivals))}, mine);
  }
}

void mbarrier_wait(Kernel *k, Operand barrier, Value parity, const char *order) {
  Operand over = new_predicate(k);
  Label again = new_label(k, "await_phase");
  place(k, again);
  PTX(k, {"mbarrier.try_wait.parity", order, "shared::cta.b64"}, {over, barrier, val(parity)});
  PTX(k, {"bra.uni"}, {label_operand(again)}, negated(over));
}

void mbarrier_expect(Kernel *k, Operand barrier, Value bytes, Operand guard) {
  PTX(k, {"mbarrier.arrive.expect_tx.shared::cta.b64"}, {symbol("_"), barrier, val(bytes)}, guard);
}

void mbarrier_arrive_after_copies(Kernel *k, Operand barrier) {
  PTX(k, {"cp.async.mbarrier.arrive.noinc.shared::cta.b64"}, {barrier});
}

Value emit_cluster_address(Kernel *k, int byte, Value rank) {
  Value own = ptx_shared_address(k, i32(byte));
  if (!ptx_has_clusters(k))
    return own;
  Value address = new_values(k, TYPE_I32, 1);
  PTX(k, {"mapa.shared::cluster.u32"}, {val(address), val(own), val(rank)});
  return address;
}

Value emit_lane_rank(Kernel *k) {
  return divide_by_constant(k, index_of(k, INDEX_LANE), cluster_size(k->solution)).remainder;
}

void mbarrier_arrive(Kernel *k, Operand cluster_address, Operand guard) {
  const char *space = ptx_has_clusters(k) ? "shared::cluster" : "shared::cta";
  PTX(k, {"mbarrier.arrive", space, "b64"}, {symbol("_"), cluster_address}, guard);
}
