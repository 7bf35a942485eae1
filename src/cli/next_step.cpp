#include <algorithm>

#include <fmt/core.h>

#include <cli/next_step.h>
#include <tarry/base/printable.h>
#include <tarry/base/text.h>

namespace tarry::cli {

std::string NextStep::run(std::string_view command, std::string_view flags) const {
  return fmt::format("tarry {} {}{}{}{}", command, shell_quote(opened_.path()), carried_, flags.empty() ? "" : " ",
                     flags);
}

std::string NextStep::run_on(std::string_view command, std::string_view function, std::string_view flags) const {
  const Profile& profile = opened_.profile();
  const std::string bare = bare_name(function);
  const bool bare_is_enough = guarded([&] {
                                Diagnostics unused;
                                const FunctionSet found =
                                    match_function(profile, bare, opened_.query().inlines, unused);
                                return !found.empty() && profile[profile[found.members().front()].name] == function;
                              }).value_or(false);
  return run(command, fmt::format("--function {}{}{}", shell_quote(bare_is_enough ? bare : function),
                                  flags.empty() ? "" : " ", flags));
}

std::string NextStep::look_into(const std::vector<Row>& rows, const std::vector<ThreadStates>& threads) const {
  if (!threads.empty() && threads.front().blocked > threads.front().running &&
      !threads.front().main_reason().in.empty()) {
    return run_on("callgraph", threads.front().main_reason().in, "--invert");
  }
  const auto row = std::ranges::find(rows, false, &Row::is_marker);
  if (row == rows.end()) return run("hotspots", "--by thread");
  // Without lines, its callers say more than its instructions.
  return row->file.empty() ? run_on("callgraph", row->name, "--invert")
                           : run_on("annotate", row->name, "--mode source");
}

std::string render_next(std::string_view command, const Terminal& terminal) {
  return fmt::format("\n{} {}\n", terminal.paint("Next:", Style::Faint), printable(command));
}

}  // namespace tarry::cli
