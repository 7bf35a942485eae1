#pragma once

#include <functional>
#include <map>

#include <tarry/record/link/program_reader.h>
#include <tarry/record/tasks/family.h>

namespace tarry {

/// Reports the descendants of a program that run without the runtime, so that their absence has a reason.
class PreloadWatch {
 public:
  /// `on_program` is told the path of each binary that runs with the runtime, once.
  using ProgramCheck = std::function<void(const std::string& path)>;

  PreloadWatch(pid_t root, RuntimeLink& link, ProcessRows& rows, Profile& profile, ProgramCheck on_program = {})
      : family_(root), programs_(link, rows), profile_(profile), on_program_(std::move(on_program)) {}

  void look(Nanoseconds now);

 private:
  struct Watched {
    ThreadFiles files;
    uint64_t image = 0;
    bool is_checked = false;
  };

  /// For a program that the runtime did not see being started.
  void check(pid_t pid, const ThreadState& state);
  void report(std::string_view program, std::string_view obstacle);

  Family family_;
  ProgramReader programs_;
  Profile& profile_;
  ProgramCheck on_program_;
  std::map<pid_t, Watched> processes_;
  std::set<std::string> checked_paths_;
  /// The names of those whose absence has a reason already.
  std::set<std::string, std::less<>> explained_;
  Nanoseconds next_look_ = 0;
};

}  // namespace tarry
