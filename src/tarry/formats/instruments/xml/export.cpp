#include <algorithm>

#include <fmt/format.h>

#include <tarry/base/error.h>
#include <tarry/base/text.h>
#include <tarry/formats/instruments/instruments.h>
#include <tarry/formats/instruments/sample_rows.h>
#include <tarry/formats/instruments/xml/heap_rows.h>
#include <tarry/formats/instruments/xml/table_of_contents.h>
#include <tarry/formats/instruments/xml/values.h>

namespace tarry {
namespace instruments {
namespace {

/// Reads `trace-query-result`: nodes, each with a schema and then rows whose cells go by position.
class QueryResult final : public XmlHandler {
 public:
  QueryResult(const ReadOptions& options, Profile& profile, SampleSink& sink)
      : options_(options),
        profile_(profile),
        tasks_(profile),
        images_(profile, options),
        values_(profile, images_, tasks_),
        samples_(profile, sink),
        heap_(profile, sink, tasks_) {}

  void open(std::string_view name, const XmlAttributes& attributes) override {
    if (is_in_row_) {
      values_.open(name, attributes);
    } else if (name == "row") {
      is_in_row_ = true;
      values_.begin_row();
      is_heap_row_ = is_wanted_ && !attributes.all().empty() && heap_.begin_row(attributes);
    } else if (name == "node") {
      begin_node(attributes["xpath"]);
    } else if (name == "schema") {
      table_ = attributes["name"];
      mnemonics_.clear();
    }
  }

  void close(std::string_view name, std::string_view text) override {
    if (values_.is_inside_cell()) {
      values_.close(text);
    } else if (is_in_row_) {
      is_in_row_ = false;
      if (is_wanted_) end_row();
    } else if (name == "mnemonic") {
      mnemonics_.emplace_back(trim(text));
    } else if (name == "schema") {
      roles_ = roles_of(table_, mnemonics_);
      kind_ = kind_of_table(table_);
      samples_.begin_table(kind_, {});
      if (is_wanted_) count_rows(0);
    }
  }

  uint64_t rows() const { return rows_; }

  void finish() {
    samples_.finish();
    heap_.finish();
    images_.finish([&](uint64_t pid) { return tasks_.process(pid); });
    tasks_.finish();
    Outline& outline = profile_.outline;
    std::vector<uint64_t> runs;
    std::ranges::transform(outline.runs, std::back_inserter(runs), &Outline::RunEntry::number);
    if (options_.run && std::ranges::count(runs, *options_.run) == 0) {
      fail(fmt::format("it has no run {}, only: {}", *options_.run, fmt::join(runs, ", ")), ErrorKind::Usage);
    }
    if (!options_.run && runs.size() > 1) {
      profile_.report({"several-runs", Severity::Note,
                       fmt::format("This is run {}, the first in the export that has rows. --run chooses among: {}.",
                                   outline.chosen_run, fmt::join(runs, ", "))});
    }
    outline.why_empty = why_empty();
  }

 private:
  /// The path is as in "//trace-toc[1]/run[3]/data[1]/table[4]". A node without a schema has that of the one before.
  void begin_node(std::string_view path) {
    const size_t start = path.find("run[");
    const std::string_view rest = start == std::string_view::npos ? "" : path.substr(start + 4);
    const uint64_t run = parse_unsigned(rest.substr(0, rest.find(']'))).value_or(1);
    Outline& outline = profile_.outline;
    if (std::ranges::count(outline.runs, run, &Outline::RunEntry::number) == 0) outline.runs.push_back({run});
    if (rows_ == 0) outline.chosen_run = options_.run.value_or(run);
    is_wanted_ = run == outline.chosen_run;
  }

  void count_rows(uint64_t count) {
    std::vector<Outline::TableEntry>& tables = profile_.outline.tables;
    const std::string_view name = is_heap_row_ || table_.empty() ? "track detail" : std::string_view(table_);
    if (tables.empty() || tables.back().name != name) tables.push_back({std::string(name), 0});
    tables.back().rows = tables.back().rows.value_or(0) + count;
    rows_ += count;
  }

  void end_row() {
    const std::span<const Value> cells = values_.cells();
    if (is_heap_row_) {
      const auto stack = std::ranges::find(cells, Value::Stack, &Value::kind);
      heap_.end_row(stack != cells.end() ? StackId{low_half(stack->payload)} : StackId());
    } else if (kind_ != TableKind::Other) {
      if (cells.size() != roles_.size()) {
        fail(fmt::format("a row has {} cells, but its table has {} columns", cells.size(), roles_.size()));
      }
      SampleRow row;
      for (size_t column = 0; column < cells.size(); ++column) {
        if (cells[column].kind != Value::Absent) read_cell(roles_[column], cells[column], row);
      }
      samples_.add(row);
    }
    count_rows(1);
  }

  uint64_t expect(const Value& cell, std::initializer_list<Value::Kind> kinds) const {
    if (std::ranges::count(kinds, cell.kind) == 0) {
      fail(fmt::format("its {} table has a layout that tarry does not know", table_));
    }
    return cell.payload;
  }

  void read_cell(Role role, const Value& cell, SampleRow& row) {
    switch (role) {
      case Role::Time:
        row.sample.time = expect(cell, {Value::Number});
        break;
      case Role::Duration:
        row.duration = expect(cell, {Value::Number});
        break;
      case Role::Thread:
        row.sample.thread = {low_half(expect(cell, {Value::Thread}))};
        break;
      case Role::Core:
        row.sample.cpu = low_half(expect(cell, {Value::Number}));
        break;
      case Role::State:
        row.is_running = is_running_state(values_.text(cell));
        break;
      case Role::Weight:
        row.weight = expect(cell, {Value::Time, Value::Number});
        row.weighs_time = cell.kind == Value::Time;
        break;
      case Role::KernelStack:
        row.sample.stack = {low_half(expect(cell, {Value::Stack}))};
        break;
      case Role::Stack:
        row.sample.stack = beneath({low_half(expect(cell, {Value::Stack}))}, row.sample.stack);
        break;
      case Role::SampleType:
        row.is_stackshot = cell.kind == Value::Number && cell.payload == kStackshotType;
        break;
      case Role::Counters:
        expect(cell, {Value::Numbers});
        row.counters = values_.numbers(cell);
        break;
      case Role::Event:
        expect(cell, {Value::Text});
        row.event = values_.text(cell);
        break;
      case Role::ProgramCounter:
        if (const uint64_t address = expect(cell, {Value::Number, Value::ProgramCounter}); is_frame(address)) {
          row.sample.stack = values_.with_leaf_at(row.sample.stack, {address});
        }
        break;
      case Role::Value:
        row.value = values_.real(cell);
        break;
      case Role::IsRatio:
        row.is_ratio = values_.real(cell) != 0;
        break;
      case Role::None:
        break;
    }
  }

  /// The kernel's frames continue the thread's.
  StackId beneath(StackId user, StackId kernel) {
    std::vector<LocationId> frames;
    for (; kernel; kernel = profile_[kernel].caller) frames.push_back(profile_[kernel].location);
    for (const LocationId frame : std::views::reverse(frames)) user = profile_.intern(Stack{user, frame});
    return user;
  }

  std::string why_empty() const {
    const std::vector<Outline::TableEntry>& tables = profile_.outline.tables;
    if (tables.empty())
      return "The export holds no table: its --xpath matched nothing. `xctrace export --toc` lists what there is.";
    if (rows_ == 0) return fmt::format("The export's {} table has no rows.", tables.front().name);
    if (kind_of_table(tables.front().name) != TableKind::Other) return "The export holds only stackshots, not samples.";
    return fmt::format(
        "The export holds a {} table, which tarry does not read. Export time-profile, cpu-profile or "
        "counters-profile, or open the .trace bundle itself.",
        tables.front().name);
  }

  const ReadOptions& options_;
  Profile& profile_;
  TraceTasks tasks_;
  ImageMap images_;
  Values values_;
  SampleRows samples_;
  HeapRows heap_;

  std::string table_;
  TableKind kind_ = TableKind::Other;
  std::vector<std::string> mnemonics_;
  std::vector<Role> roles_;
  uint64_t rows_ = 0;
  bool is_wanted_ = true;
  bool is_in_row_ = false;
  bool is_heap_row_ = false;
};

bool is_table_of_contents(const Input& input) { return contains(input.head(), "<trace-toc"); }

bool sniff_export(const Input& input) {
  return trim(without_byte_order_mark(input.head())).starts_with('<') &&
         (is_table_of_contents(input) || contains(input.head(), "<trace-query-result"));
}

void read_export(Input& input, const ReadOptions& options, Profile& profile, SampleSink& sink) {
  if (is_table_of_contents(input)) {
    TableOfContents contents;
    if (const std::optional<std::string> problem = parse_xml(input.stream(), contents)) fail(*problem);
    return contents.finish(options, profile);
  }
  QueryResult result(options, profile, sink);
  const std::optional<std::string> problem = parse_large_xml(input.stream(), result);
  if (problem && result.rows() == 0) fail(*problem);
  if (problem) report_damage(profile, *problem, "the " + format_count(result.rows(), "row") + " before that");
  result.finish();
}

}  // namespace
}  // namespace instruments

const Format kInstrumentsXmlFormat{
    .name = "instruments-xml", .sniff = instruments::sniff_export, .read = instruments::read_export};

}  // namespace tarry
