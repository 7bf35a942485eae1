#pragma once

#include <tarry/record/link/queue_reader.h>
#include <tarry/record/link/runtime_link.h>
#include <tarry/record/tasks/process_rows.h>

namespace tarry {

/// Reads the runtime's notices of new programs, and gives each process its name and command.
class ProgramReader {
 public:
  struct News {
    /// None for a process in another PID namespace.
    ProcessId process;
    pid_t pid = 0;
    pid_t parent = 0;
    /// It continues a sentence about the program, and is empty if that has the runtime.
    std::string obstacle;
    std::string path;
  };

  ProgramReader(RuntimeLink& link, ProcessRows& rows) : programs_(link.memory().control.programs), rows_(rows) {}

  /// In the order of their posting.
  std::vector<News> read();

 private:
  News take_in(const wire::ProgramNotice& notice);

  QueueReader<wire::ProgramNotices> programs_;
  ProcessRows& rows_;
};

}  // namespace tarry
