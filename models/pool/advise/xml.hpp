// The top of an XML file as a list of elements. No entity or DTD outside the file is opened.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace poolproof::advise {

struct Element {
  std::string path;   ///< "Server/Service/Connector". An entity that was not read is "Server/&".
  std::string place;  ///< "FILE:LINE"
  std::map<std::string, std::string> attributes;  ///< An entity has its "name".
};

/// The path of a DTD that lies outside the file.
inline constexpr std::string_view outside_dtd = "!DOCTYPE";

/// Those at most three deep, in the file's order. Throws BadInput.
std::vector<Element> read_elements(const std::string& file, std::string_view text);

}  // namespace poolproof::advise
