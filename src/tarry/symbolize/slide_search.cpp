#include <algorithm>
#include <map>
#include <ranges>

#include <tarry/base/integer_map.h>
#include <tarry/symbolize/slide_search.h>
#include <tarry/unwind/cpu.h>

namespace tarry {
namespace {

/// Slides are whole pages. Those of 16 KiB are among the ones tried.
constexpr uint64_t kSmallestPage = 4096;
/// Bounds addresses times pages. The lightest addresses are left out to meet it.
constexpr uint64_t kMostTrials = 8'000'000;

bool makes_sense(NameSource& names, FileAddress address, bool is_caller) {
  if (!names.function_range(address)) return false;
  const std::optional<FunctionCode> code = is_caller ? names.code_at(address) : std::nullopt;
  if (!code || code->architecture == Architecture::Other) return true;
  const Bytes up_to_return = code->bytes.first(address - code->start + 1);
  if (code->architecture == Architecture::X64) return unwind::kX64.ends_in_call(up_to_return);
  return unwind::kArm64.ends_in_call(
      code->bytes.first(std::min((up_to_return.size() + 3) / 4 * 4, code->bytes.size())));
}

std::string hottest_function(NameSource& names, const std::vector<UnplacedAddress>& addresses, LoadBias slide) {
  std::map<FileAddress, uint64_t> samples;
  for (const UnplacedAddress& each : addresses) {
    const std::optional<FileRange> function = names.function_range(to_file(each.address, slide));
    if (function) samples[function->start] += each.is_caller ? 0 : each.samples;
  }
  const auto hottest = std::ranges::max_element(samples, {}, [](const auto& entry) { return entry.second; });
  const InlineChain chain = hottest != samples.end() ? names.chain_at(hottest->first) : InlineChain();
  return chain.empty() ? "" : chain.front().function;
}

}  // namespace

std::vector<SlideCandidate> rank_slides(ModuleId module, NameSource& names, std::vector<UnplacedAddress> addresses,
                                        size_t top) {
  const FileRange image = names.image().value_or(FileRange());
  const uint64_t pages = (image.size + kSmallestPage - 1) / kSmallestPage;
  if (pages == 0) return {};
  std::ranges::stable_sort(addresses, std::greater(), &UnplacedAddress::samples);
  addresses.resize(std::min<uint64_t>(addresses.size(), kMostTrials / pages));

  struct Votes {
    int64_t inside = 0;
    int64_t explained = 0;
    uint64_t samples = 0;
  };
  IntegerMap<Votes> votes;
  for (const UnplacedAddress& each : addresses) {
    for (uint64_t page = 0; page < pages; ++page) {
      const FileAddress address = image.start + (page * kSmallestPage + each.address.value % kSmallestPage);
      Votes& slide = votes[bias_between(each.address, address).value];
      ++slide.inside;
      if (!makes_sense(names, address, each.is_caller)) continue;
      ++slide.explained;
      slide.samples += each.samples;
    }
  }

  std::vector<std::pair<uint64_t, Votes>> ranked;
  std::ranges::copy_if(votes, std::back_inserter(ranked), [](const auto& entry) { return entry.second.explained > 0; });
  // The system puts executables just above their link address, so among equals the smaller slide is likelier.
  std::ranges::sort(ranked, {}, [](const auto& entry) {
    return std::tuple(entry.second.inside - 2 * entry.second.explained, ~entry.second.samples, entry.first);
  });
  std::vector<SlideCandidate> candidates;
  for (const auto& [slide, vote] : ranked | std::views::take(top == 0 ? ranked.size() : top)) {
    candidates.push_back({module,
                          {slide},
                          static_cast<uint64_t>(vote.inside),
                          static_cast<uint64_t>(vote.explained),
                          hottest_function(names, addresses, {slide})});
  }
  return candidates;
}

}  // namespace tarry
