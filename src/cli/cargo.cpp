#include <algorithm>

#include <cli/page_output.h>
#include <cli/recording_command.h>
#include <tarry/record/xctrace.h>
#include <tarry/render/text_messages.h>
#include <tarry/workflow/cargo_build.h>

namespace tarry::cli {
namespace {

class CargoCommand final : public RecordingCommand {
 public:
  CargoCommand() { opens_page_ = can_show_pages(); }

 private:
  void declare_own(Arguments& arguments) override {
    arguments.begin_group("Cargo");
    for (const std::string kind : {"bin", "example", "bench", "test"}) {
      arguments.option("--" + kind, "NAME", "Record this " + kind + " target",
                       [this, kind](const std::string& name) { choose_target(kind, name); });
    }
    arguments.flag("--lib", "Record the tests of the package's library", [this] { choose_target("lib", ""); });
    arguments.option("--target", "TRIPLE", "Build for this platform",
                     [this](const std::string& text) { cargo_.triple = text; });
    arguments.flag("-r,--release", "Build with the release profile", is_release_);
    arguments.option("--profile", "NAME", "Build with this profile; the default is Cargo's",
                     [this](const std::string& name) { profile_ = name; });
    arguments.option("--manifest-path", "FILE", "The Cargo.toml to use",
                     [this](const std::string& path) { cargo_.manifest = path; });
    arguments.option("-p,--package", "NAME", "The package that has the target",
                     [this](const std::string& name) { cargo_.flags.push_back("--package=" + name); });
    arguments.option("-F,--features", "LIST", "Turn these features on",
                     [this](const std::string& list) { cargo_.flags.push_back("--features=" + list); });
    for (const std::string flag : {"--all-features", "--no-default-features"}) {
      arguments.flag(flag, "As for cargo build", [this, flag] { cargo_.flags.push_back(flag); });
    }
    arguments.flag("--no-open", "Do not open the profile in a browser", [this] { opens_page_ = false; });
  }

  void choose_target(const std::string& kind, const std::string& name) {
    if (!cargo_.target.empty() || cargo_.kind == "lib") fail("only one target can be recorded", ErrorKind::Usage);
    cargo_.kind = kind;
    cargo_.target = name;
  }

  std::string usual_profile() const {
    if (cargo_.kind == "bench") return "bench";
    return cargo_.kind == "test" || cargo_.kind == "lib" ? "test" : "dev";
  }

  Subject choose_subject(Console& console) override {
    if (is_release_ && profile_.value_or("release") != "release")
      fail("give --release or --profile, not both", ErrorKind::Usage);
    cargo_.profile = profile_.value_or(is_release_ ? "release" : usual_profile());
    cargo_.arguments = options_.command;
    if (cargo_.kind == "bench") std::erase(cargo_.arguments, "--bench");  // Cargo adds it, and twice is an error.
    const CargoProgram program = or_fail(build_with_cargo(cargo_));
    if (program.status != 0) return {program.status};
    if (!program.is_optimised) {
      Console::print_aside(
          render_message("note", Style::Cool,
                         "This build is not optimised, so its hotspots are not those of a release. Add --release.",
                         console.error_terminal()));
    }
    if (uses_xctrace_) sign_for_profiling(program.executable);
    const RunnerCall& launch = program.launch;
    options_.command = launch.command;
    options_.environment.insert(options_.environment.begin(), launch.environment.begin(), launch.environment.end());
    return {0, program.name, program.target_folder + "/tarry", launch.folder};
  }

  CargoOptions cargo_;
  std::optional<std::string> profile_;
  bool is_release_ = false;
};

}  // namespace

const CommandEntry kCargoCommand{"cargo", "Build a Cargo target and record it", make_command<CargoCommand>};

}  // namespace tarry::cli
