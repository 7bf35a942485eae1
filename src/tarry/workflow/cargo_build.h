#pragma once

#include <vector>

#include <tarry/base/error.h>

namespace tarry {

struct CargoOptions {
  /// "bin", "example", "bench" or "test".
  std::string kind = "bin";
  /// Empty means the one that `cargo run` would choose.
  std::string target;
  std::string profile = "dev";
  std::string manifest;
  /// Passed on to `cargo build`.
  std::vector<std::string> flags;
};

struct CargoProgram {
  /// Cargo's status. Unless it is zero, Cargo has said why and the rest is empty.
  int status = 0;
  std::string name;
  std::string executable;
  std::string target_folder;
  bool is_optimised = false;
};

/// Builds with debug information and symbols, whatever the manifest says.
Result<CargoProgram> build_with_cargo(const CargoOptions& options);

}  // namespace tarry
