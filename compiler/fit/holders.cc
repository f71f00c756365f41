#include "compiler/fit/holders.h"

#include <algorithm>
#include <set>

namespace tronc {
namespace {

// A pod that matches the term has one of these labels. Empty if it asks for none.
std::set<std::pair<string_view, string_view>> TellingLabels(const PodTerm& term) {
  std::set<std::pair<string_view, string_view>> labels;
  if (!term.tests) return labels;
  const auto test = std::ranges::find(*term.tests, Operator::kIn, &Requirement::op);
  if (test == term.tests->end()) return labels;
  for (const Node& value : test->values.items()) labels.emplace(test->key.text(), value.text());
  return labels;
}

}  // namespace

Holders::Holders(const ClusterSnapshot& snapshot, const NodeIndex& index, const Node& left_out)
    : snapshot_(snapshot), by_node_(snapshot.nodes.size()) {
  if (snapshot.objects.Lists("Pod")) {
    AddPods(left_out);
  } else {
    AddDaemonSets(index);
  }
  KnownTerms known_terms;
  for (const Holder& holder : all_) {
    IndexResources(holder);
    IndexRelations(holder, known_terms);
  }
}

void Holders::AddPods(const Node& left_out) {
  absl::flat_hash_map<string_view, size_t> nodes;
  for (size_t i = 0; i < snapshot_.nodes.size(); ++i) nodes[snapshot_.nodes[i].name.text()] = i;
  for (const ListedPod* pod : snapshot_.pods.all()) {
    const auto node = nodes.find(pod->node);
    if (node != nodes.end() && !pod->ended && pod->origin != left_out.origin())
      all_.push_back({pod, node->second});
  }
}

void Holders::AddDaemonSets(const NodeIndex& index) {
  for (const Node& set : snapshot_.objects.All("DaemonSet")) {
    const Node& written = set["spec"]["template"];
    const Node metadata = arena_.With(
        written["metadata"], {{"name", set["metadata"]["name"]}, {"namespace", NamespaceOf(set)}});
    ListedPod& pod = daemons_.Record(arena_.With(written, {{"metadata", metadata}}), arena_);
    pod.daemon = true;
    const NodeIndex::Set nodes = index.Passing(PodView::FromSpec(written["spec"], /*daemon=*/true),
                                               [](const Need&) { return true; });
    for (size_t i = 0; i < nodes.size(); ++i) {
      if (nodes[i] != 0) all_.push_back({&pod, i});
    }
  }
}

void Holders::IndexResources(const Holder& holder) {
  by_node_[holder.node].push_back(&holder);
  for (const ListedPod::Held& held : holder.pod->held) {
    for (const Moment moment : {Moment::kIdle, Moment::kNow}) {
      if (!holder.PresentAt(moment)) continue;
      std::vector<Quantity>& column = used_[{held.resource, moment}];
      column.resize(by_node_.size());
      column[holder.node] = column[holder.node] + held.amount;
    }
  }
}

void Holders::IndexRelations(const Holder& holder, KnownTerms& known_terms) {
  const ListedPod& pod = *holder.pod;
  for (const HostPort& port : pod.ports) by_port_[port.number].emplace_back(port, &holder);
  for (const Pair* label : pod.labels) by_label_[*label].push_back(&holder);
  for (const string_view claim : pod.claims)
    by_claim_.try_emplace({pod.kube_namespace, claim}, &holder);
  for (const PodTerm* term : pod.anti_affinity) {
    const auto [known, is_new] = known_terms.try_emplace(term, repellers_.size());
    if (is_new) {
      std::set<Pair> labels = TellingLabels(*term);
      if (labels.empty()) labels.emplace();
      for (const Pair& label : labels) repellers_by_label_[label].push_back(known->second);
      repellers_.push_back({*term});
    }
    repellers_[known->second].holders.push_back(&holder);
  }
}

std::span<const Quantity> Holders::Used(string_view resource, Moment moment) const {
  const auto found = used_.find(std::pair(resource, moment));
  return found != used_.end() ? std::span(found->second) : std::span<const Quantity>();
}

std::vector<const Holder*> Holders::Holding(string_view resource, size_t node,
                                            Moment moment) const {
  std::multimap<Quantity, const Holder*, std::greater<>> by_amount;
  for (const Holder* holder : by_node_[node]) {
    if (!holder->PresentAt(moment)) continue;
    for (const ListedPod::Held& held : holder->pod->held) {
      if (held.resource == resource && held.amount > Quantity())
        by_amount.emplace(held.amount, holder);
    }
  }
  std::vector<const Holder*> holders;
  for (const auto& [amount, holder] : by_amount) holders.push_back(holder);
  return holders;
}

const Holders::Ports& Holders::OnPort(int64_t number) const {
  static const Ports kNone;
  const auto found = by_port_.find(number);
  return found != by_port_.end() ? found->second : kNone;
}

std::vector<const Holder*> Holders::Matching(const PodTerm& term) const {
  std::vector<const Holder*> matching;
  const auto consider = [&](const Holder& holder) {
    if (holder.pod->Matches(term, snapshot_.objects)) matching.push_back(&holder);
  };
  const std::set<Pair> labels = TellingLabels(term);
  if (labels.empty()) std::ranges::for_each(all_, consider);
  for (const Pair& label : labels) {
    const auto found = by_label_.find(label);
    if (found == by_label_.end()) continue;
    for (const Holder* holder : found->second) consider(*holder);
  }
  return matching;
}

std::vector<const Holders::Repellers*> Holders::Repelling(const Node& pod) const {
  std::vector<const Repellers*> repelling;
  const auto consider = [&](const Pair& label) {
    const auto found = repellers_by_label_.find(label);
    if (found == repellers_by_label_.end()) return;
    for (const size_t i : found->second) {
      if (repellers_[i].term.Matches(pod, snapshot_.objects)) repelling.push_back(&repellers_[i]);
    }
  };
  consider({});
  for (const auto& [key, value] : pod["metadata"]["labels"].entries())
    consider({key.text(), value.text()});
  return repelling;
}

const Holder* Holders::UserOfClaim(string_view kube_namespace, string_view name) const {
  const auto found = by_claim_.find(Pair(kube_namespace, name));
  return found != by_claim_.end() ? found->second : nullptr;
}

}  // namespace tronc
