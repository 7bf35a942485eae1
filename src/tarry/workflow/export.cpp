#include <deque>

#include <tarry/base/path.h>
#include <tarry/formats/tarry/reader.h>
#include <tarry/workflow/export.h>
#include <tarry/workflow/output.h>

namespace tarry {
namespace {

class BufferedFile {
 public:
  BufferedFile(const std::string& path, bool force) : file_(create_output(path, force)) {}

  TextOutput output() {
    return [this](std::string_view text) {
      constexpr size_t kWriteSize = 1U << 16U;
      pending_ += text;
      if (pending_.size() >= kWriteSize) flush();
    };
  }
  void flush() { file_->write(std::exchange(pending_, {})); }
  void keep() { file_->keep(); }

 private:
  std::unique_ptr<OutputFile> file_;
  std::string pending_;
};

}  // namespace

Result<void> check_export(OpenProfile& opened, const Format& format) {
  return guarded([&] {
    const Query& query = opened.query();
    const bool is_copy = &format == &kTarryFormat;
    if (is_copy &&
        (!query.root.empty() || !query.collapse.empty() || (!query.inlines && !opened.profile().trace.is_trace)))
      fail("that format keeps whole stacks. Give --root, --collapse or --no-inlines to its reports.", ErrorKind::Usage);
    if (is_copy && opened.has_single_calls() && query.window != TimeWindow())
      fail("that format keeps whole calls. Give --window-ms to its reports.", ErrorKind::Usage);
    if (format.holds_experiments) expect_whole_program(query);
    if (format.holds_experiments ||
        (is_copy && opened.profile().experiments.were_tried && !query.leaves_out_samples())) {
      // Even experiments that say nothing alone may be combined with others.
      opened.findings().clear();
      if (opened.profile().experiments.list.empty()) opened.causal({}, 1);
    }
    if (format.needs_single_calls && !opened.has_single_calls() && !opened.selection().empty()) {
      opened.findings().push_back(
          {"no-calls", Severity::Error,
           "That format needs a trace of single calls. Record one with: tarry record -t calls"});
    }
  });
}

Result<void> export_profile(OpenProfile& opened, const Format& format, const TextOutput& output) {
  return guarded([&] {
    if (format.write != nullptr) return format.write(opened.profile(), opened.selection().tree, output);
    or_fail(opened.check_replay());
    if (&format == &kTarryFormat) {
      opened.load_hot_code();
      opened.narrow_heap_history();
    }
    or_fail(opened.replay(
        *format.write_events({opened.profile(), opened.selection().tree, output, opened.has_single_calls()})));
  });
}

Result<void> export_to_path(OpenProfile& opened, const Format& format, const std::string& path, bool force) {
  namespace fs = std::filesystem;
  return guarded([&] {
    expect_other_file(opened.path(), path);
    std::deque<BufferedFile> files;
    if (format.write_files == nullptr) {
      or_fail(export_profile(opened, format, files.emplace_back(path, force).output()));
    } else {
      if (std::error_code error; !fs::create_directories(to_path(path), error) && error)
        fail("cannot make the folder " + path + ": " + error.message());
      format.write_files(opened.profile(), opened.selection().tree, [&](const std::string& name) {
        return files.emplace_back((to_path(path) / name).string(), force).output();
      });
    }
    for (BufferedFile& file : files) file.flush();
    for (BufferedFile& file : files) file.keep();
  });
}

}  // namespace tarry
