#include "absl/strings/match.h"
#include "compiler/checks/checks.h"

namespace tronc {
namespace {

constexpr size_t kKibibyte = 1024;
constexpr size_t kAnnotationLimit = 256 * kKibibyte;  // The API server's TotalAnnotationSizeLimitB.
constexpr size_t kEtcdLimit = 1536 * kKibibyte;       // The default of --max-request-bytes.

// No encoding of the value is shorter than its strings.
size_t StringBytes(const Node& value) {
  // Most values are leaves, which are not worth a call.
  const auto of = [](const Node& part) {
    return part.type() >= Node::Type::kList ? StringBytes(part) : part.size();
  };
  size_t size = value.text().size();
  for (const Node& item : value.items()) size += of(item);
  for (const Entry& entry : value.entries()) size += of(entry.value);
  return size;
}

// As Go's encoding/json writes it, which also escapes the characters of HTML.
size_t GoJsonBytes(const Node& value) {
  if (value.is_string()) {
    size_t size = 2;
    for (const char c : value.text()) {
      const bool short_escape = absl::StrContains("\"\\\b\f\n\r\t", c);
      const bool long_escape = static_cast<unsigned char>(c) < ' ' || absl::StrContains("<>&", c);
      size += short_escape ? 2U : long_escape ? 6U : 1U;
    }
    return size;
  }
  if (!value.is_list() && !value.is_map()) return PythonText(value).size();
  size_t size = value.empty() ? 2 : value.size() + 1;  // Brackets and commas.
  for (const Node& item : value.items()) size += GoJsonBytes(item);
  for (const auto& [key, item] : value.entries()) size += GoJsonBytes(key) + 1 + GoJsonBytes(item);
  return size;
}

}  // namespace

void CheckObjectSize(const Node& object, const Subject& subject, bool applied, Findings& findings) {
  // Keys, quotes and escapes do not make an object 16 times as large.
  const size_t strings = StringBytes(object);
  if (strings < kAnnotationLimit / 16) return;

  const string_view kind = object["kind"].text();
  const Node& metadata = object["metadata"];
  const Findings::Scope scope(findings, subject, metadata["name"].origin());
  const size_t json = GoJsonBytes(object);
  // A custom resource is stored as JSON, and the other kinds as protocol buffers.
  const bool custom = absl::StrContains(object["apiVersion"].text(), '.');
  if (const size_t stored = custom ? json : strings; stored > kEtcdLimit) {
    findings.Report(Rule::kKubernetesApi, {}, "becomes a ", kind, " over etcd's limit of 1.5 MiB")
        .AboutSubject()
        .Label("at least ", stored / kKibibyte, " KiB")
        .Help("split the job, or move long commands and variables into files");
  } else if (applied && json + GoJsonBytes(metadata["annotations"]) > kAnnotationLimit) {
    findings
        .Report(Rule::kLargeObject, {}, "becomes a ", kind,
                " that is too large for plain kubectl apply")
        .AboutSubject()
        .Label(json / kKibibyte, " KiB")
        .Help(
            "kubectl apply copies the object into an annotation, and annotations hold at most 256 "
            "KiB")
        .Help("use kubectl apply --server-side, or ServerSideApply=true in Argo CD");
  }
}

}  // namespace tronc
