#include "compiler/explain/manifests.h"
#include "compiler/report/secrets.h"
#include "schema/base/failure.h"
#include "schema/io/writer.h"
#include "tools/render/diagnostics.h"
#include "tools/render/json_values.h"

namespace tronc {

static Node IdsJson(std::span<const Subject> subjects, Arena& arena) {
  return arena.ListOf(subjects, [&](const Subject& one) { return arena.Text(one.Id()); });
}

Node DiagnosticJson(const Diagnostic& diagnostic, Arena& arena) {
  const auto related = [&](const Location& place) {
    return arena.Map({{"file", place.file},
                      {"line", place.line},
                      {"column", place.column},
                      {"label", place.label}});
  };
  const Location& place = diagnostic.location;
  return arena.Map({{"severity", SeverityName(diagnostic.severity)},
                    {"rule", diagnostic.rule},
                    {"message", diagnostic.message},
                    {"file", place.file},
                    {"line", place.line},
                    {"column", place.column},
                    {"length", place.length},
                    {"end_line", place.end_line},
                    {"end_column", place.end_column},
                    {"key_path", diagnostic.key_path},
                    {"label", place.label},
                    {"related", arena.ListOf(diagnostic.related, related)},
                    {"help", arena.Strings(diagnostic.help)},
                    {"subjects", IdsJson(diagnostic.subjects, arena)},
                    {"fingerprint", diagnostic.fingerprint}});
}

namespace {

Node SummaryJson(const Summary& summary, Arena& arena) {
  const auto skipped = [&](const Summary::Skipped& one) {
    return arena.Map({{"check", one.check}, {"why", one.why}});
  };
  return arena.Map({{"actions", CountNode(summary.actions)},
                    {"files", CountNode(summary.files)},
                    {"possible", CountNode(summary.possible)},
                    {"unknown", CountNode(summary.unknown)},
                    {"impossible", CountNode(summary.impossible)},
                    {"skipped", arena.ListOf(summary.skipped, skipped)},
                    {"unread", arena.Strings(summary.unread).UnlessEmpty()}});
}

Node OutdatedJson(const Diagnostic& fault, Arena& arena) {
  return arena.Map({{"rule", fault.rule},
                    {"subjects", IdsJson(fault.subjects, arena)},
                    {"message", fault.message}});
}

Node ObjectJson(const CheckedObject& object, const ManifestCheck& check, Arena& arena) {
  const bool with_nodes = object.has_pod && !check.context->snapshot().nodes.empty();
  const auto names = [&](const std::vector<bool> Fit::*chosen) {
    if (!with_nodes) return Node();
    return object.fit ? arena.Strings(check.context->snapshot().NamesOf(*object.fit.*chosen))
                      : Node::List({});
  };
  return arena.Map(
      {{"kind", object.kind},
       {"name", object.name},
       {"valid", object.valid && !object.wholly_checked ? Node::Null() : Node(object.valid)},
       {"verdict", object.has_pod ? Node(VerdictName(object.verdict())) : Node()},
       {"nodes", names(&Fit::nodes)},
       {"nodes_now", names(&Fit::nodes_now)}});
}

}  // namespace

std::string MessagesJson(const Messages& messages) {
  Arena arena;
  const auto diagnostic = [&](const Diagnostic& one) { return DiagnosticJson(one, arena); };
  const Node failure = arena.Map({{"kind", arena.Text(FailureId(messages.failure))},
                                  {"message", arena.Text(MaskQuoted(messages.failure.message()))}});
  std::string text;
  AppendJson(arena.Map({{"diagnostics", arena.ListOf(messages.diagnostics, diagnostic)},
                        {"summary", SummaryJson(messages.summary, arena)},
                        {"notes", arena.Strings(messages.notes)},
                        {"failure", messages.failure.ok() ? Node() : failure}}),
             text);
  return text + "\n";
}

void PrintJsonReport(const DiagnosticReport& report) {
  Arena arena;
  const auto diagnostic = [&](const Diagnostic& one) { return DiagnosticJson(one, arena); };
  const auto outdated = [&](const Diagnostic& one) { return OutdatedJson(one, arena); };
  // Each object names every node that it fits, so the list holds only their numbers.
  const auto number = [next = 0](const CheckedObject& /*one*/) mutable { return Node(next++); };
  const auto object = [&](const Node& index, Arena& own) {
    return ObjectJson(report.manifests->objects[index.integer()], *report.manifests, own);
  };
  StreamJson(
      arena.Map(
          {{"diagnostics", arena.ListOf(report.diagnostics, diagnostic)},
           {"objects",
            report.manifests != nullptr ? arena.ListOf(report.manifests->objects, number) : Node()},
           {"outdated_baseline", arena.ListOf(report.outdated, outdated).UnlessEmpty()},
           {"summary", SummaryJson(report.summary, arena)}}),
      "objects", object, Print);
  Print("\n");
}

}  // namespace tronc
