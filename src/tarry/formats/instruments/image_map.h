#pragma once

#include <map>
#include <set>

#include <tarry/formats/format.h>

namespace tarry::instruments {

/// An executable or library, as a trace tells of it.
struct Image {
  std::string path;
  std::string uuid;  ///< In lower-case hexadecimal.
  Architecture architecture = Architecture::Other;
  /// Of its `__TEXT` segment. Either may be unknown.
  std::optional<RuntimeAddress> start;
  uint64_t size = 0;
  /// Where the linker put that segment.
  std::optional<FileAddress> linked_at;
  bool is_executable = false;
  Nanoseconds loaded = 0;
  MappingSource source = MappingSource::Recorded;
};

/// A function that the trace knows by its run-time address, as Instruments 11 and earlier do.
struct PlacedFunction {
  RuntimeRange range;
  std::string name;
  std::string file;
  std::string image_path;
  /// Sorted. Each line reaches up to the next.
  std::vector<std::pair<RuntimeAddress, uint32_t>> lines;
};

constexpr uint64_t kKernelPid = 0;

/// Whose addresses they are, and when they were seen.
struct Viewpoint {
  uint64_t pid = 0;
  Nanoseconds time = 0;
};

/// Turns a trace's run-time addresses into named locations.
class ImageMap {
 public:
  /// The names that the trace itself has for a UUID, or null.
  using TraceNames = std::function<std::shared_ptr<NameSource>(const std::string& uuid)>;
  using Handle = size_t;

  static constexpr uint64_t kAnyProcess = ~uint64_t{0};

  ImageMap(Profile& profile, const ReadOptions& options, TraceNames trace_names = {});

  /// A slide that the user gave for the image overrides its start.
  Handle add(uint64_t pid, Image image);
  void add(uint64_t pid, const PlacedFunction& function);
  bool has_images(uint64_t pid) const;

  /// `address` is exact, or inside a call instruction.
  LocationId locate(Viewpoint viewpoint, RuntimeAddress address);
  /// The same where the trace says which image it is. Nothing if the user has moved the image.
  std::optional<LocationId> locate_in(Handle image, RuntimeAddress address);
  /// Nothing unless `address` is in a known function.
  std::optional<RuntimeAddress> function_start(Viewpoint viewpoint, RuntimeAddress address);
  /// Clears the signature that pointer authentication leaves in an address, if that puts it into an image.
  uint64_t without_signature(Viewpoint viewpoint, uint64_t address);

  /// An address means the same throughout an epoch. A new one starts when an image is loaded over another.
  uint32_t epoch_at(Nanoseconds time) const;

  /// Enters the images into the profile.
  void finish(const std::function<ProcessId(uint64_t pid)>& process_of);

 private:
  struct Entry {
    uint64_t pid = 0;
    Image image;
    ModuleId module;
    bool is_moved = false;
    bool is_opened = false;
    NameSource* trace_names = nullptr;
    NameSource* local_names = nullptr;

    // For a binary that the user named: whether the trace has its UUID, and whether it has another in its role.
    bool is_confirmed = false;
    bool has_rival = false;

    bool is_ruled_out() const { return has_rival && !is_confirmed; }
    FileAddress base() const { return image.linked_at.value_or(FileAddress()); }
  };
  struct ProcessImages {
    std::multimap<RuntimeAddress, Handle> images;
    uint64_t largest = 0;
    std::map<RuntimeAddress, PlacedFunction> functions;
  };

  Entry& open(Entry& entry);
  void apply_slides(Entry& entry);
  bool is_meant(const Slide& slide, const Entry& entry) const;
  void compare_with_named(const Entry& in_trace);
  void judge_named();
  void check_slides() const;
  void insert(Handle handle);
  Entry* find(Viewpoint viewpoint, RuntimeAddress address);
  Entry* find_in(uint64_t pid, Nanoseconds time, RuntimeAddress address);
  const PlacedFunction* placed_function(uint64_t pid, RuntimeAddress address) const;

  Profile& profile_;
  const ReadOptions& options_;
  TraceNames load_trace_names_;
  std::map<std::string, std::shared_ptr<NameSource>> trace_names_;
  std::vector<ModuleId> named_modules_;
  /// For each of the user's slides, the UUIDs that it applied to: those that no process has, and those that one has.
  std::vector<std::pair<std::set<std::string>, std::set<std::string>>> slid_images_;
  /// Those of the named modules come first.
  std::vector<Entry> entries_;
  bool knows_executable_ = false;
  std::map<uint64_t, ProcessImages> processes_;
  std::vector<Nanoseconds> epoch_starts_;
};

/// Lower-case hexadecimal without dashes.
std::string normal_uuid(std::string_view text);

}  // namespace tarry::instruments
