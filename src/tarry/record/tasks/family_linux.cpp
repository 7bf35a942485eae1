#include <unistd.h>

#include <fmt/core.h>

#include <tarry/record/tasks/family.h>

namespace tarry {
namespace {

constexpr pid_t kMostProbes = 1024;
/// Some containers give a made-up newest id, and a full search makes up for that.
constexpr Nanoseconds kSearchInterval = kSecond;

}  // namespace

std::vector<Family::Member> Family::look(Nanoseconds now) {
  // An id is given out before its entry appears in /proc, so each is tried twice.
  const pid_t first = std::exchange(settled_, std::exchange(newest_, newest_id_.read())) + 1;
  if (now >= next_search_ || newest_ < settled_ || newest_ - first > kMostProbes) {
    next_search_ = now + kSearchInterval;
    if (settled_ == 0) settled_ = newest_;
    return search_everywhere();
  }
  std::vector<Member> members;
  for (pid_t tid = first; tid <= newest_; ++tid) {
    if (const pid_t pid = adopt(tid)) members.push_back({pid, tid});
  }
  return members;
}

std::vector<Family::Member> Family::search_everywhere() {
  std::erase_if(processes_, [](pid_t pid) { return !lineage_of(pid); });
  for (const pid_t pid : ids_in("/proc")) adopt(pid);
  std::vector<Member> members;
  for (const pid_t pid : processes_) {
    for (const pid_t tid : ids_in(fmt::format("/proc/{}/task", pid))) members.push_back({pid, tid});
  }
  return members;
}

pid_t Family::adopt(pid_t tid) {
  const std::optional<Lineage> lineage = lineage_of(tid);
  // tarry is itself a descendant when it records the shell that started it.
  if (!lineage || lineage->process == getpid() || lineage->process == getppid()) return 0;
  // The orphans of a launched program pass to the recorder.
  if (processes_.contains(lineage->parent) || lineage->parent == getpid()) processes_.insert(lineage->process);
  return processes_.contains(lineage->process) ? lineage->process : 0;
}

}  // namespace tarry
