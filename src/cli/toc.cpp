#include <cli/report_command.h>
#include <tarry/render/text_summary.h>

namespace tarry::cli {
namespace {

class TocCommand final : public ReportCommand {
  bool needs_samples() const override { return false; }

  void report(OpenProfile& opened, Console& console) override {
    const Contents contents = list_contents(opened.profile(), opened.selection());
    answer(opened, console,
           {[&](const JsonContext& context) { return contents_json(context, opened.format_name(), contents); },
            [&](const Terminal& terminal) {
              return render_contents(opened.format_name(), opened.profile(), opened.selection(), contents, top_,
                                     terminal);
            },
            [](const NextStep& next) { return next.run("hotspots"); }});
  }
};

}  // namespace

const CommandEntry kTocCommand{"toc", "List what a profile holds", make_command<TocCommand>};

}  // namespace tarry::cli
