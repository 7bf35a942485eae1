#include <runtime/stacks/announce_code.h>
#include <runtime/stacks/linked_thread.h>

namespace tarry::runtime {
namespace {

/// A thread takes over the memory of the last one in this process that had its ring.
constinit std::array<LinkedThread*, wire::kRingCount> threads_by_ring{};
constinit thread_local bool was_refused = false;

}  // namespace

LinkedThread* LinkedThread::link_calling_thread() {
  own = nullptr;
  wire::LinkControl* control = link_control();
  // Without its ids, the recorder could not tell whose events these are.
  if (control == nullptr || was_refused || is_forbidden(SYS_getpid) || is_forbidden(SYS_gettid) || !recorder_is_there())
    return nullptr;
  const uint32_t image = register_image(*control);
  if (const std::optional<uint32_t> ring = claim_ring(*control, image)) {
    LinkedThread*& thread = threads_by_ring[*ring];
    if (thread == nullptr) thread = map_zeros<LinkedThread>();
    if (thread != nullptr && thread->writer_.open(*control, *ring)) {
      thread->image_ = image;
      thread->stack_.reset();
      return own = thread;
    }
  }
  was_refused = true;
  ++control->lost_threads;
  return nullptr;
}

void LinkedThread::define_stack(uint32_t slot) {
  const uint32_t shared = stack_.take_unchanged();
  const std::span<const TrackedFrame> fresh = stack_.frames().subspan(shared);
  for (const TrackedFrame& frame : fresh)
    announce_code(frame.registers.address & ~wire::kSignalFrameBit, writer_, stack_.spare_stack());
  const auto header = std::bit_cast<uint64_t>(wire::StackHeader{static_cast<uint16_t>(slot), stack_.end(), shared});
  writer_.put_long(wire::EventKind::Stack, fresh.size() + 1,
                   [&](uint64_t index) { return index == 0 ? header : fresh[index - 1].registers.address; });
  sent_[slot] = stack_.hash();
}

}  // namespace tarry::runtime
