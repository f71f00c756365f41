#include "compiler/checks/claims.h"

#include "absl/container/flat_hash_map.h"
#include "schema/text.h"

namespace tronc {

void ClaimReferences(const Task& task, std::vector<Claim>& claims) {
  const Action& action = *task.action;
  const auto claim = [&](string_view kind, string_view name, std::string meaning, Origin origin) {
    claims.push_back({kind, std::string(name), std::move(meaning), std::string(action.id), origin});
  };
  const auto secret = [&](const Node& name, const Node& owner, const Node& key) {
    claim("Secret", name.text(), absl::StrCat(owner.text(), "/", key.text()), name.origin());
  };
  for (const SecretVariable& variable : task.secret_env) {
    secret(variable.secret, variable.owner.Or(action.id), variable.key);
  }
  for (const SecretVolume& volume : task.secret_volumes) {
    secret(volume.secret, volume.owner, volume.written["secret_name"]);
  }
  if (action.iam_role.has_value() && task.service_account.has_value()) {
    claim("service account", task.service_account.text(), std::string(action.iam_role.text()),
          action.iam_role.origin());
  }
  if (const Node& label = task.labels["paasta.yelp.com/instance"]; label.size() >= 63) {
    claim("instance label", absl::StrCat(action.service.text(), "/", label.text()), "",
          action.name.origin());
  }
}

void ClaimName(const Object& object, std::vector<Claim>& claims) {
  const Node& name = object.node["metadata"]["name"];
  if (!name.has_value()) return;
  // The kind is always a literal, which outlives the arena.
  claims.push_back({object.node["kind"].text(), std::string(name.text()),
                    std::string(object.shared_as), std::string(object.subject), name.origin(),
                    Rule::kNameCollision});
}

void CheckClaims(std::span<const std::vector<Claim>* const> files, Findings& findings) {
  const auto meaning = [](const Claim& claim) -> const std::string& {
    return claim.meaning.empty() ? claim.subject : claim.meaning;
  };
  absl::flat_hash_map<std::pair<string_view, string_view>, const Claim*> firsts;
  for (const std::vector<Claim>* file : files) {
    for (const Claim& claim : *file) {
      const Claim& first = *firsts.try_emplace({claim.kind, claim.name}, &claim).first->second;
      if (meaning(first) == meaning(claim)) continue;
      const Findings::Scope scope(findings, claim.subject, claim.origin);
      findings
          .Report(claim.rule, claim.origin, meaning(claim), " and ", meaning(first),
                  " get the same ", claim.kind, claim.rule == Rule::kNameCollision ? " name" : "")
          .Related(first.origin, "the other")
          .Help("make the two differ early on, and by more than case or punctuation");
    }
  }
}

}  // namespace tronc
