#pragma once

#include <vector>

#include <tarry/base/error.h>
#include <tarry/workflow/cargo_runner.h>

namespace tarry {

struct CargoOptions {
  /// "bin", "example", "bench", "test", or "lib" for a library's own tests.
  std::string kind = "bin";
  /// Empty means the one that `cargo run` would choose.
  std::string target;
  std::string profile = "dev";
  std::string manifest;
  /// The platform to build for; empty for the usual one.
  std::string triple;
  /// Passed on to Cargo.
  std::vector<std::string> flags;
  /// The program's.
  std::vector<std::string> arguments;
};

struct CargoProgram {
  /// Cargo's status. Unless it is zero, Cargo has said why and the rest is empty.
  int status = 0;
  std::string name;
  std::string executable;
  std::string target_folder;
  bool is_optimised = false;
  /// How Cargo would start it. Only the settings that differ from tarry's own are there.
  RunnerCall launch;
};

/// Builds with debug information and symbols, whatever the manifest says.
Result<CargoProgram> build_with_cargo(const CargoOptions& options);

}  // namespace tarry
