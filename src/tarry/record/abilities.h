#pragma once

#include <string>
#include <vector>

namespace tarry {

/// One line of `tarry doctor`.
struct Checkup {
  enum Verdict : uint8_t { Yes, Partly, No };

  std::string topic;
  Verdict verdict = Yes;
  /// What is missing and how to get it.
  std::string detail;
};

/// What this user can record on this machine, found by trying.
std::vector<Checkup> check_machine();

}  // namespace tarry
