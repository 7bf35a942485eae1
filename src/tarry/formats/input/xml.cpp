#include <exception>

#include <fmt/core.h>
#include <libxml/parser.h>

#include <tarry/base/error.h>
#include <tarry/base/text.h>
#include <tarry/formats/input/xml.h>

namespace tarry {
namespace {

constexpr size_t kLongestXmlText = 16U << 20U;

const char* as_characters(const xmlChar* text) { return reinterpret_cast<const char*>(text); }

/// Xcode 27 writes attributes such as `resident-%="50"`, which XML forbids.
void mend_names(std::span<char> text) {
  const std::string_view view(text.data(), text.size());
  for (size_t at = 0; (at = view.find("%=\"", at)) != std::string_view::npos;) text[at] = '_';
}

class XmlParser {
 public:
  XmlParser(ByteSource& source, XmlHandler& handler) : source_(source), handler_(handler) {}

  std::optional<std::string> parse() {
    // Without callbacks for declarations, the only entities that exist are the five of XML itself.
    xmlSAXHandler callbacks{};
    callbacks.initialized = XML_SAX2_MAGIC;
    callbacks.startElementNs = on_open;
    callbacks.endElementNs = on_close;
    callbacks.characters = callbacks.ignorableWhitespace = callbacks.cdataBlock = on_text;
    callbacks.entityDecl = on_entity;
    callbacks.serror = [](void* self, auto* error) { static_cast<XmlParser*>(self)->note_error(*error); };
    context_.reset(xmlCreateIOParserCtxt(&callbacks, this, on_read, nullptr, this, XML_CHAR_ENCODING_NONE));
    if (!context_) throw std::bad_alloc();
    xmlCtxtUseOptions(context_.get(), XML_PARSE_NONET | XML_PARSE_NOENT);
    xmlParseDocument(context_.get());
    xmlFreeDoc(context_->myDoc);  // libxml2 makes one to hold an entity, even without being asked for a tree.
    if (thrown_) std::rethrow_exception(thrown_);
    return source_.damage().empty() ? problem_ : source_.damage();
  }

 private:
  /// An exception must not pass through the C library.
  template <class Body>
  static void safely(void* self, const Body& body) {
    XmlParser& parser = *static_cast<XmlParser*>(self);
    if (parser.thrown_ || parser.problem_) return;
    try {
      body(parser);
    } catch (...) {
      parser.thrown_ = std::current_exception();
    }
  }

  /// After a failure the input simply ends, which is the one way of stopping that is safe in every callback.
  static int on_read(void* self, char* buffer, int size) {
    size_t count = 0;
    safely(self, [&](XmlParser& parser) {
      const std::span<uint8_t> room(reinterpret_cast<uint8_t*>(buffer), static_cast<size_t>(size));
      // The last bytes are spare, so that what is mended is never cut in two.
      count = parser.source_.read(room.first(room.size() - 2)).size();
      parser.has_read_all_ = count < room.size() - 2;
      while (count > 0 && count < room.size() && (buffer[count - 1] == '%' || buffer[count - 1] == '=') &&
             !parser.source_.read(room.subspan(count, 1)).empty())
        ++count;
      mend_names({buffer, count});
    });
    return static_cast<int>(count);
  }

  static void on_open(void* self, const xmlChar* name, const xmlChar* /*prefix*/, const xmlChar* /*uri*/,
                      int /*namespace_count*/, const xmlChar** /*namespaces*/, int count, int /*defaulted*/,
                      const xmlChar** fields) {
    safely(self, [&](XmlParser& parser) {
      parser.text_.clear();
      parser.attributes_.clear();
      // Five pointers each: the name, two about its namespace, and the ends of the value.
      for (const xmlChar** field = fields; field != fields + 5 * count; field += 5) {
        parser.attributes_.push_back({as_characters(field[0]), {as_characters(field[3]), as_characters(field[4])}});
      }
      parser.handler_.open(as_characters(name), XmlAttributes(parser.attributes_));
    });
  }

  static void on_close(void* self, const xmlChar* name, const xmlChar* /*prefix*/, const xmlChar* /*uri*/) {
    safely(self, [&](XmlParser& parser) {
      parser.handler_.close(as_characters(name), parser.text_);
      parser.text_.clear();
    });
  }

  static void on_text(void* self, const xmlChar* text, int size) {
    safely(self, [&](XmlParser& parser) {
      if (parser.text_.size() > kLongestXmlText)
        fail("one of its values is longer than " + format_size(kLongestXmlText));
      parser.text_.append(as_characters(text), size);
    });
  }

  static void on_entity(void* self, const xmlChar* /*name*/, int /*type*/, const xmlChar* /*public_id*/,
                        const xmlChar* /*system_id*/, xmlChar* /*content*/) {
    safely(self, [](XmlParser& /*parser*/) { fail("it defines an XML entity, which tarry never expands"); });
    xmlStopParser(static_cast<XmlParser*>(self)->context_.get());
  }

  void note_error(const xmlError& error) {
    if (error.level != XML_ERR_FATAL || problem_) return;
    const xmlParserInput* input = context_ ? context_->input : nullptr;
    constexpr ptrdiff_t kLongestToken = 16;
    const bool is_at_end = has_read_all_ && input != nullptr && input->end - input->cur < kLongestToken;
    problem_ = is_at_end && error.code != XML_ERR_DOCUMENT_END
                   ? fmt::format("it is cut short in line {}", error.line)
                   : fmt::format("line {} is not valid XML ({})", error.line,
                                 trim(error.message != nullptr ? error.message : ""));
  }

  ByteSource& source_;
  XmlHandler& handler_;
  std::unique_ptr<xmlParserCtxt, void (*)(xmlParserCtxt*)> context_{nullptr, &xmlFreeParserCtxt};
  std::vector<XmlAttribute> attributes_;
  std::string text_;
  bool has_read_all_ = false;
  std::optional<std::string> problem_;
  std::exception_ptr thrown_;
};

}  // namespace

std::optional<std::string> parse_xml(ByteSource& source, XmlHandler& handler) {
  return XmlParser(source, handler).parse();
}

}  // namespace tarry
