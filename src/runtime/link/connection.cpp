#include <fcntl.h>
#include <runtime/link/connection.h>
#include <runtime/link/link_settings.h>
#include <runtime/link/system.h>
#include <unistd.h>

#include <algorithm>

namespace tarry::runtime {
namespace {

constexpr uint64_t kFirstRingOffset = offsetof(wire::LinkMemory, words);

constinit std::atomic<uint32_t> no_image = 0;
constinit std::atomic<wire::LinkControl*> shared_memory = nullptr;
constinit std::atomic<bool> has_tried = false;
constinit std::atomic<bool> is_in_other_namespace = false;
constinit int32_t first_pid = 0;
constinit int32_t exec_caller = 0;

/// It keeps no descriptor, which the program might close or trip over.
wire::LinkControl* map_link(const char* path) {
  const long file = open_link(path);
  if (file < 0) return nullptr;
  const long address = system_call(SYS_mmap, 0, kFirstRingOffset, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  system_call(SYS_close, file);
  if (address < 0) return nullptr;
  system_call(SYS_madvise, address, kFirstRingOffset, MADV_DONTDUMP);
  return to_pointer<wire::LinkControl>(address);
}

}  // namespace

constinit std::atomic<uint32_t>* detail::image = &no_image;

long open_link(const char* path) {
  const long file = system_call(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  // After the recorder has ended, the path may be another process's file.
  uint64_t magic = 0;
  if (file >= 0) system_call(SYS_pread64, file, &magic, sizeof magic, 0);
  if (file >= 0 && magic != wire::kLinkMagic) system_call(SYS_close, file);
  return magic == wire::kLinkMagic ? file : -1;
}

wire::LinkControl* link_control() { return link_control(environ); }

wire::LinkControl* link_control(char** environment) {
  // The first call comes before the program has threads, but may come before it has an environment.
  if (!has_tried.load(std::memory_order_relaxed) && environment != nullptr) {
    has_tried = true;
    const LinkSetting setting = read_link_setting(environment);
    if (auto* image = setting.path[0] != 0 ? map_zeros_for_each_process<std::atomic<uint32_t>>() : nullptr) {
      detail::image = image;
      first_pid = static_cast<int32_t>(system_call(SYS_getpid));
      exec_caller = setting.exec_caller != 0 ? setting.exec_caller : first_pid;
      shared_memory = map_link(setting.path.data());
    }
  }
  return shared_memory.load(std::memory_order_acquire);
}

wire::RingWords* map_ring(wire::LinkControl& control, uint32_t number) {
  constexpr uint64_t kLongestHop = 16U << 20U;
  constexpr uint64_t kSize = sizeof(wire::RingWords);
  // Remapping nothing of a shared mapping gives a second one, which can reach further into the file than the first.
  long place = to_word(&control);
  for (uint64_t left = kFirstRingOffset + number * kSize; left > 0;) {
    const uint64_t hop = std::min(left, kLongestHop);
    const long longer = system_call(SYS_mremap, place, 0, hop + kSize, MREMAP_MAYMOVE);
    if (place != to_word(&control)) system_call(SYS_munmap, place, kSize);
    if (longer < 0) return nullptr;
    system_call(SYS_munmap, longer, hop);
    place = longer + static_cast<long>(hop);
    left -= hop;
  }
  return to_pointer<wire::RingWords>(place);
}

bool recorder_is_there() {
  const wire::LinkControl* control = shared_memory;
  if (control != nullptr && wire::is_held(control->held_by_recorder)) return true;
  shared_memory = nullptr;
  detail::image->store(0);
  return false;
}

void ring_bell(wire::LinkControl& control) {
  if (control.doorbell.exchange(1) == 0) system_call(SYS_futex, &control.doorbell, FUTEX_WAKE, 1);
}

uint32_t register_image(wire::LinkControl& control) {
  if (uint32_t none = 0; current_image() == 0) detail::image->compare_exchange_strong(none, ++control.images);
  return current_image();
}

int32_t executed_by(int32_t pid) { return pid == first_pid ? exec_caller : 0; }

bool has_foreign_ids() {
  // The first process there cannot see its parent, and those that it forks inherit the answer.
  const bool is_first = system_call(SYS_getppid) == 0;
  // The child of a vfork must not change its parent's answer.
  if (is_first && current_image() == 0) is_in_other_namespace = true;
  return is_first || is_in_other_namespace;
}

}  // namespace tarry::runtime
