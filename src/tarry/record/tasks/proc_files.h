#pragma once

// What /proc says about a thread, none of which disturbs it. Each answer is empty once the thread has ended.

#include <sys/types.h>

#include <array>
#include <vector>

#include <tarry/base/address.h>
#include <tarry/base/file.h>

namespace tarry {

struct ThreadState {
  std::string name;
  /// As `ps` shows it: R is running or ready to, t is stopped by a tracer, and Z is ended.
  char letter = 0;
  uint32_t cpu = 0;
  /// Changes with each exec, and is zero during one.
  uint64_t image = 0;
  bool is_exiting = false;
};

/// The scheduler's totals. They lag while the thread runs or waits to.
struct ThreadTimes {
  Nanoseconds running = 0;
  Nanoseconds runnable = 0;
  /// How often it was given a CPU.
  uint64_t turns = 0;

  bool operator==(const ThreadTimes&) const = default;
};

struct BlockedCall {
  /// Negative outside a system call, as in a page fault.
  long number = -1;
  std::array<uint64_t, 6> arguments{};
  /// Zero if the thread has ended, or if this user may not know.
  uint64_t stack_pointer = 0;
  RuntimeAddress pc;
};

/// A small file that is read again and again. It stays open as long as descriptors are plentiful.
class PolledFile {
 public:
  using Buffer = std::array<char, 1024>;

  explicit PolledFile(std::string path) : path_(std::move(path)) {}

  /// Empty if it cannot be read.
  std::string_view read(Buffer& buffer) const;

 private:
  std::string path_;
  mutable Descriptor file_;
};

class ThreadFiles {
 public:
  ThreadFiles(pid_t pid, pid_t tid);

  std::optional<ThreadState> state() const;
  std::optional<ThreadTimes> times() const;
  /// Empty while the thread runs, or is ready to.
  std::optional<BlockedCall> blocked_call() const;
  /// Whether this user is kept from knowing that.
  bool is_guarded() const;
  /// What an open descriptor refers to: a path, or the likes of "socket:[123]".
  std::string describe_descriptor(uint64_t number) const;

 private:
  std::string folder_;
  PolledFile state_;
  PolledFile times_;
  PolledFile call_;
};

/// The id that the system gave out last.
class NewestId {
 public:
  pid_t read() const;

 private:
  PolledFile file_{"/proc/loadavg"};
};

struct Lineage {
  pid_t process = 0;
  pid_t parent = 0;
};

std::optional<Lineage> lineage_of(pid_t tid);
/// Empty while a new program's arguments are not in place yet.
std::vector<std::string> command_line_of(pid_t pid);
/// Of all its threads, ended ones too. Any user may ask.
std::optional<Nanoseconds> cpu_time_of_process(pid_t pid);
/// Why /proc cannot be trusted to mean the processes that tarry means; empty if it can.
std::string obstacle_to_reading_proc();
/// A file in /proc/sys/kernel; empty if there is none.
std::string kernel_setting(const std::string& name);
/// The entries of /proc or of a task folder, in order.
std::vector<pid_t> ids_in(const std::string& folder);

}  // namespace tarry
