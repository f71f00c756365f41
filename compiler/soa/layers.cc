#include "compiler/soa/layers.h"

#include <algorithm>
#include <array>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "compiler/soa/config.h"
#include "schema/base/flag_sources.h"
#include "schema/kube/quantity.h"

namespace tronc {
namespace {

constexpr std::array<string_view, 3> kSizeKeys = {"cpus", "mem", "disk"};

// `merge` gets each key of `over`, with the value that it has under it and its own.
template <typename Merge>
Node MergeMaps(const Node& under, const Node& over, Arena& arena, Merge merge) {
  std::vector<Entry> entries(under.entries().begin(), under.entries().end());
  absl::flat_hash_map<Node, size_t, NodeHash> places;
  for (size_t i = 0; i < entries.size(); ++i) places.emplace(entries[i].key, i);
  for (const auto& [key, value] : over.entries()) {
    const auto [place, is_new] = places.emplace(key, entries.size());
    Entry& entry = is_new ? entries.emplace_back() : entries[place->second];
    entry = {key, merge(key.text(), entry.value, value)};
  }
  return arena.Map(entries).At(over.origin()).Partial(!under.absent() && !under.intact());
}

// In a patch null is itself a value, and containers, volumes and variables are known by name.
Node OverlayPatch(const Node& under, const Node& over, Arena& arena) {
  if (under.is_map() && over.is_map()) {
    return MergeMaps(under, over, arena, [&](string_view, const Node& low, const Node& high) {
      return OverlayPatch(low, high, arena);
    });
  }
  const auto by_name = [](const Node& list) {
    return list.is_list() && !list.empty() &&
           std::ranges::all_of(list.items(), [](const Node& item) {
             return item["name"].is_string() && item["mountPath"].absent();
           });
  };
  if (!by_name(under) || !by_name(over)) return over;
  const auto keyed = [&](const Node& list) {
    std::vector<Entry> entries;
    for (const Node& item : list.items()) entries.push_back({item["name"], item});
    return arena.Map(entries);
  };
  const Node merged = OverlayPatch(keyed(under), keyed(over), arena);
  return arena.ListOf(merged.entries(), [](const Entry& entry) { return entry.value; })
      .At(over.origin());
}

Node OverlayValue(const Node& under, const Node& over, Arena& arena) {
  if (over.is_null() && !under.absent()) return {};
  if (!under.is_map() || !over.is_map()) return over;
  return MergeMaps(under, over, arena, [&](string_view, const Node& low, const Node& high) {
    return OverlayValue(low, high, arena);
  });
}

// Of a job or an action.
Node OverlayKeys(Node under, const Node& over, Arena& arena) {
  if (!over.is_map()) return over.is_null() && !under.absent() ? Node() : over;
  if (!under.is_map() || under.empty()) return over;
  if (over["resources"].has_value()) {
    for (const string_view key : kSizeKeys) under = arena.With(under, {{key, {}}});
  }
  const auto keys = [&](string_view, const Node& low, const Node& high) {
    return OverlayKeys(low, high, arena);
  };
  const auto whole = [](string_view, const Node&, const Node& high) {
    return high.is_null() ? Node() : high;
  };
  return MergeMaps(under, over, arena, [&](string_view key, const Node& low, const Node& high) {
    if (!low.is_map() || !high.is_map()) return OverlayValue(low, high, arena);
    if (key == "pod" || key == "job" || key == "cronjob") return OverlayPatch(low, high, arena);
    if (key == "actions") return MergeMaps(low, high, arena, keys);
    if (key == "cleanup_action") return OverlayKeys(low, high, arena);
    // A variable has one source.
    return key == "env" ? MergeMaps(low, high, arena, whole) : OverlayValue(low, high, arena);
  });
}

// `500m` and `128Gi` as the numbers that the keys hold. Any other text is left to be reported.
Node WithPlainAmounts(Node action, Arena& arena) {
  for (const string_view key : kSizeKeys) {
    const Entry* entry = action.Find(key);
    if (entry == nullptr || entry->value.text().empty()) continue;
    const std::optional<Quantity> amount = Quantity::Parse(entry->value.text());
    const char unit = entry->value.text().back();
    if (!amount || (key == "cpus" ? unit != 'm' : unit == 'm' || (unit >= '0' && unit <= '9')))
      continue;
    const double number = amount->ToDouble() / (key == "cpus" ? 1 : 1 << 20);
    const auto whole = static_cast<int64_t>(std::clamp(number, -1e15, 1e15));
    const Node value = static_cast<double>(whole) == number ? Node(whole) : Node(number);
    action = arena.With(action, {{entry->key, value.At(entry->value.origin())}});
  }
  return action;
}

// As request and limit, which is what these keys mean. What is no number is left to be reported.
Node WithSizesInResources(Node action, Arena& arena) {
  const bool had_resources = action["resources"].is_map();
  constexpr std::array<string_view, 3> kResources = {"cpu", "memory", "ephemeral-storage"};
  for (size_t i = 0; i < kSizeKeys.size(); ++i) {
    const Node size = action[kSizeKeys[i]];
    if (!size.is_number() || (had_resources && !IsFromWith(size.origin()))) continue;
    const Node amount = arena.Text(PlainDecimal(size), i == 0 ? "" : "Mi").At(size.origin());
    const Node amounts = arena.Map({{kResources[i], amount}});
    const Node resources = OverlayValue(
        action["resources"], arena.Map({{"requests", amounts}, {"limits", amounts}}), arena);
    action = arena.With(action, {{kSizeKeys[i], {}}, {"resources", resources}});
  }
  return action;
}

}  // namespace

Node OverrideAction(const Node& action, const Node& overrides, Arena& arena) {
  if (!action.is_map()) return action;
  // In a file a mapping of `resources` replaces the sizes. Here it changes only what it names.
  const Entry* resources = overrides["resources"].is_map() ? overrides.Find("resources") : nullptr;
  const Node others = resources != nullptr ? arena.With(overrides, {{"resources", {}}}) : overrides;
  Node merged = OverlayKeys(action, WithPlainAmounts(others, arena), arena);
  if (resources != nullptr || merged["resources"].is_map())
    merged = WithSizesInResources(merged, arena);
  if (resources != nullptr) {
    merged = arena.With(
        merged, {{resources->key, OverlayValue(merged["resources"], resources->value, arena)}});
  }
  return merged.At(action.origin());
}

Node OverlayJobs(const Node& under, const Node& over, Arena& arena) {
  if (under.absent() || over.absent() || over.is_null()) return under.absent() ? over : under;
  if (!under.is_map() || !over.is_map()) return under.is_map() || under.is_null() ? over : under;
  return MergeMaps(under, over, arena, [&](string_view, const Node& low, const Node& high) {
    return OverlayKeys(low, high, arena);
  });
}

Node ExpandJob(const Node& name, const Node& job, const Node& defaults, Arena& arena) {
  if (!job.is_map()) return job;
  const Node whole = OverlayKeys(defaults, job, arena);
  std::vector<Entry> entries(whole.entries().begin(), whole.entries().end());
  std::erase_if(entries, [](const Entry& entry) { return !IsActionDefault(entry.key.text()); });
  const Node shared = arena.Map(entries).At(job.origin());
  const auto expand = [&](const Node& under, const Node& action) {
    if (!action.is_map()) return action;
    Node keys = OverlayKeys(under, action, arena);
    // A Spark driver's size comes from its settings, and the tree's defaults are not about it.
    for (const string_view key : {"cpus", "mem"}) {
      if (keys["executor"].text() == "spark" && keys[key].origin() == defaults[key].origin())
        keys = arena.With(keys, {{key, {}}});
    }
    return WithPlainAmounts(keys, arena);
  };
  const Entry* own = whole.Find("actions");
  Entry actions{Node("actions", name.origin()),
                arena.Map({{Node("run", name.origin()), expand({}, shared)}})};
  if (own != nullptr) {
    actions = *own;
    if (own->value.is_map()) {
      actions.value = MergeMaps(
          {}, own->value, arena,
          [&](string_view, const Node&, const Node& action) { return expand(shared, action); });
    }
  }
  const Entry* cleanup = whole.Find("cleanup_action");
  if (cleanup == nullptr) return arena.With(whole, {actions});
  // It runs whatever happens, and stands for none of the job's work.
  const Node unordered =
      arena.With(shared, {{"requires", {}}, {"triggered_by", {}}, {"trigger_downstreams", {}}});
  return arena.With(whole, {actions, {cleanup->key, expand(unordered, cleanup->value)}});
}

}  // namespace tronc
