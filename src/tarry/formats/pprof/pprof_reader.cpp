#include <algorithm>

#include <fmt/core.h>

#include <tarry/base/byte_cursor.h>
#include <tarry/base/error.h>
#include <tarry/base/integer_map.h>
#include <tarry/base/text.h>
#include <tarry/binary/demangle.h>
#include <tarry/formats/pprof/frame_pattern.h>
#include <tarry/formats/pprof/pprof.h>
#include <tarry/formats/pprof/schema.h>
#include <tarry/formats/protobuf_messages.h>

namespace tarry {
namespace {

constexpr uint64_t kLargestPprof = 1U << 30U;

struct PprofUnit {
  std::string_view name;
  const char* base;
  uint64_t scale;
};

constexpr PprofUnit kPprofUnits[] = {{"nanoseconds", kUnitNanoseconds, 1},
                                     {"microseconds", kUnitNanoseconds, kMicrosecond},
                                     {"milliseconds", kUnitNanoseconds, kMillisecond},
                                     {"seconds", kUnitNanoseconds, kSecond},
                                     {"bytes", kUnitBytes, 1},
                                     {"kilobytes", kUnitBytes, 1024},
                                     {"cycles", kUnitCycles, 1},
                                     {"events", kUnitEvents, 1}};

/// The numbers of a message that has no repeated ones.
template <class Field>
class Numbers {
 public:
  explicit Numbers(std::string_view bytes) {
    for_each_field<uint32_t>(bytes, [&](uint32_t field, uint64_t number, std::string_view /*bytes*/) {
      if (field < values_.size()) values_[field] = number;
    });
  }
  uint64_t operator[](Field field) const { return values_[static_cast<size_t>(field)]; }

 private:
  std::array<uint64_t, 16> values_{};
};

/// A repeated number may be packed or not.
void append_numbers(uint64_t number, std::string_view packed, std::vector<uint64_t>& numbers) {
  if (packed.data() == nullptr) return numbers.push_back(number);
  for (const char* at = packed.begin(); at != packed.end();)
    numbers.push_back(protozero::decode_varint(&at, packed.end()));
}

class PprofReader {
 public:
  PprofReader(std::string_view content, const ReadOptions& options, Profile& profile)
      : content_(content), binaries_(options.binaries), profile_(profile), header_(content) {}

  void read(SampleSink& sink) {
    using enum pprof::Profile;
    for_each(String, [&](std::string_view text) { strings_.push_back(text); });
    for_each(SampleType, [&](std::string_view bytes) { add_metric(Numbers<pprof::ValueType>(bytes)); });
    for_each(Mapping, [&](std::string_view bytes) { add_mapping(Numbers<pprof::Mapping>(bytes)); });
    const pprof::FramePattern drop(header_[DropFrames] != 0 ? text(header_[DropFrames]) : "");
    const pprof::FramePattern keep(header_[KeepFrames] != 0 ? text(header_[KeepFrames]) : "");
    const bool can_drop = drop.is_usable() && (header_[KeepFrames] == 0 || keep.is_usable());
    if (header_[DropFrames] != 0 && !can_drop) {
      profile_.report(
          {"frames-not-dropped", Severity::Warning,
           "The profile asks to drop some frames, by a pattern that tarry cannot use. Name them with --collapse."});
    }
    for_each(Function, [&](std::string_view bytes) {
      const Numbers<pprof::Function> fields(bytes);
      const std::string_view name = text(fields[pprof::Function::Name]);
      add_function(fields, can_drop && drop.matches(name) && !keep.matches(name));
    });
    for_each(Location, [&](std::string_view bytes) { add_location(bytes); });
    for_each(Sample, [&](std::string_view bytes) {
      add_sample(bytes);
      batch_.flush_if_full(sink);
    });
    batch_.flush_to(sink);
    profile_.run.started = header_[Started];
    profile_.status.duration = header_[Duration];
    if (!count_column_) profile_.outline.sample_noun = "stack";
  }

 private:
  struct Column {
    size_t metric = 0;
    uint64_t scale = 1;
  };
  struct PprofFunction {
    SourceFrame frame;
    bool is_dropped = false;
  };
  struct PprofLocation {
    LocationId id;
    /// A stack ends before it, or after it if the function to drop was inlined there.
    enum Cut : uint8_t { Nowhere, Before, After } cut = Nowhere;
  };
  struct PprofMapping {
    ModuleId module;
    uint64_t start = 0;
    uint64_t offset = 0;
  };

  template <class Visit>
  void for_each(pprof::Profile wanted, const Visit& visit) const {
    for_each_field<pprof::Profile>(content_, [&](pprof::Profile field, uint64_t /*number*/, std::string_view bytes) {
      if (field == wanted) visit(bytes);
    });
  }

  std::string_view text(uint64_t index) const {
    if (index >= strings_.size()) fail("it is cut short or damaged: some of its names are missing");
    return strings_[index];
  }

  template <class Value>
  static const Value& referred(const IntegerMap<Value>& rows, uint64_t id, const char* what) {
    const auto found = rows.find(id);
    if (found == rows.end()) fail(fmt::format("it is cut short or damaged: {} {} is missing", what, id));
    return found->second;
  }

  void add_metric(const Numbers<pprof::ValueType>& fields) {
    const std::string_view type = text(fields[pprof::ValueType::Type]);
    const auto unit = std::ranges::find(kPprofUnits, text(fields[pprof::ValueType::Unit]), &PprofUnit::name);
    const bool is_known = unit != std::end(kPprofUnits);
    Metric metric{std::string(type), is_known ? unit->base : kUnitCount};
    if (metric.unit == kUnitNanoseconds && (type == "cpu" || type == "wall")) metric.name += "-time";
    if (type == "samples" && !is_known) count_column_ = columns_.size();
    const size_t known = profile_.metrics().size();
    if (profile_.intern(metric) < known) {
      metric.name += fmt::format("-{}", known);
      profile_.intern(metric);
    }
    columns_.push_back({known, is_known ? unit->scale : 1});
    // Without a default, pprof shows the last.
    const std::string_view main = text(header_[pprof::Profile::DefaultSampleType]);
    if (main.empty() || main == type) profile_.outline.main_metric = metric.name;
  }

  /// Without a build id, only the user's word can say which binary is meant.
  ModuleId named_like(std::string_view path) {
    for (const ModuleId module : binaries_ != nullptr ? binaries_->named_modules() : std::vector<ModuleId>()) {
      if (profile_.module_name(module) != base_name(path)) continue;
      profile_.report({"unchecked-binary", Severity::Note,
                       fmt::format("The profile has no build id for {}, so the one that you named is taken on trust.",
                                   base_name(path))});
      return module;
    }
    return {};
  }

  void add_mapping(const Numbers<pprof::Mapping>& fields) {
    using enum pprof::Mapping;
    const std::string_view path = text(fields[Path]);
    const ModuleId named = text(fields[BuildId]).empty() ? named_like(path) : ModuleId();
    const ModuleId module =
        path.empty() || named
            ? named
            : profile_.intern(Module{profile_.intern(path), profile_.intern(lower_case(text(fields[BuildId]))),
                                     Architecture::Other,
                                     path.starts_with("[kernel") ? ModuleKind::Kernel : ModuleKind::File});
    mappings_[fields[Id]] = {module, fields[Start], fields[Offset]};
  }

  void add_function(const Numbers<pprof::Function>& fields, bool is_dropped) {
    using enum pprof::Function;
    SourceFrame frame = frame_named(text(fields[Name] != 0 ? fields[Name] : fields[SystemName]));
    frame.file = frame.function_file = text(fields[File]);
    frame.function_line = static_cast<uint32_t>(fields[Line]);
    functions_[fields[Id]] = {frame, is_dropped};
  }

  void add_location(std::string_view bytes) {
    using Field = pprof::Location;
    const Numbers<Field> fields(bytes);
    InlineChain chain;
    // From the inside out, up to the outermost function that is dropped.
    size_t dropped = 0;
    for_each_field<Field>(bytes, [&](Field field, uint64_t /*number*/, std::string_view line_bytes) {
      const Numbers<pprof::Line> line(field == Field::Line ? line_bytes : "");
      if (line[pprof::Line::Function] == 0) return;
      const PprofFunction& function = referred(functions_, line[pprof::Line::Function], "function");
      chain.push_back(function.frame);
      if (function.is_dropped) dropped = chain.size();
      chain.back().line = static_cast<uint32_t>(line[pprof::Line::Line]);
    });
    std::ranges::reverse(chain);
    const PprofMapping mapping =
        fields[Field::Mapping] == 0 ? PprofMapping() : referred(mappings_, fields[Field::Mapping], "mapping");
    auto& [location, cut] = locations_[fields[Field::Id]];
    if (dropped > 0) cut = dropped == chain.size() ? PprofLocation::Before : PprofLocation::After;
    if (cut == PprofLocation::After) chain.resize(chain.size() - dropped);
    if (!chain.empty() && !chain.back().function.empty()) {
      location = profile_.location_of(profile_.intern(mapping.module, chain));
    } else if (!mapping.module) {
      location = profile_.location_at({}, {fields[Field::Address]});
    } else {
      const uint64_t offset = fields[Field::Address] - mapping.start + mapping.offset;
      location = profile_.location_at(mapping.module, address_of_offset(binaries_, mapping.module, offset));
    }
  }

  void add_sample(std::string_view bytes) {
    frames_.clear();
    values_.clear();
    for_each_field<pprof::Sample>(bytes, [&](pprof::Sample field, uint64_t number, std::string_view packed) {
      if (field == pprof::Sample::Locations) append_numbers(number, packed, frames_);
      if (field == pprof::Sample::Values) append_numbers(number, packed, values_);
    });
    if (values_.size() != columns_.size())
      fail(fmt::format("a sample has {} values for {} types", values_.size(), columns_.size()));
    Sample sample;
    // Frames at the root stay, or nothing would be left.
    bool is_past_root = false;
    for (const uint64_t id : std::views::reverse(frames_)) {
      const auto& [location, cut] = referred(locations_, id, "location");
      if (is_past_root && cut == PprofLocation::Before) break;
      sample.stack = profile_.intern(Stack{sample.stack, location});
      if (is_past_root && cut == PprofLocation::After) break;
      is_past_root |= cut == PprofLocation::Nowhere;
    }
    if (count_column_) sample.count = static_cast<uint32_t>(std::min<uint64_t>(values_[*count_column_], UINT32_MAX));
    for (size_t index = 0; index < values_.size(); ++index) {
      uint64_t& value = values_[index];
      if (static_cast<int64_t>(value) < 0)
        fail("it has negative values, as a difference does. Compare the two profiles with: tarry diff BEFORE AFTER");
      if (__builtin_mul_overflow(value, columns_[index].scale, &value)) fail("a value is past 64 bits");
      if (value == 0) value = kNoWeight;
    }
    batch_.add(sample, values_);
  }

  std::string_view content_;
  LocalBinaries* binaries_;
  Profile& profile_;
  Numbers<pprof::Profile> header_;
  std::vector<std::string_view> strings_;
  std::vector<Column> columns_;
  std::optional<size_t> count_column_;
  IntegerMap<PprofMapping> mappings_;
  IntegerMap<PprofFunction> functions_;
  IntegerMap<PprofLocation> locations_;
  std::vector<uint64_t> frames_;
  std::vector<uint64_t> values_;
  SampleBatch batch_;
};

void read_pprof(Input& input, const ReadOptions& options, Profile& profile, SampleSink& sink) {
  expect_one_placed_run(options);
  const std::vector<uint8_t> content = read_whole(input, kLargestPprof, "a pprof file");
  // Its names come last, so no part of it stands alone.
  if (!input.stream().damage().empty()) fail(input.stream().damage());
  try {
    PprofReader(as_text(content), options, profile).read(sink);
  } catch (const protozero::exception&) {
    fail("it is cut short or damaged");
  }
}

/// It has no signature. Its fields must be pprof's, and one must be a value type: just two numbers.
bool sniff_pprof(const Input& input) {
  using enum pprof::Profile;
  bool has_value_type = false;
  for (ByteCursor cursor(as_bytes(input.head())); !cursor.at_end();) {
    const uint64_t key = cursor.uleb();
    const uint64_t number = cursor.uleb();
    const auto field = static_cast<pprof::Profile>(std::min<uint64_t>(key >> 3U, UINT32_MAX));
    const bool is_message = (key & 7U) == 2;
    const Bytes bytes = cursor.take(is_message ? number : 0);
    if (!cursor.ok()) break;
    const bool wants_message = field <= String || field == PeriodType || (field == Comment && is_message);
    if (field < SampleType || field > Documentation || (key & 7U) != (wants_message ? 2 : 0)) return false;
    if (field != SampleType && field != PeriodType) continue;
    for (ByteCursor type(bytes); !type.at_end(); type.uleb()) {
      if (const uint8_t part = type.u8(); part != 0x08 && part != 0x10) return false;
      has_value_type = true;
    }
  }
  return has_value_type;
}

}  // namespace

const Format kPprofFormat{.name = "pprof",
                          .sniff = sniff_pprof,
                          .read = read_pprof,
                          .write = write_pprof,
                          .is_binary = true,
                          .has_labels = true};

}  // namespace tarry
