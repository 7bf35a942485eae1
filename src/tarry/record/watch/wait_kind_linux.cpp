#include <linux/futex.h>
#include <sys/syscall.h>

#include <tarry/base/text.h>
#include <tarry/record/watch/wait_kind.h>

namespace tarry {
namespace {

constexpr std::string_view kOnLock = "lock";
constexpr std::string_view kOnCondition = "condition";
constexpr std::string_view kOnJoin = "join";
constexpr std::string_view kOnSemaphore = "semaphore";
constexpr std::string_view kOnFile = "file";
constexpr std::string_view kOnNetwork = "network";
constexpr std::string_view kOnChild = "child";
constexpr std::string_view kOnFutex = "futex";
constexpr std::string_view kOnSleep = "sleep";
constexpr std::string_view kOnPoll = "poll";

/// The functions that make a futex call are at most this far from the leaf.
constexpr size_t kInnerFrames = 6;

/// Parts of mangled names, from the C library, the C++ libraries, Rust's and Abseil. The first that fits counts: a
/// condition variable's name often mentions its mutex.
constexpr auto kNameParts = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"pthread_cond_", kOnCondition},
    {"7Condvar", kOnCondition},
    {"7CondVar", kOnCondition},
    {"18condition_variable", kOnCondition},
    {"pthread_mutex_", kOnLock},
    {"pthread_rwlock_", kOnLock},
    {"pthread_barrier_", "barrier"},
    {"sem_wait", kOnSemaphore},
    {"sem_timedwait", kOnSemaphore},
    {"sem_clockwait", kOnSemaphore},
    {"5Mutex", kOnLock},
    {"8RawMutex", kOnLock},
    {"6RwLock", kOnLock},
    {"9RawRwLock", kOnLock},
    {"4mpmc", "channel"},
});
/// The C library's own futex calls do not go through this.
constexpr std::string_view kBareCall = "syscall";

}  // namespace

std::string_view WaitKinds::kind_by_name(const unwind::WalkedFrame& frame) {
  if (frame.region == nullptr) return {};
  const ModuleId module{frame.region->module};
  const FileAddress address = to_file(frame.address, frame.region->bias);
  const auto [kind, is_new] = kinds_.try_emplace({module, address});
  if (!is_new) return kind->second;
  Symbols& symbols = symbols_[module];
  if (!symbols.binary && (symbols.binary = modules_.binary_of(module))) symbols.table = symbols_of(*symbols.binary);
  const Symbol* symbol = symbols.table.find(address);
  if (symbol == nullptr || symbols.binary->overwritten()) return {};
  if (symbol->name == kBareCall) return kind->second = kOnFutex;
  if (symbol->name.ends_with("nanosleep")) return kind->second = kOnSleep;
  if (symbol->name.ends_with("poll")) return kind->second = kOnPoll;
  for (const auto& [part, meaning] : kNameParts) {
    if (contains(symbol->name, part)) return kind->second = meaning;
  }
  return {};
}

std::string_view WaitKinds::kind_of_futex(const BlockedCall& call, std::span<const unwind::WalkedFrame> frames) {
  const auto operation = static_cast<int>(call.arguments[1]);
  const auto expected = static_cast<uint32_t>(call.arguments[2]);
  const int command = operation & FUTEX_CMD_MASK;
  if (command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET)
    return command == FUTEX_WAIT_REQUEUE_PI ? kOnCondition : kOnLock;
  for (const unwind::WalkedFrame& frame : frames.first(std::min(frames.size(), kInnerFrames))) {
    const std::string_view kind = kind_by_name(frame);
    if (!kind.empty() && kind != kOnFutex && kind != kOnSleep && kind != kOnPoll) return kind;
  }
  // A stripped C library has no names for these. A join waits on a shared word that holds the other thread's id, a
  // contended lock holds 2, and an empty semaphore 0.
  if ((operation & FUTEX_PRIVATE_FLAG) == 0 && expected > 2 && expected <= FUTEX_TID_MASK) return kOnJoin;
  if (expected == 2) return kOnLock;
  const bool is_bare = frames.empty() || kind_by_name(frames.front()) == kOnFutex;
  return expected == 0 && command == FUTEX_WAIT_BITSET && !is_bare ? kOnSemaphore : kOnFutex;
}

std::string_view WaitKinds::kind_of(const BlockedCall& call, const ThreadFiles& files,
                                    std::span<const unwind::WalkedFrame> frames) {
  switch (call.number) {
    case -1:
      return "page fault";
    case SYS_futex:
      return kind_of_futex(call, frames);
    case SYS_restart_syscall: {
      // Sleeps, polls and futex waits go on this way after Ctrl-Z, with their arguments still in place.
      const std::string_view kind = frames.empty() ? "" : kind_by_name(frames.front());
      return kind == kOnSleep || kind == kOnPoll ? kind : kind_of_futex(call, frames);
    }
    case SYS_flock:
    case SYS_fcntl:
      return kOnLock;
    case SYS_semop:
    case SYS_semtimedop:
      return kOnSemaphore;
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
    case SYS_rt_sigsuspend:
    case SYS_rt_sigtimedwait:
#ifdef SYS_pause
    case SYS_pause:
#endif
      return kOnSleep;
    case SYS_ppoll:
    case SYS_pselect6:
    case SYS_epoll_pwait:
    case SYS_epoll_pwait2:
    case SYS_io_uring_enter:
#ifdef SYS_poll
    case SYS_poll:
    case SYS_select:
    case SYS_epoll_wait:
#endif
      return kOnPoll;
    case SYS_wait4:
    case SYS_waitid:
    case SYS_clone:
    case SYS_clone3:
#ifdef SYS_vfork
    case SYS_vfork:
#endif
      return kOnChild;
    case SYS_accept:
    case SYS_accept4:
    case SYS_recvfrom:
    case SYS_recvmsg:
    case SYS_sendto:
    case SYS_sendmsg:
    case SYS_connect:
    case SYS_recvmmsg:
    case SYS_sendmmsg:
      return kOnNetwork;
    case SYS_read:
    case SYS_readv:
    case SYS_write:
    case SYS_writev:
    case SYS_preadv2:
    case SYS_pwritev2:
    case SYS_sendfile:
    case SYS_splice:
      return files.describe_descriptor(call.arguments[0]).starts_with("socket:") ? kOnNetwork : kOnFile;
    case SYS_openat:
    case SYS_pread64:
    case SYS_pwrite64:
    case SYS_preadv:
    case SYS_pwritev:
    case SYS_fsync:
    case SYS_fdatasync:
    case SYS_getdents64:
    case SYS_newfstatat:
    case SYS_statx:
    case SYS_copy_file_range:
      return kOnFile;
    default:
      return "other";
  }
}

}  // namespace tarry
