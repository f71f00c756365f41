#include "tools/render/documents.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "schema/base/text.h"
#include "schema/io/writer.h"
#include "tools/host/console.h"

namespace tronc {
namespace {

// JSON has no line break inside a string, so each line can simply be pushed to the right.
void PrintIndented(string_view json, string_view line_break) {
  json = absl::StripSuffix(json, "\n");
  for (size_t end = json.find('\n'); end != string_view::npos; end = json.find('\n')) {
    Print(json.substr(0, end));
    Print(line_break);
    json.remove_prefix(end + 1);
  }
  Print(json);
}

}  // namespace

void PrintObjects(std::span<const Document> documents, Spool& texts, Format format) {
  if (format == Format::kYaml) {
    for (const Document& document : documents) {
      if (&document != documents.data()) Print("---\n");
      Print(texts.TextOf(document));
    }
    return;
  }
  Print("{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"List\",\n  \"items\": [");
  for (const Document& document : documents) {
    Print(&document == documents.data() ? "\n    " : ",\n    ");
    PrintIndented(texts.TextOf(document), "\n    ");
  }
  Print(documents.empty() ? "]\n}\n" : "\n  ]\n}\n");
}

void PrintTronfigs(std::span<const Document> documents, Spool& texts, Format format) {
  if (format == Format::kYaml) {
    for (const Document& document : documents) {
      Print(absl::StrCat(&document != documents.data() ? "---\n" : "", "# ",
                         Printable(document.name), "\n"));
      Print(texts.TextOf(document));
    }
    return;
  }
  Print("{");
  for (const Document& document : documents) {
    Print(absl::StrCat(&document == documents.data() ? "\n  " : ",\n  ", CompactJson(document.name),
                       ": "));
    PrintIndented(texts.TextOf(document), "\n  ");
  }
  Print(documents.empty() ? "}\n" : "\n}\n");
}

}  // namespace tronc
