#include "compiler/report/baseline.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "compiler/report/baseline_v1.h"
#include "compiler/report/subjects.h"
#include "schema/io/reader.h"
#include "schema/io/writer.h"

namespace tronc {
namespace {

using Fault = Baseline::Fault;

constexpr int kBaselineVersion = 2;

std::vector<string_view> SubjectsOrAll(const std::vector<std::string>& subjects) {
  if (subjects.empty()) return {""};
  return {subjects.begin(), subjects.end()};
}

Fault ReadFault(const Node& entry) {
  const auto text = [&](string_view key) { return std::string(entry[key].text()); };
  Fault fault{.rule = text("rule"),
              .tree_path = text("file"),
              .key_path = text("key_path"),
              .message = text("message"),
              .fingerprint = entry["file"].absent() ? text("fingerprint") : ""};
  for (const Node& subject : entry["subjects"].items()) fault.subjects.emplace_back(subject.text());
  return fault;
}

absl::Status Unreadable(const std::string& path, const Findings& faults) {
  if (faults.all().empty())
    return absl::InvalidArgumentError(path + " is not a baseline; name another file");
  const Finding& fault = faults.all().front();
  return absl::InvalidArgumentError(
      absl::StrCat(fault.place.origin.ToString(), ": ", fault.message,
                   fault.help.empty() ? "" : "; " + fault.help.front()));
}

// Each fault accepts one diagnostic for each of its subjects, so the same slip in a new job is a
// new fault, even if both have it from one template.
class FaultIndex {
 public:
  explicit FaultIndex(const std::vector<Fault>& faults) : faults_(faults), spent_(faults.size()) {
    for (size_t i = 0; i < faults.size(); ++i) {
      const Fault& fault = faults[i];
      for (const string_view subject : SubjectsOrAll(fault.subjects)) {
        if (fault.fingerprint.empty()) {
          exact_.insert({{fault.rule, subject, fault.tree_path, fault.key_path}, i});
          same_.insert({{fault.rule, subject, fault.key_path, fault.message}, i});
        } else {
          exact_.insert({{fault.rule, subject, "", fault.fingerprint}, i});
          by_wording_.insert({{fault.rule, subject}, i});
        }
      }
    }
  }

  bool spent(size_t index) const { return spent_[index]; }

  // The items of a list share a key path, so a new fault there must not take an old one's entry.
  bool SpendSame(const Diagnostic& found, string_view subject) {
    const Key key{found.rule, subject, found.key_path, found.message};
    const auto entry = same_.find(key);
    return entry != same_.end() && faults_[entry->second].tree_path == found.tree_path &&
           SpendOne(same_, key);
  }

  bool SpendExact(const Diagnostic& found, string_view subject) {
    return SpendOne(exact_, {found.rule, subject, found.tree_path, found.key_path}) ||
           SpendOne(exact_, {found.rule, subject, "", found.fingerprint});
  }

  bool SpendReworded(const Diagnostic& found, string_view subject) {
    // Rewording leaves few to compare. Thousands of one rule and subject are other faults.
    constexpr int kMostCandidates = 100;
    auto [entry, end] = by_wording_.equal_range({found.rule, subject});
    for (int tried = 0; entry != end && tried < kMostCandidates; ++entry, ++tried) {
      if (IsRewording(found, faults_[entry->second]) && Use(entry->second, subject)) return true;
    }
    return false;
  }

 private:
  using Key = std::tuple<string_view, string_view, string_view, string_view>;

  bool Use(size_t fault, string_view subject) {
    spent_[fault] = true;
    return used_.emplace(fault, subject).second;
  }

  bool SpendOne(std::multimap<Key, size_t>& index, const Key& key) {
    for (auto entry = index.lower_bound(key); entry != index.end() && entry->first == key;
         entry = index.erase(entry)) {
      if (Use(entry->second, std::get<1>(key))) return true;
    }
    return false;
  }

  const std::vector<Fault>& faults_;
  std::vector<bool> spent_;
  std::set<std::pair<size_t, std::string>> used_;
  std::multimap<Key, size_t> same_;
  std::multimap<Key, size_t> exact_;
  std::multimap<std::pair<string_view, string_view>, size_t> by_wording_;
};

// Takes out the subjects that `accepts`, and returns whether that leaves nothing to report.
bool Accept(Diagnostic& found, absl::FunctionRef<bool(string_view)> accepts,
            Baseline::Test barred) {
  std::vector<Subject> left = found.subjects;
  std::erase_if(left, [&](const Subject& subject) { return accepts(subject.Id()); });
  if (found.subjects.empty() ? !accepts("") : left.size() == found.subjects.size()) return false;
  if (barred(found)) {
    found.help.emplace_back(Baseline::HidesFile(found)
                                ? "no baseline can accept a file that was not read"
                                : "the baseline cannot accept this, because `compile` would fail");
    return false;
  }
  // A fault in a file that services share is no new one when another service comes to read it.
  if (std::ranges::all_of(left, [](const Subject& one) { return one.job.empty(); })) return true;
  SetSubjects(left, found);
  return false;
}

}  // namespace

absl::StatusOr<Baseline> Baseline::Read(const FileSystem& files, const std::string& path) {
  Sources sources;
  Arena arena;
  Findings faults;
  const Node documents =
      Reader(files, sources, arena, faults).ReadDocuments(path, {.limits = kManifestLimits});
  if (documents.absent())
    return absl::NotFoundError("the baseline " + path +
                               " does not exist; make it with --write-baseline");
  const Node& file = documents.size() == 1 ? documents.items()[0] : kAbsent;
  if (file["version"].integer() > kBaselineVersion)
    return absl::FailedPreconditionError("the baseline " + path +
                                         " is from a newer tronc; upgrade");
  if (file["version"].integer() < 1 || !file["findings"].is_list())
    return Unreadable(path, documents.invalid() ? faults : Findings());
  Baseline baseline;
  for (const Node& entry : file["findings"].items()) baseline.faults_.push_back(ReadFault(entry));
  return baseline;
}

Baseline Baseline::Of(const std::vector<Diagnostic>& diagnostics) {
  Baseline baseline;
  for (const Diagnostic& found : diagnostics) {
    if (found.severity == Severity::kNote || HidesFile(found)) continue;
    baseline.faults_.push_back(
        {found.rule, IdsOf(found.subjects), found.tree_path, found.key_path, found.message});
  }
  return baseline;
}

bool Baseline::HidesFile(const Diagnostic& diagnostic) {
  const RuleInfo* rule = FindRule(diagnostic.rule);
  return rule != nullptr && rule->stage == Stage::kReading;
}

size_t Baseline::Spend(std::vector<Diagnostic>& diagnostics, Test barred) {
  FaultIndex index(faults_);
  const size_t found = diagnostics.size();
  for (const auto spend :
       {&FaultIndex::SpendSame, &FaultIndex::SpendExact, &FaultIndex::SpendReworded}) {
    for (Diagnostic& one : std::exchange(diagnostics, {})) {
      if (!Accept(
              one, [&](string_view subject) { return (index.*spend)(one, subject); }, barred))
        diagnostics.push_back(std::move(one));
    }
  }
  std::vector<Fault> left;
  for (size_t i = 0; i < faults_.size(); ++i) {
    if (!index.spent(i)) left.push_back(faults_[i]);
  }
  faults_ = std::move(left);
  return found - diagnostics.size();
}

void Baseline::KeepUnchecked(const Baseline& older, Covers covers) {
  std::set<std::tuple<std::string, std::string, std::string, std::string>> present;
  for (const Fault& fault : faults_) {
    for (const string_view subject : SubjectsOrAll(fault.subjects))
      present.emplace(fault.rule, subject, fault.tree_path, fault.key_path);
  }
  for (Fault fault : older.faults_) {
    const auto replaced = [&](string_view subject) {
      return covers(fault, subject) ||
             present.contains({fault.rule, std::string(subject), fault.tree_path, fault.key_path});
    };
    const bool about_all = fault.subjects.empty();
    std::erase_if(fault.subjects, replaced);
    if (about_all ? !replaced("") : !fault.subjects.empty()) faults_.push_back(std::move(fault));
  }
}

std::string Baseline::ToJson() const {
  std::vector<Fault> sorted = faults_;
  std::ranges::sort(sorted, {}, [](const Fault& fault) {
    return std::tie(fault.subjects, fault.rule, fault.tree_path, fault.key_path, fault.message);
  });
  Arena arena;
  const Node findings = arena.ListOf(sorted, [&](const Fault& fault) {
    const bool has_paths = fault.fingerprint.empty();
    return arena.Map({{"rule", fault.rule},
                      {"subjects", arena.Strings(fault.subjects)},
                      {"file", has_paths ? Node(fault.tree_path) : Node()},
                      {"key_path", has_paths ? Node(fault.key_path) : Node()},
                      {"message", fault.message},
                      {"fingerprint", Node(fault.fingerprint).UnlessEmpty()}});
  });
  std::string text;
  AppendJson(arena.Map({{"version", kBaselineVersion}, {"findings", findings}}), text);
  return text + "\n";
}

}  // namespace tronc
