#pragma once

#include <span>

#include "tools/host/spool.h"
#include "tronc/tronc.h"

namespace tronc {

// Prints a YAML stream, or in JSON a `v1` List.
void PrintObjects(std::span<const Document> documents, Spool& texts, Format format);
// Prints a YAML stream, or in JSON a mapping by service.
void PrintTronfigs(std::span<const Document> documents, Spool& texts, Format format);

}  // namespace tronc
