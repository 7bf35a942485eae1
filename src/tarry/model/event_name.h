#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace tarry {

/// The parts of a name such as perf gives: "cycles", "cycles:u", "cpu_core/cycles/P" or "cpu_core/cycles:ppp/".
struct EventName {
  std::string_view unit;
  std::string_view event;
  std::string modifiers;

  explicit EventName(std::string_view name) {
    if (const size_t first = name.find('/'), last = name.rfind('/'); first != last) {
      unit = name.substr(0, first);
      modifiers = name.substr(last + 1);
      name = name.substr(first + 1, last - first - 1);
    }
    event = name.substr(0, name.find(':'));
    modifiers.insert(0, name.substr(std::min(event.size() + 1, name.size())));
  }

  /// Whether it counts on one kind of core of a processor that has several.
  bool is_for_kind_of_core() const {
    return unit.starts_with("cpu_") || unit.starts_with("armv") || unit.starts_with("apple_");
  }
  std::string on_any_core() const { return std::string(event) + (modifiers.empty() ? "" : ":" + modifiers); }

  /// Whether both count on the same cores, and in the same of the program, the kernel and the hypervisor.
  bool has_scope_of(const EventName& other) const {
    const auto is_alike = [&](char level) { return has(level) == other.has(level); };
    return unit == other.unit && is_alike('u') && is_alike('k') && is_alike('h');
  }

 private:
  bool has(char modifier) const { return modifiers.find(modifier) != std::string::npos; }
};

}  // namespace tarry
