#pragma once

#include <tarry/analysis/annotate.h>
#include <tarry/analysis/calls.h>
#include <tarry/analysis/causal.h>
#include <tarry/analysis/diff.h>
#include <tarry/analysis/heap.h>
#include <tarry/analysis/slides.h>
#include <tarry/base/file.h>
#include <tarry/formats/format.h>
#include <tarry/symbolize/symbolizer.h>

namespace tarry {

struct OpenOptions {
  ReadOptions read;
  Query query;
  SymbolSearch symbols;
  /// Folders in which source files may be read, besides the working folder.
  std::vector<std::string> source_roots;
  std::map<std::string, std::string> labels;

  /// A binary, or XRay's YAML map of one.
  void add_binary(const std::string& path);
};

/// A function's name as reports have it, if the user gives it mangled.
std::string as_reported(std::string_view function);

/// A profile that is read, named and narrowed to a query, ready for any report.
class OpenProfile {
 public:
  /// A profile without samples opens; its diagnostics then hold an error that says why.
  static Result<std::unique_ptr<OpenProfile>> open(const std::string& path, const OpenOptions& options);

  const std::string& path() const { return path_; }
  std::string_view format_name() const { return format_->name; }
  const Query& query() const { return options_.query; }
  const Profile& profile() const { return profile_; }
  const Tally& tally() const { return tally_; }
  const Selection& selection() const { return selection_; }

  /// For analyses to add to.
  Diagnostics& findings() { return findings_; }
  /// Those of reading, naming and analysing, in that order.
  Diagnostics diagnostics() const;

  /// Loads the function's code and source text. Nothing, with an error among the diagnostics, if it has
  /// no samples.
  Result<std::optional<Annotation>> annotate(std::string_view function, bool with_code, bool with_source);

  Hotspots hotspots(const HotspotsOptions& options);
  /// The query's selection in each of `metrics`.
  Result<std::vector<Selection>> select_each(const std::vector<size_t>& metrics);
  /// Empty, with an error among the diagnostics, if it is not a heap profile.
  Result<HeapReport> heap(const HeapOptions& options);
  /// Its experiments together with those of `others`. Its diagnostics are then about those, and not about samples.
  CausalReport causal(std::span<const std::unique_ptr<OpenProfile>> others, size_t top, bool with_source = true);
  /// Empty, with an error among the diagnostics, if it is not a trace.
  Result<CallsReport> calls(const CallsOptions& options);
  /// Its diagnostics are then those of both, each with the name of its file.
  Diff compare_with(OpenProfile& after, size_t top);
  bool has_single_calls() const { return !durations_.empty(); }
  /// Fails for a profile that came through a pipe.
  Result<void> check_replay() const;
  /// Reads the profile again, and gives `sink` what the query's threads did in its window.
  Result<void> replay(EventSink& sink);
  /// Drops what the profile says of the whole heap, where the query leaves part of that out.
  void narrow_heap_history();
  /// Adds the machine code of the heaviest functions to the profile.
  void load_hot_code();
  Slides slides(size_t top);
  /// The instructions of the functions that hold `locations`.
  DecodedBlocks decode_around(std::span<const LocationId> locations) { return symbolizer_.decode_around(locations); }
  /// The lines of a file that code at `address` comes from. What is wrong with it goes to `diagnostics` alone.
  std::vector<std::string> source_of(const std::string& file, ModuleId module, FileAddress address,
                                     Diagnostics& diagnostics);

 private:
  OpenProfile(std::string path, OpenOptions options);
  ReadOptions read_options();
  void apply_query();
  /// In tarry's own heap profiles. Another tool's keep the frames that the tool itself shows.
  Selection without_allocators() const;
  std::vector<std::string> source_of(const std::string& file, ModuleId module, FileAddress address);

  std::string path_;
  HeldFile file_;
  OpenOptions options_;
  Profile profile_;
  Symbolizer symbolizer_;
  Tally tally_;
  CallDurations durations_;
  const Format* format_;
  Selection selection_;
  Diagnostics findings_;
  bool findings_are_all_ = false;
};

}  // namespace tarry
