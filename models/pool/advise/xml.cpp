#include "pool/advise/xml.hpp"

#include <expat.h>
#include <fmt/format.h>

#include <array>
#include <memory>
#include <numeric>

#include "support/text.hpp"

namespace poolproof::advise {
namespace {

struct Collector {
  static Collector& of(void* parser) {
    return *static_cast<Collector*>(XML_GetUserData(static_cast<XML_Parser>(parser)));
  }

  [[nodiscard]] std::string place() const {
    return fmt::format("{}:{}", file, XML_GetCurrentLineNumber(parser));
  }

  void open(const char* name, const char* const* attributes) {
    constexpr std::size_t deepest = 3;
    path.emplace_back(name);
    if (path.size() > deepest) return;
    Element& element =
        elements.emplace_back(Element{fmt::format("{}", fmt::join(path, "/")), place()});
    for (; *attributes != nullptr; attributes += 2)
      element.attributes[attributes[0]] = attributes[1];
  }

  void skip_entity(const char* name) {
    const std::array<const char*, 3> attributes{"name", name, nullptr};
    open("&", attributes.data());
    path.pop_back();
  }

  const std::string& file;
  XML_Parser parser;
  std::vector<std::string> path;
  std::vector<Element> elements;
};

/// Only ASCII decides an answer, so any encoding that extends it can be read as Latin-1.
int read_as_latin_1(void* /*data*/, const char* /*name*/, XML_Encoding* encoding) {
  std::iota(std::begin(encoding->map), std::end(encoding->map), 0);
  return XML_STATUS_OK;
}

}  // namespace

std::vector<Element> read_elements(const std::string& file, std::string_view text) {
  const std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> owner(XML_ParserCreate(nullptr),
                                                                      XML_ParserFree);
  XML_Parser parser = owner.get();
  Collector collector{file, parser};
  XML_SetUserData(parser, &collector);
  XML_UseParserAsHandlerArg(parser);
  XML_SetUnknownEncodingHandler(parser, read_as_latin_1, nullptr);
  XML_SetElementHandler(
      parser,
      [](void* self, const char* name, const char** attributes) {
        Collector::of(self).open(name, attributes);
      },
      [](void* self, const char* /*name*/) { Collector::of(self).path.pop_back(); });
  XML_SetSkippedEntityHandler(parser, [](void* self, const char* name, int /*is_parameter*/) {
    Collector::of(self).skip_entity(name);
  });
  XML_SetExternalEntityRefHandler(
      parser, [](XML_Parser self, const char*, const char*, const char* address, const char*) {
        Collector::of(self).skip_entity(address);
        return int{XML_STATUS_OK};
      });
  XML_SetNotStandaloneHandler(parser, [](void* self) {
    Collector& found = Collector::of(self);
    found.elements.push_back({std::string(outside_dtd), found.place()});
    return int{XML_STATUS_OK};
  });
  if (XML_Parse(parser, text.data(), static_cast<int>(text.size()), XML_TRUE) != XML_STATUS_OK) {
    throw BadInput(fmt::format("{}: cannot be read as XML: {}", collector.place(),
                               XML_ErrorString(XML_GetErrorCode(parser))));
  }
  return std::move(collector.elements);
}

}  // namespace poolproof::advise
