#include <fmt/core.h>

#include <tarry/base/text.h>
#include <tarry/record/link/preload_watch.h>

namespace tarry {

void PreloadWatch::look(Nanoseconds now) {
  constexpr Nanoseconds kInterval = 10 * kMillisecond;
  constexpr Nanoseconds kIntervalForEach = 200 * kMicrosecond;
  for (const ProgramReader::News& news : programs_.read()) {
    if (!news.obstacle.empty()) report(base_name(news.path), news.obstacle);
    if (news.obstacle.empty() && on_program_ && checked_paths_.insert(news.path).second) on_program_(news.path);
  }
  if (now < next_look_) return;
  next_look_ = now + kInterval + processes_.size() * kIntervalForEach;
  for (const Family::Member& member : family_.look(now)) {
    if (!processes_.contains(member.pid)) processes_.emplace(member.pid, Watched{{member.pid, member.pid}});
  }
  for (auto each = processes_.begin(); each != processes_.end();) {
    Watched& watched = each->second;
    const std::optional<ThreadState> state = watched.files.state();
    // A program is judged at the second look, by when any notice of it has come.
    if (state && state->image != 0) {
      const bool is_same = std::exchange(watched.image, state->image) == state->image;
      if (!std::exchange(watched.is_checked, is_same) && is_same) check(each->first, *state);
    }
    each = state ? std::next(each) : processes_.erase(each);
  }
}

void PreloadWatch::check(pid_t pid, const ThreadState& state) {
  const std::string folder = fmt::format("/proc/{}/", pid);
  if (explained_.contains(state.name) || contains(read_file(folder + "environ").value_or(""), wire::kLinkSetting))
    return;
  // A program that has written its title over its environment has the link all the same. tarry's launcher has too.
  const std::string maps = read_file(folder + "maps").value_or("");
  const std::optional<ThreadState> later = ThreadFiles(pid, pid).state();
  if (!maps.empty() && !contains(maps, kLinkName) && later && !later->is_exiting && later->image == state.image) {
    report(state.name,
           "was not started through the C library of a recorded process, so it lacks tarry's runtime. Record it by "
           "itself.");
  }
}

void PreloadWatch::report(std::string_view program, std::string_view obstacle) {
  explained_.emplace(process_name_for(program));
  profile_.report({"not-followed", Severity::Warning,
                   fmt::format("A process is missing from the profile: {} {}", program, obstacle)});
}

}  // namespace tarry
