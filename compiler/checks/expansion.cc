#include "absl/container/flat_hash_set.h"
#include "compiler/checks/checks.h"
#include "compiler/pod/pod.h"

namespace tronc {
namespace {

// Few texts have a `$(`, so the names are gathered only when one does.
class VariableNames {
 public:
  explicit VariableNames(std::span<const Node> env) : env_(env) {}

  bool Has(string_view name) {
    if (names_.empty()) {
      for (const Node& variable : env_) names_.insert(variable["name"].text());
    }
    return names_.contains(name);
  }

 private:
  std::span<const Node> env_;
  absl::flat_hash_set<string_view> names_;
};

// Kubernetes leaves `$(NAME)` alone unless the container has such a variable, so `$(date)` is safe.
void CheckText(const Node& written, VariableNames& env, Findings& findings) {
  const string_view text = written.text();
  for (size_t at = text.find('$'); at < text.size() - 1 && !text.empty();
       at = text.find('$', at + 1)) {
    // Four are how one writes two.
    if (text.substr(at, 4) == "$$$$") {
      at += 3;
      continue;
    }
    if (text[at + 1] == '$') {
      findings
          .Report(Rule::kKubernetesExpansion, written.origin().Narrow(text, text.substr(at, 2)),
                  "Kubernetes turns $$ into $ before the container starts")
          .Help("to keep $$, write $$$$")
          .Loses();
      return;
    }
    constexpr size_t kLongestName = 256;
    const size_t length =
        text[at + 1] == '(' ? text.substr(at, kLongestName).find(')') : string_view::npos;
    if (length == string_view::npos) continue;
    const string_view name = text.substr(at + 2, length - 2);
    if (!env.Has(name)) continue;
    findings
        .Report(
            Rule::kKubernetesExpansion, written.origin().Narrow(text, text.substr(at, length + 1)),
            "Kubernetes may replace $(", name, ") with that variable before the container starts")
        .Help("let the shell do it, with $", name, " in the command");
    return;
  }
}

}  // namespace

void CheckExpansion(const Task& task, const Node& pod, Findings& findings) {
  VariableNames env(MainContainer(pod)["env"].items());
  CheckText(task.action->command, env, findings);
  for (const Entry& variable : task.action->env.entries()) CheckText(variable.value, env, findings);
}

}  // namespace tronc
