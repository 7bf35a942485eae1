// What Coz's header and its Rust crate look up by name.

#include <runtime/causal/forwarding.h>
#include <runtime/link/connection.h>

#include <cstring>

namespace tarry::runtime {
namespace {

enum CounterKind : int { Throughput = 1, Begin = 2, End = 3 };

constinit thread_local OpenCall announced_call;

/// Null if all are taken. Every process finds the same slot for a name.
wire::ProgressSlot* slot_for(wire::CausalBoard& shared, std::string_view name, bool is_latency) {
  uint64_t key = is_latency ? 1 : 0;
  for (const char letter : name) key = mix(key, letter) | 1U;
  for (wire::ProgressSlot& slot : shared.progress) {
    uint64_t seen = 0;
    if (slot.key.compare_exchange_strong(seen, key + 2)) {
      // The end of a long path says the most.
      name.remove_prefix(name.size() - std::min(name.size(), slot.name.size() - 1));
      std::memcpy(slot.name.data(), name.data(), name.size());
      slot.is_latency = is_latency;
      slot.is_ready = true;
      ++shared.progress_count;
      return &slot;
    }
    if (seen == key + 2) return &slot;
  }
  return nullptr;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
TARRY_EXPORT void* _coz_get_counter(int kind, const char* name) {
  wire::LinkControl* control = link_control();
  if (control == nullptr || name == nullptr || kind < Throughput || kind > End) return nullptr;
  wire::ProgressSlot* slot = slot_for(wire::board_of<wire::CausalBoard>(*control), name, kind != Throughput);
  if (slot == nullptr) return nullptr;
  return kind == Begin ? &slot->begins : &slot->ends;
}

TARRY_EXPORT void _coz_add_delays() { meet_others(); }

TARRY_EXPORT void _coz_pre_block() {
  if (causal_thread.is_on()) announced_call = causal_thread.begin_call(caller(), false);
}

TARRY_EXPORT void _coz_post_block(int was_woken) {
  if (!causal_thread.is_on() || announced_call.started == 0) return;
  causal_thread.end_call(std::exchange(announced_call, {}), read_clock(), caller(), was_woken != 0);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

}  // namespace tarry::runtime
