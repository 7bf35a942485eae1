#include <algorithm>

#include <fmt/format.h>

#include <tarry/base/error.h>
#include <tarry/record/templates.h>

namespace tarry {
namespace {

struct TemplateAlias {
  std::string_view abbreviation;
  std::string_view in_instruments;
  Template own;
};

constexpr auto kAliases = std::to_array<TemplateAlias>({
    {"time", "Time Profiler", Template::Time},
    {"", "CPU Profiler", Template::Time},
    {"wall", "System Trace", Template::Wall},
    {"sys", "System Trace", Template::Wall},
    {"io", "File Activity", Template::Wall},
    {"counters", "CPU Counters", Template::Counters},
    {"alloc", "Allocations", Template::Alloc},
    {"", "Leaks", Template::Alloc},
    {"causal", "causal", Template::Causal},
    {"coz", "causal", Template::Causal},
    {"calls", "calls", Template::Calls},
    {"xray", "calls", Template::Calls},
});

constexpr std::array<std::string_view, kTemplateNames.size()> kPurposes{
    "CPU time (the default)",
    "Each thread's whole time: running, waiting for a CPU or blocked",
    "CPU time, with cycles, misses, page faults or the events of --event",
    "Every allocation: who holds memory at the peak, and who leaks",
    "Experiments that tell how much the program would gain from a faster line",
    "Every call of an instrumented program, with its duration"};

const TemplateAlias* find_alias(const std::string& name) {
  const std::string wanted = lower_case(name);
  const auto* found = std::ranges::find_if(kAliases, [&](const TemplateAlias& alias) {
    return wanted == alias.abbreviation || wanted == lower_case(alias.in_instruments);
  });
  return found != kAliases.end() && !name.empty() ? found : nullptr;
}

}  // namespace

Template template_named(const std::string& name) {
  const TemplateAlias* alias = find_alias(name);
  if (alias != nullptr) return alias->own;
  fail(fmt::format("there is no template {}. Choose from {}.", shell_quote(name), fmt::join(kTemplateNames, ", ")),
       ErrorKind::Usage);
}

SamplerKind sampler_named(const std::string& name) {
  const auto* found = std::ranges::find(kSamplerNames, name);
  if (found != kSamplerNames.end()) return static_cast<SamplerKind>(found - kSamplerNames.begin());
  fail(fmt::format("there is no sampler {}. Choose from {}.", shell_quote(name), fmt::join(kSamplerNames, ", ")),
       ErrorKind::Usage);
}

std::string instruments_template(const std::string& name) {
  const TemplateAlias* alias = find_alias(name);
  return alias != nullptr ? std::string(alias->in_instruments) : name;
}

std::string describe_templates() {
  std::string text;
  for (size_t index = 0; index < kTemplateNames.size(); ++index) {
    std::vector<std::string> others;
    for (const TemplateAlias& alias : kAliases) {
      if (alias.own != static_cast<Template>(index)) continue;
      for (const std::string_view name : {alias.abbreviation, alias.in_instruments}) {
        if (!name.empty() && name != kTemplateNames[index] && std::ranges::count(others, shell_quote(name)) == 0) {
          others.push_back(shell_quote(name));
        }
      }
    }
    text +=
        fmt::format("{:10}{}\n{:10}Also: {}\n", kTemplateNames[index], kPurposes[index], "", fmt::join(others, ", "));
  }
  return text;
}

}  // namespace tarry
