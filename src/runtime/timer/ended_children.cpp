// Only its parent can learn all the CPU time that a process took: that includes its end, and any program that could not
// be sampled. The C library's other ways to wait are the same system call as wait4.

#include <runtime/link/connection.h>
#include <runtime/link/next_function.h>
#include <runtime/link/system.h>
#include <sys/resource.h>
#include <sys/wait.h>

namespace tarry::runtime {
namespace {

Nanoseconds to_nanoseconds(const timeval& time) { return time.tv_sec * kSecond + time.tv_usec * kMicrosecond; }

TARRY_NEXT NextFunction<pid_t(pid_t, int*, int, rusage*)> next_wait4("wait4");

[[gnu::always_inline]] inline pid_t wait_and_tell(pid_t wanted, int* status, int options, rusage* usage) {
  int own_status = 0;
  rusage own_usage{};
  if (status == nullptr) status = &own_status;
  if (usage == nullptr) usage = &own_usage;
  const pid_t pid = next_wait4(wanted, status, options, usage);
  wire::LinkControl* control = pid > 0 && (WIFEXITED(*status) || WIFSIGNALED(*status)) ? link_control() : nullptr;
  if (control == nullptr || has_foreign_ids()) return pid;
  control->tasks.post([&](wire::TaskNotice& notice) {
    notice = {.kind = wire::TaskNotice::Reaped,
              .pid = pid,
              .parent = static_cast<int32_t>(system_call(SYS_getpid)),
              .cpu_time = to_nanoseconds(usage->ru_utime) + to_nanoseconds(usage->ru_stime)};
  });
  return pid;
}

}  // namespace

TARRY_DEFINE(pid_t, wait, int* status) { return wait_and_tell(-1, status, 0, nullptr); }
TARRY_DEFINE(pid_t, waitpid, pid_t pid, int* status, int options) {
  return wait_and_tell(pid, status, options, nullptr);
}
TARRY_DEFINE(pid_t, wait3, int* status, int options, rusage* usage) {
  return wait_and_tell(-1, status, options, usage);
}
TARRY_DEFINE(pid_t, wait4, pid_t pid, int* status, int options, rusage* usage) {
  return wait_and_tell(pid, status, options, usage);
}

}  // namespace tarry::runtime
