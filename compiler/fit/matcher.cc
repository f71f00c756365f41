#include "compiler/fit/matcher.h"

#include <algorithm>
#include <numeric>

#include "compiler/fit/device_tolerations.h"
#include "compiler/fit/karpenter_labels.h"
#include "compiler/fit/karpenter_rules.h"
#include "schema/base/text.h"
#include "schema/kube/names.h"

namespace tronc {
namespace {

void AddToKey(string_view text, std::string& key) {
  key.append(text.data(), text.size()).push_back('\0');
}

void AddToKey(const Need& need, std::string& key) {
  key.append({'\1', static_cast<char>(need.kind), static_cast<char>(need.op)});
  AddToKey(need.key.text(), key);
  for (const Node& value : need.values.items()) AddToKey(value.text(), key);
  if (need.kind == Need::Kind::kResource) AddToKey(need.amount.ToString(), key);
}

// All that a verdict depends on, and nothing of where it was written.
std::string CacheKey(const PodView& pod) {
  std::string key(1, pod.has_own_scheduler ? '1' : '0');
  key.reserve(512);
  for (const std::vector<Need>& needs : pod.alternatives) {
    for (const Need& need : needs) AddToKey(need, key);
    key += '\2';
  }
  for (const Toleration& toleration : pod.tolerations) {
    for (const string_view part : {toleration.key, toleration.value, toleration.effect})
      AddToKey(part, key);
    key += toleration.any_value ? '1' : '0';
  }
  return key;
}

// Two threads may both compute the value for one key. It is the same, and one is kept.
template <typename Value, typename Compute>
const Value& Remember(const Matcher::Needs& needs, const PodView& pod,
                      std::map<std::string, Value>& known, std::mutex& mutex, Compute compute) {
  // Karpenter may refuse a pod for what another of its terms asks.
  std::string key = pod.alternatives.size() > 1 || pod.has_own_scheduler ? CacheKey(pod) : "";
  for (const Need* need : needs) AddToKey(*need, key);
  key += KarpenterKey(pod);
  {
    const std::lock_guard lock(mutex);
    if (const auto found = known.find(key); found != known.end()) return found->second;
  }
  Value value = compute();
  const std::lock_guard lock(mutex);
  return known.try_emplace(std::move(key), std::move(value)).first->second;
}

// Empty unless the label is held to a list.
std::span<const string_view> DeclaredValues(const NodeTemplate& candidate, string_view key) {
  const auto label = candidate.labels.find(key);
  if (label == candidate.labels.end() || !label->second.values.finite()) return {};
  return label->second.values.values();
}

}  // namespace

Matcher::Matcher(const SystemConfig& system, const ClusterSnapshot& snapshot, const Node& left_out)
    : system_(system),
      snapshot_(snapshot),
      index_(snapshot.nodes, system.instance_types),
      templates_(MakeTemplates(system, snapshot)),
      left_out_(left_out) {
  IndexTemplates();
}

void Matcher::IndexTemplates() {
  const string_view key = system_.pool_label.text();
  for (size_t i = 0; i < templates_.size(); ++i) {
    const NodeTemplate& candidate = templates_[i];
    // Such a NodePool has a remark even for the pods of other pools.
    const bool remarks =
        candidate.node_pool != nullptr && (candidate.idle || NormalizedLabel(key) != key ||
                                           IsRestrictedLabel(candidate.node_pool->provider, key));
    const std::span<const string_view> pools = DeclaredValues(candidate, key);
    if (remarks || pools.empty()) templates_of_any_pool_.push_back(i);
    for (const string_view pool : pools) templates_by_pool_[pool].push_back(i);
  }
}

std::vector<size_t> Matcher::TemplatesFor(const Needs& needs) const {
  const auto pools = std::ranges::find_if(needs, [this](const Need* need) {
    return need->kind == Need::Kind::kLabel && need->op == Operator::kIn && NamesPool(*need);
  });
  if (pools == needs.end()) {
    std::vector<size_t> all(templates_.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
  std::vector<size_t> chosen = templates_of_any_pool_;
  for (const string_view pool : TextsOf((*pools)->values)) {
    if (const auto found = templates_by_pool_.find(pool); found != templates_by_pool_.end())
      chosen.insert(chosen.end(), found->second.begin(), found->second.end());
  }
  std::ranges::sort(chosen);
  chosen.erase(std::unique(chosen.begin(), chosen.end()), chosen.end());
  return chosen;
}

const Holders& Matcher::holders() const {
  std::call_once(holders_indexed_,
                 [this] { holders_ = std::make_unique<Holders>(snapshot_, index_, left_out_); });
  return *holders_;
}

// Where a snapshot lists pods, only those count.
bool Matcher::KnowsDaemons() const {
  return snapshot_.objects.Lists("Pod") ? !holders().Used("pods", Moment::kIdle).empty()
                                        : snapshot_.objects.Lists("DaemonSet");
}

bool Matcher::NamesPool(const Need& need) const {
  return need.key.text() == system_.pool_label.text();
}

// A node in another pool is out for that reason, whatever else it lacks.
Matcher::Needs Matcher::PoolFirst(const std::vector<Need>& needs) const {
  Needs ordered;
  ordered.reserve(needs.size());
  for (const Need& need : needs) ordered.push_back(&need);
  std::stable_partition(ordered.begin(), ordered.end(),
                        [this](const Need* need) { return NamesPool(*need); });
  return ordered;
}

Matcher::Reach Matcher::Evaluate(const Needs& needs, const PodView& pod,
                                 NodeIndex::Counts* reasons) const {
  Reach reach{.nodes = index_.All()};
  for (const Need* need : needs) index_.Filter(*need, pod, reach.nodes, reasons);
  if (std::ranges::find(reach.nodes, 1) != reach.nodes.end()) reach.verdict = Verdict::kPossible;
  for (const size_t index : TemplatesFor(needs)) {
    reach.templates.push_back(MatchTemplate(templates_[index], needs, pod, system_));
    reach.verdict = std::max(reach.verdict, reach.templates.back().verdict);
  }
  return reach;
}

bool Matcher::MayReach(const Needs& needs, const PodView& pod) const {
  NodeIndex::Set nodes = index_.All();
  for (const Need* need : needs) index_.Filter(*need, pod, nodes, nullptr);
  if (std::ranges::find(nodes, 1) != nodes.end()) return true;
  // Those that rule out the least come last.
  const std::vector<size_t> chosen = TemplatesFor(needs);
  return std::any_of(chosen.rbegin(), chosen.rend(), [&](size_t index) {
    return MatchTemplate(templates_[index], needs, pod, system_).verdict != Verdict::kImpossible;
  });
}

const std::vector<const Pool*>& Matcher::PoolsThatMeet(const Needs& needs,
                                                       const PodView& pod) const {
  return Remember(needs, pod, pools_by_needs_, mutex_, [&] {
    std::vector<const Pool*> pools;
    for (const Pool& pool : system_.pools) {
      if (MatchTemplate(TemplateOfPool(pool, system_), needs, pod, system_).verdict ==
          Verdict::kPossible)
        pools.push_back(&pool);
    }
    return pools;
  });
}

const Matcher::PooledTypes& Matcher::TypesThatMeet(const Needs& needs, const PodView& pod) const {
  return Remember(needs, pod, types_by_needs_, mutex_, [&] {
    const Reach reach = Evaluate(needs, pod);
    const string_view pool_label = system_.pool_label.text();
    PooledTypes types;
    for (size_t i = 0; i < reach.nodes.size(); ++i) {
      if (reach.nodes[i] == 0) continue;
      const Node& labels = snapshot_.nodes[i].labels;
      if (const InstanceType* type = system_.instance_types.Find(labels[kInstanceTypeLabel].text()))
        types.emplace(type, labels[pool_label].text());
    }
    for (const TemplateFit& candidate : reach.templates) {
      if (candidate.verdict != Verdict::kPossible) continue;
      const std::span<const string_view> pools = DeclaredValues(*candidate.candidate, pool_label);
      for (const InstanceType* type : candidate.types)
        types.emplace(type, pools.size() == 1 ? pools[0] : "");
    }
    return types;
  });
}

std::shared_ptr<const Fit> Matcher::Match(const PodView& pod) const {
  std::optional<Room> room;
  if (pod.pod.has_value() && !snapshot_.objects.empty())
    room.emplace(pod, snapshot_, index_, holders());
  std::string key = CacheKey(pod);
  if (room) absl::StrAppend(&key, "\6", room->Key());
  if (!snapshot_.node_pools.empty()) key += KarpenterKey(pod);
  {
    const std::lock_guard lock(mutex_);
    if (const auto found = cache_.find(key); found != cache_.end()) return found->second;
  }
  // Two threads may both get here for one key. They compute the same thing, and one is kept.
  auto fit = std::make_shared<const Fit>(MatchWithDeviceTolerations(
      pod, system_.extended_resource_toleration,
      [&](const PodView& admitted) { return Compute(admitted, room ? &*room : nullptr); }));
  const std::lock_guard lock(mutex_);
  return cache_.try_emplace(std::move(key), std::move(fit)).first->second;
}

}  // namespace tronc
