#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include <fmt/core.h>

#include <tarry/base/error.h>
#include <tarry/base/integer_map.h>
#include <tarry/base/text.h>
#include <tarry/binary/demangle.h>
#include <tarry/formats/folded/folded.h>
#include <tarry/formats/input/lines.h>

namespace tarry {
namespace {

/// Where three stacks in four weigh this much, the weights are time or events, and not counts of samples.
constexpr uint64_t kLargestUsualCount = 1000;

/// Some tools write fractions, as of milliseconds.
struct FoldedWeight {
  uint64_t whole = 0;
  double fraction = 0;
};

struct FoldedLine {
  std::string_view frames;
  FoldedWeight weight;
};

std::optional<FoldedLine> parse_folded_line(std::string_view line) {
  line = trim(line);
  const size_t blank = line.find_last_of(" \t");
  if (blank == std::string_view::npos) return std::nullopt;
  const std::string_view number = line.substr(blank + 1);
  const size_t point = std::min(number.find('.'), number.size());
  const std::optional<uint64_t> whole = parse_whole<uint64_t>(number.substr(0, point));
  const std::optional<double> fraction = point + 1 >= number.size() ? 0 : parse_whole<double>(number.substr(point));
  if (!whole || !fraction || *fraction > 1 || number.find_first_of("eE") != std::string_view::npos) return std::nullopt;
  return FoldedLine{trim(line.substr(0, blank)), {*whole, *fraction}};
}

/// A frame may start with either mark, as XRay's "#9" does.
bool is_remark(std::string_view line) {
  line = trim(line);
  if (!line.starts_with('#') && !line.starts_with("//")) return line.empty();
  return !parse_folded_line(line) || (!contains(line, ";") && line.find(' ') != line.rfind(' '));
}

/// "NAME 12" could be anything, and `-f` replaces what this recognises. So a file without callers needs a telling name.
bool sniff_folded(const Input& input) {
  std::vector<std::string_view> lines = split(without_byte_order_mark(input.head()), '\n');
  if (input.head().size() == PeekableSource::kHeadSize) {
    // One stack may be longer than the head.
    if (lines.size() == 1) return std::ranges::count(input.head(), ';') > 1 && !contains(input.head(), {"\0", 1});
    lines.pop_back();
  }
  std::erase_if(lines, is_remark);
  const auto others =
      static_cast<size_t>(std::erase_if(lines, [](std::string_view line) { return !parse_folded_line(line); }));
  const auto deep =
      static_cast<size_t>(std::ranges::count_if(lines, [](std::string_view line) { return contains(line, ";"); }));
  if (deep == 0) return others == 0 && !lines.empty() && (input.path() == "-" || contains(input.path(), ".folded"));
  return others <= deep || 3 * others <= lines.size();
}

/// One column of a file, by stack.
class FoldedColumn {
 public:
  void add(StackId stack, const FoldedWeight& weight) {
    if (stack.value >= weights_.size()) weights_.resize(stack.value + 1);
    add_weight(weights_[stack.value].whole, weight.whole);
    weights_[stack.value].fraction += weight.fraction;
    has_fractions_ |= weight.fraction > 0;
  }

  /// Whether rounding would lose much of its weights.
  bool is_fine() const {
    const auto stacks = count_if([](const FoldedWeight& weight) { return weight.whole > 0 || weight.fraction > 0; });
    return has_fractions_ && 2 * count_if([](const FoldedWeight& weight) { return weight.whole >= 100; }) < stacks;
  }

  bool holds_counts() const {
    const auto stacks = count_if([](const FoldedWeight& weight) { return weight.whole > 0; });
    const auto heavy = count_if([](const FoldedWeight& weight) { return weight.whole >= kLargestUsualCount; });
    return !has_fractions_ && 4 * heavy < 3 * stacks &&
           count_if([](const FoldedWeight& weight) { return weight.whole > UINT32_MAX; }) == 0;
  }

  /// What one stack loses by rounding goes to the next, so the total is right.
  void emit(size_t metric, uint64_t scale, bool are_counts, SampleSink& sink) const {
    SampleBatch batch;
    std::vector<uint64_t> row(metric + 1, kNoWeight);
    double carried = 0;
    for (uint32_t stack = 0; stack < weights_.size(); ++stack) {
      const double fraction = weights_[stack].fraction * static_cast<double>(scale) + carried;
      const double rounded = std::floor(fraction + 0.5);
      carried = fraction - rounded;
      uint64_t& weight = row.back();
      if (__builtin_mul_overflow(weights_[stack].whole, scale, &weight)) fail("a weight is past 64 bits");
      add_weight(weight, static_cast<uint64_t>(std::max(rounded, 0.0)));
      if (weight == 0) continue;
      batch.add({.stack = {stack}, .count = are_counts ? static_cast<uint32_t>(weight) : 1}, row);
      batch.flush_if_full(sink);
    }
    batch.flush_to(sink);
  }

 private:
  template <class Test>
  ptrdiff_t count_if(const Test& test) const {
    return std::ranges::count_if(weights_, test);
  }

  std::vector<FoldedWeight> weights_;
  bool has_fractions_ = false;
};

class FoldedReader {
 public:
  explicit FoldedReader(Profile& profile) : profile_(profile) {}

  /// A differential file has two weights on each line, but a name can end in a number too. So the first lines are held
  /// until one has a single weight, or the stack of an earlier one, or until there is no doubt.
  void add(std::string_view text, uint64_t number) {
    constexpr size_t kConvincing = 1000;
    if (columns_.empty()) {
      const std::optional<FoldedLine> last = parse_folded_line(text);
      const std::optional<FoldedLine> first = last ? parse_folded_line(last->frames) : std::nullopt;
      if (!last) return skip(number);
      if (first && held_stacks_.size() < kConvincing && held_stacks_.emplace(first->frames).second) {
        held_.emplace_back(text, number);
        return;
      }
      decide(held_.size() >= kConvincing);
    }
    std::array<FoldedWeight, 2> weights;
    for (size_t column = columns_.size(); column > 0; --column) {
      const std::optional<FoldedLine> line = parse_folded_line(text);
      if (!line) return skip(number);
      text = line->frames;
      weights[column - 1] = line->weight;
    }
    const StackId stack = stack_of(text);
    for (size_t column = 0; column < columns_.size(); ++column) columns_[column].add(stack, weights[column]);
  }

  void finish(SampleSink& sink) {
    constexpr uint64_t kFineScale = 1'000'000;
    if (columns_.empty()) decide(held_.size() > 1);
    const bool is_fine = std::ranges::any_of(columns_, &FoldedColumn::is_fine);
    const bool are_counts = std::ranges::all_of(columns_, &FoldedColumn::holds_counts);
    if (!are_counts) profile_.outline.sample_noun = "stack";
    // One name whether or not they are counts, so that files of one program merge and compare.
    for (const std::string name : columns_.size() == 1 ? std::vector{"weight"} : std::vector{"before", "after"})
      profile_.intern(Metric{profile_.outline.main_metric = is_fine ? name + "-millionths" : name, kUnitCount});
    for (size_t column = 0; column < columns_.size(); ++column)
      columns_[column].emit(column, is_fine ? kFineScale : 1, are_counts, sink);
    if (columns_.size() > 1) {
      profile_.outline.left_out_by_default =
          "Each line has two weights, and this shows the second. `tarry counters` shows both, and --metric 0 the "
          "first.";
    }
    if (skipped_ == 0) return;
    profile_.report({"skipped-lines", Severity::Warning,
                     fmt::format("Left out: {} not of the form `root;...;leaf NUMBER`. The first is line {}.",
                                 format_count(skipped_, "line"), first_skipped_)});
  }

 private:
  void decide(bool is_differential) {
    columns_.resize(is_differential ? 2 : 1);
    for (const auto& [text, number] : std::exchange(held_, {})) add(text, number);
  }

  void skip(uint64_t number) {
    if (skipped_++ == 0) first_skipped_ = number;
  }

  StackId stack_of(std::string_view frames) {
    StackId stack;
    for (const std::string_view name : split(frames, ';')) {
      if (name.empty()) continue;
      LocationId& location = locations_[profile_.intern(name).value];
      if (!location) location = profile_.location_of(profile_.intern({}, {frame_named(name)}));
      stack = profile_.intern(Stack{stack, location});
    }
    return stack;
  }

  Profile& profile_;
  IntegerMap<LocationId> locations_;
  /// Empty while their number is unknown.
  std::vector<FoldedColumn> columns_;
  std::vector<std::pair<std::string, uint64_t>> held_;
  std::set<std::string> held_stacks_;
  uint64_t skipped_ = 0;
  uint64_t first_skipped_ = 0;
};

void read_folded(Input& input, const ReadOptions& options, Profile& profile, SampleSink& sink) {
  expect_one_placed_run(options);
  FoldedReader reader(profile);
  uint64_t number = 0;
  for_each_line(input.stream(), [&](std::string_view text, bool is_ended) {
    ++number;
    if (!is_remark(text) && (is_ended || input.stream().damage().empty())) reader.add(text, number);
  });
  reader.finish(sink);
  if (!input.stream().damage().empty()) report_damage(profile, input.stream().damage(), "the stacks before that");
}

}  // namespace

const Format kFoldedFormat{.name = "folded", .sniff = sniff_folded, .read = read_folded, .write = write_folded};

}  // namespace tarry
