#include <algorithm>
#include <filesystem>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <tarry/base/text.h>
#include <tarry/record/process/tool.h>
#include <tarry/workflow/cargo_build.h>

namespace tarry {
namespace {

using nlohmann::json;

bool has_harness(const CargoOptions& options) { return options.kind != "bin" && options.kind != "example"; }

ToolResult run_cargo(std::vector<std::string> words, std::vector<std::string> settings = {}) {
  const char* cargo = std::getenv("CARGO");
  words.insert(words.begin(), cargo != nullptr ? cargo : "cargo");
  return run_tool({std::move(words), std::move(settings), true});
}

std::vector<std::string> with_manifest(std::vector<std::string> words, const CargoOptions& options) {
  if (!options.manifest.empty()) words.insert(words.end(), {"--manifest-path", options.manifest});
  return words;
}

/// `words` are followed by those that choose the build, so that the run finds that very build.
std::vector<std::string> with_choices(std::vector<std::string> words, const CargoOptions& options) {
  words.insert(words.end(), {"--profile", options.profile});
  if (options.kind == "lib") words.emplace_back("--lib");
  if (!options.target.empty()) words.insert(words.end(), {"--" + options.kind, options.target});
  if (!options.triple.empty()) words.insert(words.end(), {"--target", options.triple});
  words.insert(words.end(), options.flags.begin(), options.flags.end());
  return with_manifest(std::move(words), options);
}

std::vector<std::string> debug_settings(const CargoOptions& options) {
  const std::string prefix = cargo_variable("profile." + options.profile);
  return {prefix + "_DEBUG=true", prefix + "_STRIP=false"};
}

/// The platforms that the executable may be for. Cargo's configuration can choose one, and then names a folder for it.
std::vector<std::string> possible_triples(const std::string& executable, const std::string& target_folder) {
  std::vector<std::string> triples{*std::filesystem::path(executable).lexically_relative(target_folder).begin()};
  const std::string version = run_cargo({"-vV"}).output;
  for (const std::string_view line : split(version, '\n')) {
    if (line.starts_with("host: ")) triples.emplace_back(trim(line.substr(line.find(' '))));
  }
  return triples;
}

/// Fills in `program.launch`. Returns Cargo's status.
int ask_how_to_launch(CargoOptions options, CargoProgram& program) {
  if (options.kind != "lib") options.target = program.name;
  const std::string verb = options.kind == "bench" ? "bench" : "test";
  // In this form, the warnings that the build has shown already go to standard output.
  std::vector<std::string> words =
      with_choices({has_harness(options) ? verb : "run", "--message-format=json"}, options);
  words.emplace_back("--");
  words.insert(words.end(), options.arguments.begin(), options.arguments.end());
  std::vector<std::string> settings = debug_settings(options);
  std::vector<std::string> triples = possible_triples(program.executable, program.target_folder);
  if (!options.triple.empty()) triples.push_back(options.triple);
  for (const std::string& triple : triples) settings.push_back(runner_setting(triple));
  const ToolResult run = run_cargo(words, settings);
  if (run.status != 0) return run.status;
  const std::optional<RunnerCall> call = find_runner_call(run.output);
  if (!call) fail("Cargo did not hand " + program.name + " to tarry as its runner, so it was not recorded");
  program.launch = *call;
  std::erase_if(program.launch.environment, [&](const std::string& setting) {
    const size_t equals = setting.find('=');
    const char* own = std::getenv(setting.substr(0, equals).c_str());
    return std::ranges::count(settings, setting) > 0 || (own != nullptr && setting.substr(equals + 1) == own);
  });
  return 0;
}

std::vector<json> executables_in(const std::string& messages, const CargoOptions& options) {
  std::vector<json> artifacts;
  for (const std::string_view line : split(messages, '\n')) {
    // A procedural macro may print anything between Cargo's messages.
    json message = json::parse(line, nullptr, false);
    if (!message.is_object() || message["reason"] != "compiler-artifact" || !message["executable"].is_string())
      continue;
    const json& kind = message["target"]["kind"][0];
    const bool is_library = kind != "bin" && kind != "example" && kind != "bench" && kind != "test";
    if (options.kind == "lib" ? is_library : kind == options.kind) artifacts.push_back(std::move(message));
  }
  return artifacts;
}

json choose_executable(const std::vector<json>& artifacts, const json& workspace, const CargoOptions& options) {
  if (artifacts.empty())
    fail("this package has no program. Choose one with --package, --example, --bench, --test or --lib.",
         ErrorKind::Usage);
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
  fail(fmt::format("there are several programs: {}. Choose one with {}--package.", fmt::join(names, ", "),
                   options.kind == "lib" ? "" : "--" + options.kind + " or "),
       ErrorKind::Usage);
}

}  // namespace

Result<CargoProgram> build_with_cargo(const CargoOptions& options) {
  return guarded([&]() -> CargoProgram {
    std::vector<std::string> words{"build"};
    if (has_harness(options)) words = {options.kind == "bench" ? "bench" : "test", "--no-run"};
    words.emplace_back("--message-format=json-render-diagnostics");
    const ToolResult build = run_cargo(with_choices(words, options), debug_settings(options));
    if (build.status != 0) return {build.status};
    const ToolResult metadata = run_cargo(with_manifest({"metadata", "--format-version=1", "--no-deps"}, options));
    if (metadata.status != 0) return {metadata.status};

    const json workspace = json::parse(metadata.output);
    const json artifact = choose_executable(executables_in(build.output, options), workspace, options);
    CargoProgram program{0, artifact.at("target").at("name"), artifact.at("executable"),
                         workspace.at("target_directory"), artifact.at("profile").at("opt_level") != "0"};
    program.status = ask_how_to_launch(options, program);
    return program;
  });
}

}  // namespace tarry
