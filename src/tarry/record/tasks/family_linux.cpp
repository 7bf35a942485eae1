#include <unistd.h>

#include <algorithm>

#include <fmt/core.h>

#include <tarry/record/tasks/family.h>

namespace tarry {
namespace {

constexpr pid_t kMostProbes = 1024;
/// Some containers give a made-up newest id, and a full search makes up for that. A slow one is made less often.
constexpr Nanoseconds kSearchInterval = kSecond;

}  // namespace

std::vector<Family::Member> Family::look(Nanoseconds now, const IsKnown& is_known) {
  if (processes_.empty() && !has_orphans_) return {};
  // An id is given out before its entry appears in /proc, so each is tried twice.
  const pid_t first = std::exchange(settled_, std::exchange(newest_, newest_id_.read())) + 1;
  if (now >= next_search_ || newest_ < settled_ || newest_ - first > kMostProbes) {
    if (settled_ == 0) settled_ = newest_;
    std::vector<Member> members = search_everywhere(is_known);
    next_search_ = now + std::clamp(1000 * (monotonic_now() - now), kSearchInterval, 5 * kSearchInterval);
    return members;
  }
  std::vector<Member> members;
  for (pid_t tid = first; tid <= newest_; ++tid) {
    if (const std::optional<Member> member = is_known(tid) ? std::nullopt : adopt(tid)) members.push_back(*member);
  }
  return members;
}

std::vector<Family::Member> Family::search_everywhere(const IsKnown& is_known) {
  const std::vector<pid_t> all = ids_in("/proc");
  std::erase_if(processes_, [&](pid_t pid) { return !std::ranges::binary_search(all, pid); });
  std::vector<Member> members;
  for (const pid_t pid : all) {
    const std::optional<Member> first = processes_.contains(pid) && is_known(pid) ? Member{pid, pid} : adopt(pid);
    if (!first) continue;
    for (const pid_t tid : ids_in(fmt::format("/proc/{}/task", pid))) {
      if (!is_known(tid)) members.push_back({pid, tid, first->parent});
    }
  }
  return members;
}

std::optional<Family::Member> Family::adopt(pid_t tid) {
  const std::optional<Lineage> lineage = lineage_of(tid);
  // tarry is itself a descendant when it records the shell that started it.
  if (!lineage || lineage->process == getpid() || lineage->process == getppid()) return std::nullopt;
  if (processes_.contains(lineage->parent) || (has_orphans_ && lineage->parent == getpid())) add(lineage->process);
  if (!processes_.contains(lineage->process)) return std::nullopt;
  return Member{lineage->process, tid, lineage->parent};
}

}  // namespace tarry
