#include <cli/reports.h>
#include <tarry/analysis/heap.h>
#include <tarry/render/text_rankings.h>
#include <tarry/render/text_summary.h>

namespace tarry::cli {
namespace {

class HotspotsCommand : public ReportCommand {
 protected:
  void declare_own(Arguments& arguments) override {
    declare_grouping(arguments, own_.by);
    arguments.option("--filter", "TEXT", "Only rows whose name holds TEXT",
                     [this](const std::string& text) { own_.filter = text; });
    arguments.option("--bucket-ms", "MS", "The step of the timeline; the default fits one line",
                     [this](const std::string& text) {
                       options_.query.bucket = parse_duration(text);
                       if (options_.query.bucket == 0U) fail("it must be more than 0", ErrorKind::Usage);
                     });
  }

  void report(OpenProfile& opened, Console& console) override {
    own_.top = top_;
    const Selection& selection = opened.selection();
    const Hotspots hotspots = opened.hotspots(own_);
    answer(opened, console,
           {[&](const JsonContext& context) { return hotspots_json(context, hotspots); },
            [&](const Terminal& terminal) {
              const std::string activity = render_activity(opened.profile(), selection, terminal);
              return render_hotspots(hotspots, selection.tree, terminal) + (activity.empty() ? "" : "\n" + activity);
            },
            [&](const NextStep& next) {
              const std::vector<Row>& rows = hotspots.ranking.rows;
              if (rows.front().tid) return next.run("hotspots", "--thread " + std::to_string(*rows.front().tid));
              if (rows.front().pid) return next.run("hotspots", "--pid " + std::to_string(*rows.front().pid));
              return row_noun(own_.by) == "function" ? next.look_into(rows, hotspots.threads) : next.run("hotspots");
            }});
  }

  HotspotsOptions own_;
};

/// `tarry FILE`: hotspots, unless another report fits the file better.
class FittingCommand final : public HotspotsCommand {
  bool needs_samples() const override { return !shows_contents_; }

  void report(OpenProfile& opened, Console& console) override {
    shows_contents_ = opened.profile().outline.is_only_outline;
    // The other reports would ignore these flags.
    const bool is_plain = own_.filter.empty() && !opened.query().bucket;
    const auto is_by = [&](Grouping other) { return own_.by == Grouping::Function || own_.by == other; };
    if (shows_contents_) {
      answer(opened, console, contents_report(opened, top_));
    } else if (is_plain && is_by(Grouping::Line) && opened.profile().experiments.were_tried &&
               !opened.query().leaves_out_samples() && opened.query().metric.empty()) {
      answer(opened, console, causal_report(opened, {}, top_));
    } else if (is_plain && is_by(Grouping::Thread) && opened.profile().trace.is_trace && opened.query().root.empty() &&
               opened.query().collapse.empty() && opened.query().metric.empty()) {
      answer(opened, console, calls_report(opened, {.by_thread = own_.by == Grouping::Thread, .top = top_}));
    } else if (is_plain && is_heap_metric(opened.selection().tree.metric)) {
      answer(opened, console, heap_report(opened, {own_.by, top_}));
    } else {
      HotspotsCommand::report(opened, console);
    }
  }

  bool shows_contents_ = false;
};

}  // namespace

const CommandEntry kHotspotsCommand{"hotspots", "Show where the time is spent", make_command<HotspotsCommand>};
const CommandEntry kFittingCommand{"FILE", "Show the report that fits the file", make_command<FittingCommand>};

}  // namespace tarry::cli
