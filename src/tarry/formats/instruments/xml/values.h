#pragma once

// The cells of an XML export. The first occurrence of a value, at any depth, has an `id`, and later ones are a `ref` to
// it. Each element is boiled down to a `Value` as it closes, so memory follows distinct values and not the text.

#include <tarry/base/integer_map.h>
#include <tarry/formats/input/xml.h>
#include <tarry/formats/instruments/trace_tasks.h>
#include <tarry/formats/instruments/xml/frames.h>

namespace tarry::instruments {

struct Value {
  enum Kind : uint8_t {
    Absent,
    Number,
    Time,  ///< A weight in nanoseconds.
    Real,
    Text,
    Numbers,
    Thread,
    Process,
    Stack,
    Frame,
    Binary,
    Source,
    ProgramCounter,
    Register,
    Reference,  ///< Not looked up yet.
  };

  Kind kind = Absent;
  /// The number, a pid, an id in the profile, or an index in one of the pools.
  uint64_t payload = 0;
};

class Values {
 public:
  Values(Profile& profile, ImageMap& images, TraceTasks& tasks)
      : profile_(profile), images_(images), tasks_(tasks), frames_(profile, images) {}

  void begin_row();
  void open(std::string_view name, const XmlAttributes& attributes);
  void close(std::string_view text);
  bool is_inside_cell() const { return depth_ > 0; }
  /// Of the row so far.
  std::span<const Value> cells() const { return children_; }

  std::span<const uint64_t> numbers(const Value& value) const;
  double real(const Value& value) const;
  std::string_view text(const Value& value) const;
  /// `stack` with its leaf moved to exactly `address`.
  StackId with_leaf_at(StackId stack, RuntimeAddress address) {
    return frames_.with_leaf_at(stack, viewpoint_, address);
  }

 private:
  enum class Tag : uint8_t;
  struct Element {
    Tag tag{};
    std::optional<uint64_t> id;
    std::optional<Value> known;
    size_t first_child = 0;
    std::string label;
    uint64_t number = 0;
  };

  Tag tag_of(std::string_view name);
  Value look_up(uint64_t id) const;
  void note_owner(const Value& value);
  void remember(uint64_t id, const Value& value);
  Value make_value(const Element& element, std::span<const Value> children, std::string_view text);
  Value make_scalar(std::string_view text);
  Value make_numbers(std::string_view text);
  Value make_thread(const Element& element, std::span<const Value> children);
  Value make_frame(const Element& element, std::span<const Value> children);
  Value make_stack(const Element& element, std::span<const Value> children);
  Value make_raw_stack(std::span<const Value> children);
  Value make_binary(const XmlAttributes& attributes);
  void note_core_kind(uint64_t core, std::string_view label);

  Profile& profile_;
  ImageMap& images_;
  TraceTasks& tasks_;
  XmlFrames frames_;
  Viewpoint viewpoint_;

  IntegerMap<Tag> tags_;
  /// Elements are reused, so that their labels keep their memory.
  std::vector<Element> open_;
  size_t depth_ = 0;
  std::vector<Value> children_;
  /// Ids count up from one. Those far beyond the rest go into the map.
  std::vector<Value> by_id_;
  IntegerMap<Value> by_distant_id_;
  uint64_t remembered_ = 0;
  std::vector<uint64_t> number_pool_;
  std::vector<uint64_t> scratch_;
};

}  // namespace tarry::instruments
