#include <algorithm>

#include "absl/strings/match.h"
#include "compiler/import/cron_jobs.h"
#include "compiler/kube/workload_rules.h"
#include "schema/tron/command.h"

namespace tronc {
namespace {

constexpr string_view kManagedBy = "app.kubernetes.io/managed-by";

bool IsOwnKey(string_view key) {
  return absl::StartsWith(key, "tronc/") || key == kManagedBy || key == "app.kubernetes.io/name" ||
         key == "app.kubernetes.io/component";
}

bool IsOwnVariable(const Node& variable) {
  return absl::StartsWith(variable["name"].text(), "TRON_");
}

// Works out what turns one value into another: a merge patch, but for the lists that a pod's patch
// merges by name. Absent if nothing need change.
class Differ {
 public:
  explicit Differ(Arena& arena) : arena_(arena) {}

  Node Between(const Node& have, const Node& want, string_view key = "") {
    if (key == "env") return Variables(have, want);
    if (have == want) return {};
    if (key == "containers" && have.is_list()) return Containers(have, want);
    const bool is_labels = key == "labels" || key == "annotations";
    if (!have.is_map() || !(want.is_map() || is_labels || key == "metadata"))
      return want.Or(Node::Null());
    std::vector<Entry> changes;
    for (const auto& [name, value] : want.entries()) {
      if (!is_labels || name.text() != kManagedBy)
        changes.push_back({name, Between(have[name.text()], value, is_labels ? "" : name.text())});
    }
    for (const auto& [name, value] : have.entries()) {
      if (want[name.text()].absent() && !(is_labels && IsOwnKey(name.text())))
        changes.push_back({name, Between(value, {}, is_labels ? "" : name.text())});
    }
    return arena_.Map(changes).UnlessEmpty();
  }

 private:
  static const Node& Named(const Node& list, const Node& name) {
    const auto found =
        std::ranges::find_if(list.items(), [&](const Node& one) { return one["name"] == name; });
    return found != list.items().end() ? *found : kAbsent;
  }

  // Their order counts only if one refers to another.
  Node Variables(const Node& have, const Node& want) {
    const Node own = arena_.ListOf(have.items(), [&](const Node& one) {
      return IsOwnVariable(one) && Named(want, one["name"]).absent() ? Node() : one;
    });
    if (own == want || (own.empty() && want.empty())) return {};
    const auto refers = [](const Node& one) {
      return absl::StrContains(one["value"].text(), "$(");
    };
    if (std::ranges::any_of(want.items(), refers)) return want;
    std::vector<Node> changes;
    std::ranges::copy_if(want.items(), std::back_inserter(changes),
                         [&](const Node& one) { return Named(own, one["name"]) != one; });
    for (const Node& one : own.items()) {
      if (Named(want, one["name"]).absent())
        changes.push_back(arena_.Map({{"name", one["name"]}, {"$patch", "delete"}}));
    }
    return arena_.List(changes).UnlessEmpty();
  }

  // The patch lists them all, since it decides their order.
  Node Containers(const Node& have, const Node& want) {
    bool differ = have.size() != want.size();
    size_t index = 0;
    const Node list = arena_.ListOf(want.items(), [&](const Node& one) {
      const Node& old = Named(have, one["name"]);
      const Node change = Between(old, one);
      differ = differ || !change.absent() || &old != &have.items()[index];
      ++index;
      std::vector<Entry> entries = {{"name", one["name"]}};
      SetEntries(entries, change.entries());
      return arena_.Map(entries);
    });
    return differ ? list : Node();
  }

  Arena& arena_;
};

// A manifest with no namespace goes wherever it is applied.
Node Changes(const Node& compiled, const Node& cron_job, Arena& arena) {
  const Node& metadata = cron_job["metadata"];
  const Node placed = arena.With(
      metadata, {{"namespace", metadata["namespace"].Or(compiled["metadata"]["namespace"])}});
  return Differ(arena).Between(compiled, arena.With(cron_job, {{"metadata", placed}}));
}

// With `main` for the action's container, so that jobs can share the patch.
Node PodPatch(const Node& changes, const Node& cron_job, Arena& arena) {
  const Node containers = arena.ListOf(changes["spec"]["containers"].items(), [&](const Node& one) {
    return one["name"] == PrimaryContainer(cron_job)["name"] ? arena.With(one, {{"name", "main"}})
                                                             : one;
  });
  const Node metadata = arena.Map({{"labels", changes["metadata"]["labels"]},
                                   {"annotations", changes["metadata"]["annotations"]}});
  const Node spec = arena.With(changes["spec"], {{"containers", containers.UnlessEmpty()}});
  const Node patch =
      arena.Map({{"metadata", metadata.UnlessEmpty()}, {"spec", spec.UnlessEmpty()}});
  return arena.MapTexts(patch, [&](const Node& text) {
    return arena.Text(EscapeText(text.text(), tronc::Variables::kDates));
  });
}

}  // namespace

Node WithPatches(const Node& keys, const Node& compiled, const Node& cron_job, Arena& arena) {
  const Node changes = Changes(compiled, cron_job, arena);
  const Node& job = changes["spec"]["jobTemplate"];
  const Node& pod = job["spec"]["template"];
  const auto with = [&](const Node& owner, string_view key, const Node& value) {
    return arena.With(owner, {{key, value}}).UnlessEmpty();
  };
  // Of the pod's metadata, only labels and annotations are the key `pod`'s.
  const Node other_metadata = with(with(pod["metadata"], "labels", {}), "annotations", {});
  // The tree's defaults may have given it a zone.
  const bool gained_zone =
      cron_job["spec"]["timeZone"].absent() && compiled["spec"]["timeZone"].text() != "UTC";
  return arena.With(
      keys, {{"time_zone", gained_zone ? "UTC" : keys["time_zone"]},
             {"cronjob", with(changes, "spec", with(changes["spec"], "jobTemplate", {}))},
             {"job", with(job, "spec",
                          with(job["spec"], "template", with({}, "metadata", other_metadata)))},
             {"pod", PodPatch(pod, cron_job, arena).UnlessEmpty()}});
}

std::optional<std::string> FindDifference(const Node& compiled, const Node& cron_job,
                                          Arena& arena) {
  Node change = Changes(compiled, cron_job, arena);
  if (change.absent()) return std::nullopt;
  std::string path;
  while (true) {
    const auto changed =
        std::ranges::find_if(change.items(), [](const Node& one) { return one.size() > 1; });
    if (absl::EndsWith(path, ".containers") && changed != change.items().end()) {
      absl::StrAppend(&path, "[", (*changed)["name"].text(), "]");
      change = arena.With(*changed, {{"name", {}}});
    }
    if (change.entries().empty()) return path.substr(1);
    absl::StrAppend(&path, ".", change.entries().front().key.text());
    change = change.entries().front().value;
  }
}

}  // namespace tronc
