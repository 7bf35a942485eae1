#pragma once

#include <optional>
#include <span>

#include <tarry/formats/input/byte_source.h>

namespace tarry {

struct XmlAttribute {
  std::string_view name;
  std::string_view value;
};

/// Valid during the call that receives it.
class XmlAttributes {
 public:
  explicit XmlAttributes(std::span<const XmlAttribute> all) : all_(all) {}

  std::span<const XmlAttribute> all() const { return all_; }
  /// Empty if it is absent.
  std::string_view operator[](std::string_view name) const {
    for (const XmlAttribute& attribute : all_) {
      if (attribute.name == name) return attribute.value;
    }
    return {};
  }

 private:
  std::span<const XmlAttribute> all_;
};

/// Either call may throw. The name of an element or attribute stays valid, at one address, while the document is
/// parsed.
class XmlHandler {
 public:
  virtual ~XmlHandler() = default;
  virtual void open(std::string_view name, const XmlAttributes& attributes) = 0;
  /// `text` is what stands between the previous tag and this one.
  virtual void close(std::string_view name, std::string_view text) = 0;
};

/// Streams a document. It never loads a DTD or expands an entity that the document defines. Returns what stopped it
/// before the end, or nothing.
std::optional<std::string> parse_xml(ByteSource& source, XmlHandler& handler);

/// The same, with `source` read and parsed on another thread. A failure of `handler` is returned too, unless it is a
/// usage error.
std::optional<std::string> parse_large_xml(ByteSource& source, XmlHandler& handler);

}  // namespace tarry
