#include <cli/reports.h>
#include <tarry/render/text_metric_tables.h>

namespace tarry::cli {
namespace {

class HeapCommand final : public ReportCommand {
  void declare_own(Arguments& arguments) override {
    declare_grouping(arguments, by_);
    arguments.option("--sort", "METRIC", "Rank by live (the default), peak, bytes or allocations",
                     [this](const std::string& text) { options_.query.metric = text; });
  }

  void report(OpenProfile& opened, Console& console) override {
    answer(opened, console, heap_report(opened, by_, top_));
  }

  Grouping by_ = Grouping::Function;
};

}  // namespace

Renderers heap_report(OpenProfile& opened, Grouping by, size_t top) {
  const MetricTable table = or_fail(opened.heap(by, top));
  return {[table](const JsonContext& context) { return heap_json(context, table); },
          [table, by](const Terminal& terminal) {
            return render_metric_table(table, {}, row_noun(by) == "function" ? "caller of the allocator" : row_noun(by),
                                       terminal);
          },
          [table, by](const NextStep& next) {
            if (table.entries.empty() || row_noun(by) != "function") return next.run("callgraph", "--tree");
            return next.run_on("callgraph", table.entries.front().row.name, "--invert");
          }};
}

const CommandEntry kHeapCommand{"heap", "Show who allocates memory, and who holds it", make_command<HeapCommand>};

}  // namespace tarry::cli
