#include "compiler/report/baseline.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "schema/io/reader.h"
#include "schema/io/writer.h"
#include "tronc/tronc.h"

namespace tronc {
namespace {

constexpr int kBaselineVersion = 1;

// A fault is known by its fingerprint and one subject, so that the same slip in a new action is a
// new fault, while a fault in a template stays accepted when another job starts to use it.
string_view FirstSubject(const Diagnostic& diagnostic) {
  return diagnostic.subjects.empty() ? string_view() : diagnostic.subjects.front();
}

}  // namespace

std::string MakeBaseline(const std::vector<Diagnostic>& diagnostics) {
  std::vector<const Diagnostic*> sorted;
  sorted.reserve(diagnostics.size());
  for (const Diagnostic& diagnostic : diagnostics) sorted.push_back(&diagnostic);
  std::ranges::sort(sorted, {}, [](const Diagnostic* d) {
    return std::tuple(FirstSubject(*d), string_view(d->rule), string_view(d->fingerprint));
  });
  Arena arena;
  const Node findings = arena.ListOf(sorted, [&](const Diagnostic* d) {
    return arena.Map({{"rule", d->rule},
                      {"message", d->message},
                      {"subjects", arena.Strings(d->subjects)},
                      {"fingerprint", d->fingerprint}});
  });
  std::string text;
  AppendJson(arena.Map({{"version", kBaselineVersion}, {"findings", findings}}), text);
  return text + "\n";
}

absl::StatusOr<size_t> ApplyBaseline(const FileSystem& files, const std::string& path,
                                     std::vector<Diagnostic>& diagnostics) {
  Sources sources;
  Arena arena;
  Findings faults;
  const Node documents =
      Reader(files, sources, arena, faults).ReadDocuments(path, {.limits = kInventoryLimits});
  if (documents.absent()) {
    return absl::NotFoundError("the baseline " + path +
                               " does not exist; make it with --write-baseline");
  }
  const Node& baseline = documents.size() == 1 ? documents.items()[0] : kAbsent;
  if (baseline["version"].integer() > kBaselineVersion) {
    return absl::FailedPreconditionError("the baseline " + path +
                                         " is from a newer tronc; upgrade");
  }
  if (baseline["version"] != Node(kBaselineVersion) || !baseline["findings"].is_list()) {
    return absl::InvalidArgumentError(path + " is not a baseline; make one with --write-baseline");
  }

  const std::span<const Node> accepted = baseline["findings"].items();
  std::multimap<std::pair<string_view, string_view>, size_t> index;
  for (size_t i = 0; i < accepted.size(); ++i) {
    const string_view fingerprint = accepted[i]["fingerprint"].text();
    if (accepted[i]["subjects"].empty()) index.insert({{fingerprint, ""}, i});
    for (const Node& subject : accepted[i]["subjects"].items())
      index.insert({{fingerprint, subject.text()}, i});
  }
  std::vector<bool> spent(accepted.size());
  const auto spend = [&](string_view fingerprint, string_view subject) {
    const auto [first, last] = index.equal_range({fingerprint, subject});
    const auto unspent =
        std::find_if(first, last, [&](const auto& entry) { return !spent[entry.second]; });
    if (unspent != last) spent[unspent->second] = true;
    return unspent != last;
  };
  return std::erase_if(diagnostics, [&](const Diagnostic& d) {
    if (d.subjects.empty()) return spend(d.fingerprint, "");
    return std::ranges::any_of(d.subjects,
                               [&](const std::string& s) { return spend(d.fingerprint, s); });
  });
}

}  // namespace tronc
