#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "schema/io/tree_builder.h"

namespace tronc {

// Parses text into Nodes, which live as long as this does.
struct Documents {
  // The first document, null if there is none, or invalid after a fault.
  Node Yaml(string_view text, const ReadOptions& options = {});
  Node Json(string_view text, const ReadOptions& options = {});
  // Each finding as "rule line:column".
  std::vector<std::string> Reported() const;

  Sources sources;
  Arena arena;
  Findings findings;
};

// Lets GoogleTest show a Node in a failure.
void PrintTo(const Node& node, std::ostream* out);

}  // namespace tronc
