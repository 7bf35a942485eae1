#pragma once

// Cargo has many rules for a program's variables, library path and working folder. So tarry does not copy them: it has
// Cargo start tarry itself as the target's runner, and that writes down how it was started.

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tarry {

/// The first argument of a tarry that is to act as the runner.
constexpr std::string_view kAsRunner = "--as-cargo-runner";

struct RunnerCall {
  std::string folder;
  std::vector<std::string> command;
  /// NAME=VALUE settings.
  std::vector<std::string> environment;
};

/// The setting that makes Cargo use the runner for a target such as "x86_64-unknown-linux-gnu".
std::string runner_setting(std::string_view triple);
/// What the runner prints.
std::string describe_runner_call(std::span<const std::string> command);
/// `output` may have other text around that.
std::optional<RunnerCall> find_runner_call(std::string_view output);

/// As Cargo spells a key of its configuration in the environment.
std::string cargo_variable(std::string_view key);

}  // namespace tarry
