#pragma once

#include <wire/link.h>

#include <string>
#include <vector>

#include <tarry/base/file.h>

namespace tarry {

/// How the shared memory appears in /proc/PID/maps.
constexpr const char* kLinkName = "tarry-link";

constexpr const char* kRuntimeDidNotStart =
    "tarry's runtime did not start in the program. It needs a loader that honours LD_PRELOAD, and room under "
    "ulimit -v.";

/// The path of the runtime library for a template, in the build folder or the install prefix. Throws if it is missing.
std::string find_runtime(std::string_view name);

/// The recorder's end of the memory that it shares with the runtime. It belongs to the thread that makes it.
class RuntimeLink {
 public:
  RuntimeLink(std::string_view runtime_name, bool keeps_arguments);
  RuntimeLink(const RuntimeLink&) = delete;
  RuntimeLink& operator=(const RuntimeLink&) = delete;
  ~RuntimeLink() { close(); }

  /// The settings that load the runtime into a program and lead it here. They follow all others, such as `settings`.
  std::vector<std::string> last_settings(std::span<const std::string> settings) const;
  wire::LinkMemory& memory() const { return *reinterpret_cast<wire::LinkMemory*>(map_.bytes().data()); }
  uint32_t ring_count() const { return ring_count_; }

  /// Returns when a ring is filling up, or after `longest`.
  void wait(Nanoseconds longest) const;
  /// The program goes on unrecorded.
  void close() const;

 private:
  Descriptor library_;
  Descriptor file_;
  MemoryMap map_;
  uint32_t ring_count_ = 0;
};

/// How far apart the kernel's ticks are, at which the runtime's timers fire.
Nanoseconds tick_length();

/// Lets the ring's thread go on, if it waits for room.
void wake_writer(wire::RingControl& ring);

}  // namespace tarry
