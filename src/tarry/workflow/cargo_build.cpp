#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <tarry/base/text.h>
#include <tarry/record/process/tool.h>
#include <tarry/workflow/cargo_build.h>

namespace tarry {
namespace {

using nlohmann::json;

ToolResult run_cargo(std::vector<std::string> words, const CargoOptions& options) {
  const char* cargo = std::getenv("CARGO");
  words.insert(words.begin(), cargo != nullptr ? cargo : "cargo");
  if (!options.manifest.empty()) words.insert(words.end(), {"--manifest-path", options.manifest});
  std::string prefix = "CARGO_PROFILE_" + options.profile;
  for (char& c : prefix) c = c == '-' ? '_' : static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return run_tool({words, {prefix + "_DEBUG=true", prefix + "_STRIP=false"}, true});
}

std::vector<json> executables_in(const std::string& messages, const CargoOptions& options) {
  std::vector<json> artifacts;
  for (const std::string_view line : split(messages, '\n')) {
    // A procedural macro may print anything between Cargo's messages.
    json message = json::parse(line, nullptr, false);
    if (!message.is_object() || message["reason"] != "compiler-artifact" || !message["executable"].is_string())
      continue;
    if (message["target"]["kind"][0] == options.kind) artifacts.push_back(std::move(message));
  }
  return artifacts;
}

json choose_executable(const std::vector<json>& artifacts, const json& workspace, const CargoOptions& options) {
  if (artifacts.empty())
    fail("this package has no program. Choose one with --package, --example, --bench or --test.", ErrorKind::Usage);
  if (artifacts.size() == 1) return artifacts.front();
  std::vector<json> defaults;
  std::vector<std::string> names;
  for (const json& artifact : artifacts) {
    const json& name = artifact.at("target").at("name");
    names.push_back(name);
    if (std::ranges::any_of(workspace.at("packages"), [&](const json& package) {
          return package.at("id") == artifact.at("package_id") && package.value("default_run", json()) == name;
        })) {
      defaults.push_back(artifact);
    }
  }
  if (defaults.size() == 1 && options.target.empty()) return defaults.front();
  std::ranges::sort(names);
  fail(fmt::format("there are several programs: {}. Choose one with --{} or --package.", fmt::join(names, ", "),
                   options.kind),
       ErrorKind::Usage);
}

}  // namespace

Result<CargoProgram> build_with_cargo(const CargoOptions& options) {
  return guarded([&]() -> CargoProgram {
    std::vector<std::string> words{"build", "--message-format=json-render-diagnostics", "--profile", options.profile};
    if (!options.target.empty()) words.insert(words.end(), {"--" + options.kind, options.target});
    words.insert(words.end(), options.flags.begin(), options.flags.end());
    const ToolResult build = run_cargo(words, options);
    if (build.status != 0) return {build.status};
    const ToolResult metadata = run_cargo({"metadata", "--format-version=1", "--no-deps"}, options);
    if (metadata.status != 0) return {metadata.status};

    const json workspace = json::parse(metadata.output);
    const json artifact = choose_executable(executables_in(build.output, options), workspace, options);
    return {0, artifact.at("target").at("name"), artifact.at("executable"), workspace.at("target_directory"),
            artifact.at("profile").at("opt_level") != "0"};
  });
}

}  // namespace tarry
