#include <tarry/analysis/callgraph.h>
#include <tarry/analysis/health.h>
#include <tarry/analysis/kernel_entries.h>
#include <tarry/formats/formats.h>
#include <tarry/symbolize/source_files.h>
#include <tarry/workflow/open_profile.h>

namespace tarry {

Result<std::unique_ptr<OpenProfile>> OpenProfile::open(const std::string& path, const OpenOptions& options) {
  return guarded([&] { return std::unique_ptr<OpenProfile>(new OpenProfile(path, options)); });
}

OpenProfile::OpenProfile(std::string path, OpenOptions options)
    : path_(std::move(path)),
      options_(std::move(options)),
      symbolizer_(profile_, options_.symbols),
      tally_(options_.query.window, options_.query.bucket),
      format_(or_fail(read_profile(path_, options_.read, profile_, tally_))) {
  symbolizer_.name_locations();
  selection_ = select(profile_, tally_, options_.query, findings_);
  check_health(profile_, selection_, findings_);
}

Diagnostics OpenProfile::diagnostics() const {
  Diagnostics all = profile_.diagnostics();
  all.insert(all.end(), findings_.begin(), findings_.end());
  return all;
}

Result<std::optional<Annotation>> OpenProfile::annotate(std::string_view function, bool with_source) {
  return guarded([&]() -> std::optional<Annotation> {
    if (selection_.empty()) return std::nullopt;
    const CallTree& tree = selection_.tree;
    const FunctionSet functions = match_function(profile_, function, query().inlines, findings_);
    const std::optional<Row> row = combined_row(profile_, tree, functions, findings_);
    if (!row) return std::nullopt;

    const std::optional<KernelEntries> entries = find_kernel_entries(profile_, tree, functions);
    const CallTree& shown_tree = entries ? entries->tree : tree;
    const FunctionSet& shown = entries ? entries->functions : functions;
    const DecodedBlocks code = symbolizer_.decode_around(locations_in(profile_, shown_tree, shown));
    Annotation annotation = tarry::annotate(profile_, shown_tree, shown, *row, code, query().inlines);
    annotation.shows_kernel_entries = entries.has_value();
    check_annotation(annotation, findings_);
    for (auto& entry : annotation.files) {
      if (!with_source) break;
      const std::string path(profile_[entry.first]);
      SourceFile& file = entry.second;
      const auto binary_confirms = [&] { return symbolizer_.confirms_file(file.module, file.address, path); };
      file.text = read_source(profile_, path, options_.source_roots, binary_confirms);
    }
    return annotation;
  });
}

}  // namespace tarry
