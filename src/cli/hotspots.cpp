#include <cli/report_command.h>
#include <tarry/render/text_rankings.h>
#include <tarry/render/text_summary.h>

namespace tarry::cli {
namespace {

class HotspotsCommand final : public ReportCommand {
  void declare_own(Arguments& arguments) override {
    arguments.option(
        "--by", "KIND", "function (the default), line, address, file, module or thread",
        [this](const std::string& text) { own_.by = static_cast<Grouping>(parse_choice(text, kGroupingNames)); });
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
    const Hotspots hotspots = find_hotspots(opened.profile(), selection, own_, opened.findings());
    answer(opened, console,
           {[&](const JsonContext& context) { return hotspots_json(context, hotspots); },
            [&](const Terminal& terminal) {
              const std::string activity = render_activity(selection, terminal);
              return render_hotspots(hotspots, selection.tree, terminal) + (activity.empty() ? "" : "\n" + activity);
            },
            [&](const NextStep& next) {
              const std::vector<Row>& rows = hotspots.ranking.rows;
              if (rows.front().tid) return next.run("hotspots", "--thread " + std::to_string(*rows.front().tid));
              return own_.by == Grouping::File || own_.by == Grouping::Module ? next.run("hotspots")
                                                                              : next.look_into(rows);
            }});
  }

  HotspotsOptions own_;
};

}  // namespace

const CommandEntry kHotspotsCommand{"hotspots", "Show where the time is spent", make_command<HotspotsCommand>};

}  // namespace tarry::cli
