#include "compiler/checks/name_uses.h"

#include "absl/container/flat_hash_map.h"
#include "schema/base/text.h"

namespace tronc {

void NoteReferences(const Task& task, std::vector<NameUse>& uses) {
  const Action& action = *task.action;
  const auto use = [&](string_view kind, string_view name, std::string meaning, Origin origin) {
    uses.push_back({kind, std::string(name), std::move(meaning), action.subject, origin});
  };
  const auto secret = [&](const Node& name, const Node& owner, const Node& key) {
    use("Secret", name.text(), absl::StrCat(owner.text(), "/", key.text()), name.origin());
  };
  for (const SecretVariable& variable : task.secret_env) {
    if (variable.source == SecretVariable::Source::kManaged)
      secret(variable.secret, variable.owner.Or(action.id), variable.key);
  }
  for (const SecretVolume& volume : task.secret_volumes) {
    secret(volume.secret, volume.owner, volume.written["secret_name"]);
  }
  if (action.iam_role.has_value() && task.service_account.has_value()) {
    use("service account", task.service_account.text(), std::string(action.iam_role.text()),
        action.iam_role.origin());
  }
  if (const Node& label = task.labels[task.service->profile->labels.instance]; label.size() >= 63) {
    use("instance label", absl::StrCat(action.service.text(), "/", label.text()), "",
        action.name.origin());
  }
}

void NoteName(const Object& object, std::vector<NameUse>& uses) {
  const Node& name = object.node["metadata"]["name"];
  if (!name.has_value()) return;
  // The kind is always a literal, which outlives the arena.
  uses.push_back({object.node["kind"].text(),
                  absl::StrCat(object.node["metadata"]["namespace"].text(), "/", name.text()),
                  std::string(object.shared_as), *object.subject, name.origin(),
                  Rule::kNameCollision});
}

void CheckNameUses(std::span<const FileUses> files, Findings& findings) {
  const auto meaning = [](const NameUse& use) {
    return use.meaning.empty() ? use.subject.Id() : use.meaning;
  };
  absl::flat_hash_map<std::pair<string_view, string_view>, std::pair<const NameUse*, bool>> firsts;
  size_t count = 0;
  for (const FileUses& file : files) count += file.uses.size();
  firsts.reserve(count);
  for (const FileUses& file : files) {
    for (const NameUse& use : file.uses) {
      const auto [slot, is_new] = firsts.try_emplace({use.kind, use.name}, &use, file.wanted);
      const NameUse& first = *slot->second.first;
      if (is_new || !(file.wanted || slot->second.second) || meaning(first) == meaning(use))
        continue;
      const Findings::Scope scope(findings, use.subject, use.origin);
      findings
          .Report(use.rule, use.origin, meaning(use), " and ", meaning(first), " get the same ",
                  use.kind, use.rule == Rule::kNameCollision ? " name" : "")
          .Related(first.origin, "the other one")
          .Help(
              "rename one: a name that tronc makes loses its case and some punctuation, and a long "
              "one is cut short");
    }
  }
}

}  // namespace tronc
