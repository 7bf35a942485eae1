#include <algorithm>

#include <fmt/format.h>

#include <tarry/base/error.h>
#include <tarry/base/text.h>
#include <tarry/binary/demangle.h>
#include <tarry/formats/instruments/image_map.h>

namespace tarry::instruments {
namespace {

/// Images of one process rarely overlap at all. This bounds the search where a damaged trace says that they all do.
constexpr int kMostOverlaps = 256;

InlineChain chain_of(const PlacedFunction& function, RuntimeAddress address) {
  const auto after = std::ranges::upper_bound(function.lines, address, {}, [](const auto& line) { return line.first; });
  SourceFrame frame =
      frame_named(function.name.empty() ? fmt::format("{:#x}", function.range.start.value) : function.name);
  frame.file = function.file;
  if (after != function.lines.begin() && !function.file.empty()) frame.line = std::prev(after)->second;
  return {frame};
}

}  // namespace

std::string normal_uuid(std::string_view text) {
  std::string uuid = lower_case(text);
  std::erase(uuid, '-');
  return uuid;
}

ImageMap::ImageMap(Profile& profile, const ReadOptions& options, TraceNames trace_names)
    : profile_(profile),
      options_(options),
      load_trace_names_(std::move(trace_names)),
      slid_images_(options.slides.size()) {
  if (options.binaries != nullptr) named_modules_ = options.binaries->named_modules();
  // A slide places the user's binary even in a trace that knows no images.
  for (const ModuleId id : named_modules_) {
    const Module module = profile[id];
    add(kAnyProcess,
        Image{std::string(profile[module.path]), std::string(profile[module.build_id]), module.architecture});
  }
}

ImageMap::Handle ImageMap::add(uint64_t pid, Image image) {
  Entry entry{pid, std::move(image)};
  const auto named =
      std::ranges::find(named_modules_, entry.image.uuid, [&](ModuleId id) { return profile_[profile_[id].build_id]; });
  const std::string& path = entry.image.path.empty() ? entry.image.uuid : entry.image.path;
  entry.module =
      named != named_modules_.end()
          ? *named
          : profile_.intern(Module{profile_.intern(path), profile_.intern(entry.image.uuid), entry.image.architecture});
  if (entry.image.size == 0 || entry.image.is_executable) open(entry);
  apply_slides(entry);
  if (pid != kAnyProcess && pid != kKernelPid) compare_with_named(entry);
  entries_.push_back(std::move(entry));
  insert(entries_.size() - 1);
  return entries_.size() - 1;
}

void ImageMap::add(uint64_t pid, const PlacedFunction& function) {
  processes_[pid].functions.try_emplace(function.range.start, function);
}

void ImageMap::compare_with_named(const Entry& in_trace) {
  knows_executable_ |= in_trace.image.is_executable;
  for (Entry& named : std::span(entries_).first(named_modules_.size())) {
    const bool are_executables = in_trace.image.is_executable && named.base().value != 0;
    named.is_confirmed |= named.module == in_trace.module;
    named.has_rival |= !in_trace.image.uuid.empty() &&
                       (are_executables || base_name(in_trace.image.path) == base_name(named.image.path));
  }
}

/// A slide must not make the trace take its names from another build.
void ImageMap::judge_named() {
  for (const Entry& named : std::span(entries_).first(named_modules_.size())) {
    if (named.is_confirmed || named.trace_names != nullptr) continue;
    if (named.is_ruled_out() || (knows_executable_ && !named.image.start)) {
      options_.binaries->note_stranger(named.module);
    } else if (named.image.start) {
      profile_.report(
          {"unchecked-binary", Severity::Note,
           fmt::format("The trace has no UUID to check {} against. If it is another build, the names are wrong.",
                       named.image.path)});
    }
  }
}

bool ImageMap::has_images(uint64_t pid) const { return processes_.contains(pid); }

ImageMap::Entry& ImageMap::open(Entry& entry) {
  if (std::exchange(entry.is_opened, true)) return entry;
  Image& image = entry.image;
  const auto [names, is_new] = trace_names_.try_emplace(image.uuid);
  if (is_new && load_trace_names_) names->second = load_trace_names_(image.uuid);
  entry.trace_names = names->second.get();
  entry.local_names = options_.binaries != nullptr ? options_.binaries->names_of(entry.module) : nullptr;

  for (const NameSource* source : {entry.trace_names, entry.local_names}) {
    const std::optional<FileRange> text = source != nullptr ? source->image() : std::nullopt;
    if (!text) continue;
    if (image.size == 0) image.size = text->size;
    // The trace's names put only an executable at its true address; the rest count from zero.
    if (source == entry.trace_names && text->start.value == 0) continue;
    image.is_executable |= source == entry.trace_names;
    image.linked_at = text->start;
    if (image.source == MappingSource::AssumedLinkAddress) image.source = MappingSource::Recorded;
  }
  return entry;
}

bool ImageMap::is_meant(const Slide& slide, const Entry& entry) const {
  if (!slide.image.empty())
    return slide.image == profile_.module_name(entry.module) || normal_uuid(slide.image) == entry.image.uuid;
  return named_modules_.empty() ? entry.image.is_executable && entry.pid != kKernelPid
                                : std::ranges::count(named_modules_, entry.module) > 0;
}

void ImageMap::apply_slides(Entry& entry) {
  for (size_t index = 0; index < options_.slides.size(); ++index) {
    if (!is_meant(options_.slides[index], entry)) continue;
    const RuntimeAddress start{open(entry).base().value + options_.slides[index].bias.value};
    entry.is_moved = entry.image.start != start;
    entry.image.start = start;
    entry.image.linked_at = entry.base();
    entry.image.source = MappingSource::User;
    (entry.pid == kAnyProcess ? slid_images_[index].first : slid_images_[index].second).insert(entry.image.uuid);
  }
}

void ImageMap::insert(Handle handle) {
  const Entry& entry = entries_[handle];
  if (!entry.image.start || entry.image.size == 0) return;
  ProcessImages& process = processes_[entry.pid];
  const auto after = process.images.lower_bound(*entry.image.start + entry.image.size);
  if (after != process.images.begin()) {
    const Image& other = entries_[std::prev(after)->second].image;
    if (other.start.value_or(RuntimeAddress()) + other.size > *entry.image.start) {
      const Nanoseconds time = std::max(other.loaded, entry.image.loaded);
      epoch_starts_.insert(std::ranges::upper_bound(epoch_starts_, time), time);
    }
  }
  process.images.emplace(*entry.image.start, handle);
  process.largest = std::max(process.largest, entry.image.size);
}

uint32_t ImageMap::epoch_at(Nanoseconds time) const {
  return static_cast<uint32_t>(std::ranges::upper_bound(epoch_starts_, time) - epoch_starts_.begin());
}

ImageMap::Entry* ImageMap::find_in(uint64_t pid, Nanoseconds time, RuntimeAddress address) {
  const auto process = processes_.find(pid);
  if (process == processes_.end()) return nullptr;
  // The one loaded last before `time`, or else the first one after.
  const auto rank = [&](const Entry& entry) {
    return entry.image.loaded <= time ? std::pair(true, entry.image.loaded) : std::pair(false, ~entry.image.loaded);
  };
  Entry* best = nullptr;
  auto candidate = process->second.images.upper_bound(address);
  for (int tried = 0; candidate != process->second.images.begin() && tried < kMostOverlaps; ++tried) {
    const uint64_t offset = address - (--candidate)->first;
    if (offset >= process->second.largest) break;
    Entry& entry = entries_[candidate->second];
    if (offset < entry.image.size && !entry.is_ruled_out() && (best == nullptr || rank(entry) > rank(*best)))
      best = &entry;
  }
  return best != nullptr ? &open(*best) : nullptr;
}

ImageMap::Entry* ImageMap::find(Viewpoint viewpoint, RuntimeAddress address) {
  const bool is_in_kernel = address.value >> 63U != 0;
  Entry* entry = find_in(is_in_kernel ? kKernelPid : viewpoint.pid, viewpoint.time, address);
  return entry != nullptr ? entry : find_in(kAnyProcess, viewpoint.time, address);
}

const PlacedFunction* ImageMap::placed_function(uint64_t pid, RuntimeAddress address) const {
  const auto process = processes_.find(pid);
  if (process == processes_.end()) return nullptr;
  const auto after = process->second.functions.upper_bound(address);
  if (after == process->second.functions.begin()) return nullptr;
  return std::prev(after)->second.range.contains(address) ? &std::prev(after)->second : nullptr;
}

LocationId ImageMap::locate(Viewpoint viewpoint, RuntimeAddress address) {
  Entry* entry = find(viewpoint, address);
  const PlacedFunction* function =
      entry != nullptr && entry->is_moved ? nullptr : placed_function(viewpoint.pid, address);
  ModuleId module;
  uint64_t offset = address.value;
  if (entry != nullptr) {
    module = entry->module;
    offset = address - entry->image.start.value_or(RuntimeAddress());
  } else if (function != nullptr && !function->image_path.empty()) {
    module = profile_.intern(Module{profile_.intern(function->image_path)});
  }
  const LocationId location = profile_.location_at(module, (entry != nullptr ? entry->base() : FileAddress()) + offset);
  if (profile_[location].frame) return location;
  if (function != nullptr) {
    profile_.name_location(location, profile_.intern(module, chain_of(*function, address)));
  } else if (entry != nullptr && entry->trace_names != nullptr) {
    const FileAddress base = entry->trace_names->image().value_or(FileRange()).start;
    profile_.name_location(location, profile_.intern(module, entry->trace_names->chain_at(base + offset)));
  }
  return location;
}

std::optional<LocationId> ImageMap::locate_in(Handle image, RuntimeAddress address) {
  const Entry& entry = open(entries_[image]);
  if (entry.is_moved || !entry.image.start || address < *entry.image.start) return std::nullopt;
  return profile_.location_at(entry.module, entry.base() + (address - *entry.image.start));
}

std::optional<RuntimeAddress> ImageMap::function_start(Viewpoint viewpoint, RuntimeAddress address) {
  if (const PlacedFunction* function = placed_function(viewpoint.pid, address)) return function->range.start;
  const Entry* entry = find(viewpoint, address);
  if (entry == nullptr || !entry->image.start) return std::nullopt;
  for (const NameSource* names : {entry->local_names, entry->trace_names}) {
    if (names == nullptr) continue;
    const FileAddress base = names->image().value_or(FileRange()).start;
    if (const auto range = names->function_range(base + (address - *entry->image.start))) {
      return *entry->image.start + (range->start - base);
    }
  }
  return std::nullopt;
}

uint64_t ImageMap::without_signature(Viewpoint viewpoint, uint64_t address) {
  constexpr unsigned kFewestAddressBits = 36;
  if (address >> kFewestAddressBits == 0 || find(viewpoint, {address}) != nullptr) return address;
  for (const unsigned bits : {47U, 39U, kFewestAddressBits}) {
    const uint64_t cleared = address & ((uint64_t{1} << bits) - 1);
    const Entry* entry = find(viewpoint, {cleared});
    if (entry != nullptr && entry->image.architecture != Architecture::X64) return cleared;
  }
  return address;
}

void ImageMap::finish(const std::function<ProcessId(uint64_t pid)>& process_of) {
  std::set<ModuleId> placed_in_a_process;
  for (const Entry& entry : entries_) {
    if (entry.image.start && entry.pid != kAnyProcess) placed_in_a_process.insert(entry.module);
  }
  std::set<std::tuple<uint64_t, ModuleId, RuntimeAddress>> entered;
  for (const Entry& entry : entries_) {
    const Image& image = entry.image;
    if (entry.pid == kKernelPid && !entry.is_opened) continue;  // Hundreds of extensions that no sample touched.
    if (entry.is_ruled_out() || (entry.pid == kAnyProcess && placed_in_a_process.contains(entry.module))) continue;
    if (!image.start) {
      if (options_.binaries != nullptr && (image.is_executable || entry.local_names != nullptr)) {
        options_.binaries->note_unplaced(entry.module, trace_names_[image.uuid]);
      }
    } else if (entered.emplace(entry.pid, entry.module, *image.start).second) {
      const auto bias = image.linked_at ? std::optional(bias_between(*image.start, *image.linked_at)) : std::nullopt;
      profile_.mappings.add({entry.pid == kAnyProcess ? ProcessId() : process_of(entry.pid), entry.module, *image.start,
                             bias, image.source});
    }
  }
  check_slides();
  judge_named();
}

void ImageMap::check_slides() const {
  for (const auto& [unplaced, in_trace] : slid_images_) {
    const std::set<std::string>& images = in_trace.empty() ? unplaced : in_trace;
    if (images.size() == 1) continue;
    if (images.empty()) {
      fail(
          "--slide matches no image. Name the program with --binary, or write IMAGE=SLIDE with a name or UUID that "
          "`tarry slide` lists.",
          ErrorKind::Usage);
    }
    fail(fmt::format("--slide matches several images or architectures. Write UUID=SLIDE with one of these, which "
                     "`tarry slide` describes: {}",
                     fmt::join(images, ", ")),
         ErrorKind::Usage);
  }
}

}  // namespace tarry::instruments
