// Files, pipes, sockets, poll and epoll.
//
// A wait that another of the program's threads ends is a dependency. One that a disk, a timeout or another program ends
// takes real time, and is itself worth an experiment. It counts as the former if a thread began the opposite transfer
// meanwhile, unless the descriptor shows that it cannot be. The C library's own writes are not seen, so a wait on a
// pipe that the program made always counts so.

#include <netinet/in.h>
#include <runtime/causal/forwarding.h>
#include <sys/stat.h>

namespace tarry::runtime {
namespace {

/// Nothing unless it is an Internet socket. `call` is getsockname or getpeername.
std::optional<uint16_t> port_of(long call, long descriptor) {
  sockaddr_in6 address{};  // The port lies in the same place for both families.
  socklen_t size = sizeof address;
  if (system_call(call, descriptor, &address, &size) != 0) return std::nullopt;
  if (address.sin6_family != AF_INET && address.sin6_family != AF_INET6) return std::nullopt;
  return address.sin6_port;
}

void note_own_port(long descriptor) {
  const std::optional<uint16_t> port = board != nullptr ? port_of(SYS_getsockname, descriptor) : std::nullopt;
  if (port) board->own_ports.add(*port);
}

struct stat status_of(long descriptor) {
  struct stat status{};
  system_call(SYS_fstat, descriptor, &status);
  return status;
}

/// `result` is that of the call that made the pair of descriptors at `address`.
long note_own_pipe(long result, long address) {
  if (static_cast<int>(result) != 0 || board == nullptr) return result;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): every argument is passed on as an integer.
  for (const int end : *reinterpret_cast<const int(*)[2]>(address)) board->own_pipes.add(status_of(end).st_ino);
  return result;
}

bool was_ended_by_program(long descriptor, bool saw_opposite) {
  const struct stat status = status_of(descriptor);
  if ((S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)) && board->own_pipes.may_hold(status.st_ino)) return true;
  if (!saw_opposite) return false;
  if (S_ISREG(status.st_mode) || S_ISBLK(status.st_mode) || S_ISCHR(status.st_mode)) return false;
  const std::optional<uint16_t> port = S_ISSOCK(status.st_mode) ? port_of(SYS_getpeername, descriptor) : std::nullopt;
  return !port || board->own_ports.may_hold(*port);
}

template <class Call>
[[gnu::always_inline]] inline long transfer(bool writes, long descriptor, const Call& call) {
  if (!causal_thread.is_on()) return call();
  std::atomic<uint64_t>& own_kind = writes ? board->last_write : board->last_read;
  const std::atomic<uint64_t>& opposite = writes ? board->last_read : board->last_write;
  const auto announced_call = [&] {
    own_kind.store(read_clock(), std::memory_order_relaxed);
    return call();
  };
  return around_wait(true, announced_call, [&](long /*result*/, Nanoseconds started, Nanoseconds now) {
    return now - started < CausalThread::kShortestWait ? opposite > started
                                                       : was_ended_by_program(descriptor, opposite > started);
  });
}

constexpr auto kIfProgramMadeReady = [](long result, Nanoseconds started, Nanoseconds /*now*/) {
  return static_cast<int>(result) > 0 && board->last_write > started;
};
constexpr auto kByDevice = [](long /*result*/, Nanoseconds /*started*/, Nanoseconds /*now*/) { return false; };

}  // namespace

#define TARRY_READS(name) TARRY_REPLACE(name, return transfer(false, a, call))
#define TARRY_WRITES(name) TARRY_REPLACE(name, return transfer(true, a, call))
#define TARRY_POLLS(name) TARRY_REPLACE(name, return around_wait(true, call, kIfProgramMadeReady))
#define TARRY_USES_DEVICE(name) TARRY_REPLACE(name, return around_wait(true, call, kByDevice))

// NOLINTBEGIN(bugprone-reserved-identifier): those that _FORTIFY_SOURCE calls.
TARRY_READS(__read_chk)
TARRY_READS(__recv_chk)
TARRY_READS(__recvfrom_chk)
TARRY_POLLS(__poll_chk)
TARRY_POLLS(__ppoll_chk)
TARRY_USES_DEVICE(__pread_chk)
TARRY_USES_DEVICE(__pread64_chk)
// NOLINTEND(bugprone-reserved-identifier)

TARRY_READS(read)
TARRY_READS(readv)
TARRY_READS(recv)
TARRY_READS(recvfrom)
TARRY_READS(recvmsg)
TARRY_READS(recvmmsg)
TARRY_READS(preadv2)
TARRY_READS(preadv64v2)
TARRY_READS(eventfd_read)
TARRY_READS(accept)
TARRY_READS(accept4)

TARRY_WRITES(write)
TARRY_WRITES(writev)
TARRY_WRITES(send)
TARRY_WRITES(sendto)
TARRY_WRITES(sendmsg)
TARRY_WRITES(sendmmsg)
TARRY_WRITES(sendfile)
TARRY_WRITES(sendfile64)
TARRY_WRITES(pwritev2)
TARRY_WRITES(pwritev64v2)
TARRY_WRITES(eventfd_write)
TARRY_WRITES(shutdown)

TARRY_REPLACE(connect, const long result = transfer(true, a, call); note_own_port(a); return result)
TARRY_REPLACE(bind, const long result = call(); note_own_port(a); return result)

TARRY_REPLACE(pipe, return note_own_pipe(call(), a))
TARRY_REPLACE(pipe2, return note_own_pipe(call(), a))
TARRY_REPLACE(socketpair, return note_own_pipe(call(), d))

TARRY_POLLS(poll)
TARRY_POLLS(ppoll)
TARRY_POLLS(select)
TARRY_POLLS(pselect)
TARRY_POLLS(epoll_wait)
TARRY_POLLS(epoll_pwait)
TARRY_POLLS(epoll_pwait2)

TARRY_USES_DEVICE(pread)
TARRY_USES_DEVICE(pread64)
TARRY_USES_DEVICE(pwrite)
TARRY_USES_DEVICE(pwrite64)
TARRY_USES_DEVICE(preadv)
TARRY_USES_DEVICE(preadv64)
TARRY_USES_DEVICE(pwritev)
TARRY_USES_DEVICE(pwritev64)
TARRY_USES_DEVICE(fsync)
TARRY_USES_DEVICE(fdatasync)
TARRY_USES_DEVICE(msync)

}  // namespace tarry::runtime
