#include <fmt/core.h>

#include <cli/report_command.h>
#include <tarry/base/text.h>
#include <tarry/formats/dot/dot.h>
#include <tarry/formats/svg/svg.h>
#include <tarry/render/text_diff.h>

namespace tarry::cli {
namespace {

enum class DiffForm : uint8_t { Text, Svg, Dot };
constexpr std::array<std::string_view, 3> kDiffFormNames{"text", "svg", "dot"};

double parse_percentage(std::string_view text) {
  if (text.ends_with('%')) text.remove_suffix(1);
  const double percent = parse_whole<double>(text).value_or(-1);
  const bool is_valid = percent >= 0;
  if (!is_valid) fail("write it as a percentage, such as 5%", ErrorKind::Usage);
  return percent / 100;
}

class DiffCommand final : public ReportCommand {
  void declare_own(Arguments& arguments) override {
    arguments.positional("AFTER", "The profile that FILE is compared with",
                         [this](const std::string& path) { after_path_ = path; });
    arguments.option("--fail-above", "PERCENT", "Exit with 4 if a growth beyond noise exceeds this share of the total",
                     [this](const std::string& text) { limit_ = parse_percentage(text); });
    arguments.choice("--format", "FORMAT", "text (the default), svg for a flame graph, or dot for a call graph",
                     kDiffFormNames, [this](size_t index) { form_ = static_cast<DiffForm>(index); });
  }

  void check_own() const override {
    if (after_path_.empty()) fail("diff needs two profiles: tarry diff BEFORE AFTER", ErrorKind::Usage);
    if (json_ && form_ != DiffForm::Text) fail("choose --json or --format", ErrorKind::Usage);
  }

  void report(OpenProfile& before, Console& console) override {
    const std::unique_ptr<OpenProfile> after = or_fail(OpenProfile::open(after_path_, options_));
    if (limit_ && has_answer(before) && has_answer(*after) &&
        before.selection().tree.metric.unit != after->selection().tree.metric.unit) {
      fail(fmt::format("--fail-above needs profiles in one unit, and these weigh {} and {}. Choose with --metric.",
                       before.selection().tree.metric.name, after->selection().tree.metric.name),
           ErrorKind::Usage);
    }
    const Diff diff = before.compare_with(*after, top_);
    is_regression_ =
        has_answer(before) && limit_ && (diff.regression > *limit_ || (diff.total.before == 0 && diff.total.after > 0));
    if (is_regression_) {
      before.findings().push_back(
          {"regression", Severity::Warning,
           diff.total.before == 0
               ? "A growth from nothing is above any --fail-above."
               : fmt::format("A growth of {:.1f}% of the total is beyond noise and above --fail-above.",
                             100 * diff.regression)});
    }
    if (json_) {
      Console::print(diff_json(diff, before.diagnostics()));
    } else if (has_answer(before) && form_ == DiffForm::Dot) {
      write_dot_difference({before.profile(), before.selection().tree}, diff.before_scale,
                           {after->profile(), after->selection().tree}, Console::print);
    } else if (has_answer(before) && form_ == DiffForm::Svg) {
      write_flame_difference(fold_by_name(before.profile(), before.selection().tree), diff.before_scale,
                             fold_by_name(after->profile(), after->selection().tree), diff.metric, Console::print);
    } else if (has_answer(before)) {
      Console::print(render_diff(before.path(), after->path(), diff, console.output_terminal()));
    }
  }

  int answer_status() const override { return is_regression_ ? exit_status::kRegression : exit_status::kAnswer; }

  std::string after_path_;
  std::optional<double> limit_;
  DiffForm form_ = DiffForm::Text;
  bool is_regression_ = false;
};

}  // namespace

const CommandEntry kDiffCommand{"diff", "Show what changed between two profiles, and what is only noise",
                                make_command<DiffCommand>};

}  // namespace tarry::cli
