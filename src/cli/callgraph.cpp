#include <cli/report_command.h>
#include <tarry/render/text_rankings.h>

namespace tarry::cli {
namespace {

class CallgraphCommand final : public ReportCommand {
  void declare_own(Arguments& arguments) override {
    arguments.option("--function", "NAME", "Show the callers and callees of this function",
                     [this](const std::string& text) { own_.function = as_reported(text); });
    arguments.flag("--tree", "Show call paths, from the roots or from --function", own_.tree);
    arguments.flag("--invert", "Show call paths backwards, from the leaves or from --function", own_.invert);
  }

  void report(OpenProfile& opened, Console& console) override {
    own_.top = top_;
    own_.inlines = opened.query().inlines;
    const Callgraph graph = find_callgraph(opened.profile(), opened.selection(), own_, opened.findings());
    answer(opened, console,
           {[&](const JsonContext& context) { return callgraph_json(context, graph); },
            [&](const Terminal& terminal) { return render_callgraph(graph, opened.selection().tree, terminal); },
            [&](const NextStep& next) {
              if (graph.focus) return next.run_on("annotate", graph.focus->function.name);
              if (graph.tree) return next.run("hotspots");
              return next.run("callgraph", "--tree");
            }});
  }

  CallgraphOptions own_;
};

}  // namespace

const CommandEntry kCallgraphCommand{"callgraph", "Show who calls what, by total time", make_command<CallgraphCommand>};

}  // namespace tarry::cli
