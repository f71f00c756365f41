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

// `heads` go before each.
void PrintYamlStream(std::span<const Document> documents, std::span<const std::string> heads,
                     Spool& texts) {
  std::vector<string_view> pieces;
  for (size_t i = 0; i < documents.size(); ++i) {
    pieces.insert(pieces.end(), {i > 0 ? "---\n" : "", heads.empty() ? string_view() : heads[i],
                                 texts.TextOf(documents[i])});
    if (texts.all_in_memory()) continue;
    std::ranges::for_each(pieces, Print);
    pieces.clear();
  }
  PrintAll(pieces);
}

}  // namespace

void PrintObjects(std::span<const Document> documents, Spool& texts, Format format) {
  if (format == Format::kYaml) return PrintYamlStream(documents, {}, texts);
  Print("{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"List\",\n  \"items\": [");
  for (const Document& document : documents) {
    Print(&document == documents.data() ? "\n    " : ",\n    ");
    PrintIndented(texts.TextOf(document), "\n    ");
  }
  Print(documents.empty() ? "]\n}\n" : "\n  ]\n}\n");
}

void PrintTronfigs(std::span<const Document> documents, Spool& texts, Format format) {
  if (format == Format::kYaml) {
    std::vector<std::string> heads;
    for (const Document& document : documents)
      heads.push_back("# " + Printable(document.name) + "\n");
    return PrintYamlStream(documents, heads, texts);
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
