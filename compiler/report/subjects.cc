#include "compiler/report/subjects.h"

#include <map>

#include "absl/strings/str_cat.h"

namespace tronc {

std::vector<std::string> IdsOf(std::span<const Subject> subjects) {
  std::vector<std::string> ids;
  ids.reserve(subjects.size());
  for (const Subject& subject : subjects) ids.push_back(subject.Id());
  return ids;
}

std::string NameSubjects(std::span<const Subject> subjects) {
  if (subjects.empty()) return "";
  if (subjects.size() == 1) return subjects.front().Id() + " ";
  return absl::StrCat(subjects.front().Id(), " (and ", subjects.size() - 1, " more) ");
}

void SetSubjects(const std::vector<Subject>& subjects, Diagnostic& diagnostic) {
  const std::string named = NameSubjects(diagnostic.subjects);
  std::map<std::string, Subject> by_id;
  for (const Subject& subject : subjects) by_id.try_emplace(subject.Id(), subject);
  diagnostic.subjects.clear();
  for (auto& [id, subject] : by_id) diagnostic.subjects.push_back(std::move(subject));
  if (!named.empty() && diagnostic.message.starts_with(named))
    diagnostic.message.replace(0, named.size(), NameSubjects(diagnostic.subjects));
}

}  // namespace tronc
