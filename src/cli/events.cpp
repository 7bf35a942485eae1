#include <cli/report_command.h>
#include <tarry/render/text_summary.h>

namespace tarry::cli {
namespace {

class EventsCommand final : public ReportCommand {
  void report(OpenProfile& opened, Console& console) override {
    const std::vector<MetricTotal> metrics = list_metrics(opened.profile(), opened.tally(), opened.query());
    answer(opened, console,
           {[&](const JsonContext& context) { return metrics_json(context, metrics); },
            [&](const Terminal& terminal) { return render_metrics(metrics, terminal); },
            [](const NextStep& next) { return next.run("hotspots"); }});
  }
};

}  // namespace

const CommandEntry kEventsCommand{"events", "List a profile's metrics", make_command<EventsCommand>};

}  // namespace tarry::cli
