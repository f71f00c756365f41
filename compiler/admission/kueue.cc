#include "compiler/admission/kueue.h"

#include <algorithm>

#include "compiler/admission/cohorts.h"
#include "compiler/admission/plugins.h"
#include "compiler/cluster/pod_terms.h"
#include "compiler/kube/pod_totals.h"
#include "compiler/kube/pod_view.h"
#include "schema/base/text.h"
#include "schema/kube/names.h"

namespace tronc {
namespace {

bool IsStopped(const Node& queue) {
  return queue["spec"]["stopPolicy"].Or("None").text() != "None";
}

// checkFlavorForPodSets: only the labels that the flavor has are compared.
bool SuitsPod(const Node& flavor, const PodView& pod) {
  const Node& spec = flavor["spec"];
  std::vector<Toleration> tolerations = pod.tolerations;
  for (const Node& one : spec["tolerations"].items())
    tolerations.push_back(Toleration::FromNode(one));
  const auto repels = [&](const Node& written) {
    const Taint taint = Taint::FromNode(written);
    return taint.rejects() && !Tolerates(tolerations, taint);
  };
  const auto passes = [&](const Need& need) {
    const Node& label = spec["nodeLabels"][need.key.text()];
    return need.kind != Need::Kind::kLabel || label.absent() || need.Matches(label.text());
  };
  return std::ranges::none_of(spec["nodeTaints"].items(), repels) &&
         std::ranges::any_of(pod.alternatives, [&](const std::vector<Need>& needs) {
           return std::ranges::all_of(needs, passes);
         });
}

class QueueJudge {
 public:
  QueueJudge(const Node& pod, const Node& job, const Node& name, string_view kube_namespace,
             const ClusterObjects& cluster, Arena& arena, Findings& findings)
      : pod_(pod),
        job_(job),
        name_(name),
        namespace_(kube_namespace),
        cluster_(cluster),
        cohorts_(cluster),
        view_(PodView::FromSpec(pod["spec"])),
        arena_(arena),
        findings_(findings) {}

  Queueing Judge() && {
    if (HasPriority() && FindQueue() && IsActive() && CountRequests() && ChooseFlavors() &&
        Inject())
      return {pod_, true, queue_["metadata"]["name"], undecided_};
    if (unlisted_.empty()) return {pod_, false};
    // Its flavor may tolerate any taint.
    const Node any = arena_.List({arena_.Map({{"operator", "Exists"}})});
    return {arena_.With(pod_, {{"spec", arena_.With(pod_["spec"], {{"tolerations", any}})}}), true,
            queue_["metadata"]["name"],
            arena_.Text("a ", unlisted_, ", and the snapshot has none")};
  }

 private:
  template <typename... Pieces>
  Finding& Refuse(Origin origin, const Pieces&... why) {
    return findings_.Report(Rule::kNeverAdmitted, origin.Or(name_.origin()),
                            "Kueue never admits this: ", why...);
  }

  bool Lacks(string_view kind, const Node& name) const {
    return cluster_.Lists(kind) && cluster_.Find(kind, namespace_, name.text()).absent();
  }
  // The user may have no right to list the kind, and without the object nothing is proven.
  bool IsUnlisted(string_view kind, const Node& name) {
    if (!cluster_.Lists(kind) && cluster_.Find(kind, "", name.text()).absent()) unlisted_ = kind;
    return !unlisted_.empty();
  }
  std::string QueueName() const {
    return "the ClusterQueue " + Quote(queue_["metadata"]["name"].text());
  }

  bool HasPriority() {
    const Node& own = job_["metadata"]["labels"]["kueue.x-k8s.io/priority-class"];
    if (own.has_value() && !cluster_.Lists("WorkloadPriorityClass"))
      undecided_ = "a WorkloadPriorityClass, and the snapshot has none";
    if (own.absent() || !Lacks("WorkloadPriorityClass", own)) return true;
    Refuse(own.origin(), "there is no WorkloadPriorityClass ", Quote(own.text()))
        .Help("create it, or remove the label");
    return false;
  }

  bool FindQueue() {
    const Node& local = cluster_.Find("LocalQueue", namespace_, name_.text());
    queue_ = cluster_.Find("ClusterQueue", "", local["spec"]["clusterQueue"].text());
    if (local.absent()) {
      Refuse({}, "the namespace ", Quote(namespace_), " has no LocalQueue ", Quote(name_.text()))
          .Help("create it, or choose another queue");
    } else if (IsStopped(local) || IsStopped(queue_)) {
      Refuse({}, "its queue is stopped")
          .Related((IsStopped(local) ? local : queue_)["spec"]["stopPolicy"].origin(), "here")
          .Help("set stopPolicy to None");
    } else if (IsUnlisted("ClusterQueue", local["spec"]["clusterQueue"])) {
      return false;
    } else if (queue_.absent()) {
      Refuse({}, "there is no ClusterQueue ", Quote(local["spec"]["clusterQueue"].text()))
          .Help("create it, or choose another queue");
    } else if (!SelectsNamespace()) {
      Refuse({}, QueueName(), " does not select the namespace ", Quote(namespace_))
          .Help("change its namespaceSelector; {} selects all");
    } else {
      return true;
    }
    return false;
  }

  bool SelectsNamespace() const {
    const Node& selector = queue_["spec"]["namespaceSelector"];
    const Node& object = cluster_.Find("Namespace", "", namespace_);
    const Node labels =
        arena_.With(object["metadata"]["labels"], {{"kubernetes.io/metadata.name", namespace_}});
    // Without the Namespace, its labels are not known.
    return selector.is_map() && (object.absent() || PassesAll(LabelTests(selector), labels));
  }

  // One missing part stops the whole queue, whether this Job needs it or not.
  bool IsActive() {
    const auto inactive = [&](const auto&... why) {
      Refuse({}, QueueName(), " is inactive, because ", why...)
          .Help("mend the queue, or choose another");
      return false;
    };
    for (const Node& group : queue_["spec"]["resourceGroups"].items()) {
      for (const Node& one : group["flavors"].items()) {
        if (IsUnlisted("ResourceFlavor", one["name"])) return false;
        if (Lacks("ResourceFlavor", one["name"]))
          return inactive("there is no ResourceFlavor ", Quote(one["name"].text()));
        const Node& topology =
            cluster_.Find("ResourceFlavor", "", one["name"].text())["spec"]["topologyName"];
        if (topology.has_value() && Lacks("Topology", topology))
          return inactive("there is no Topology ", Quote(topology.text()));
      }
    }
    const Node& spec = queue_["spec"];
    for (const Node& check :
         spec["admissionChecksStrategy"]["admissionChecks"].Or(spec["admissionChecks"]).items()) {
      const Node name = check["name"].Or(check);
      undecided_ = arena_.Text("the AdmissionCheck ", Quote(name.text()));
      const auto is_active = [](const Node& one) {
        return one["type"].text() == "Active" && one["status"].text() == "True";
      };
      if (cluster_.Lists("AdmissionCheck") &&
          std::ranges::none_of(
              cluster_.Find("AdmissionCheck", "", name.text())["status"]["conditions"].items(),
              is_active))
        return inactive(undecided_.text(), " is not active");
    }
    return !cohorts_.IsBelowCycle(queue_) || inactive("its cohorts form a cycle");
  }

  bool CountRequests() {
    Node spec =
        WithDefaultsFirst(pod_["spec"], cluster_.InNamespace("LimitRange", namespace_), arena_);
    const Node& overhead =
        cluster_.Find("RuntimeClass", "", spec["runtimeClassName"].text())["overhead"]["podFixed"];
    spec = arena_.With(spec, {{"overhead", spec["overhead"].Or(overhead)}});
    for (const Node& container : AllContainers(spec)) {
      for (const auto& [resource, limit] : container["resources"]["limits"].entries()) {
        if (Quantity::FromNode(container["resources"]["requests"][resource.text()]) <=
            Quantity::FromNode(limit))
          continue;
        Refuse(limit.origin(), "with the LimitRange's default, the request for ", resource.text(),
               " is above its limit")
            .Help("write the request too");
        return false;
      }
    }
    requests_ = PodTotalsWithOverhead(spec, Bound::kRequests);
    if (GroupOf("pods").has_value()) requests_.push_back({"pods", Quantity::Whole(1)});
    const auto uncovered = std::ranges::find_if(requests_, [&](const ResourceAmount& one) {
      return one.amount > Quantity() && GroupOf(one.resource.text()).absent();
    });
    if (uncovered == requests_.end() && !queue_["spec"]["resourceGroups"].empty()) return true;
    const bool any = uncovered != requests_.end();
    Refuse(any ? uncovered->origin : Origin(), QueueName(), " has no quota for ",
           any ? uncovered->resource.text() : "anything")
        .Help("add it to the queue's resourceGroups, or do not ask for it");
    return false;
  }

  const Node& GroupOf(string_view resource) const {
    for (const Node& group : queue_["spec"]["resourceGroups"].items()) {
      if (group["coveredResources"].Contains(resource)) return group;
    }
    return kAbsent;
  }

  // A request of the group that the flavor's quota cannot hold that many times. Null if there is
  // none.
  const ResourceAmount* FindExcess(const Node& group, string_view flavor, int64_t count,
                                   bool borrows) const {
    const auto excess = std::ranges::find_if(requests_, [&](const ResourceAmount& one) {
      const string_view resource = one.resource.text();
      const double most =
          borrows ? cohorts_.Most(queue_, flavor, resource)
                  : Quantity::FromNode(Cohorts::QuotaOf(queue_, flavor, resource)["nominalQuota"])
                        .value_or(Quantity())
                        .ToDouble();
      constexpr double kRounding = 1e-6;
      return &GroupOf(resource) == &group &&
             one.amount.ToDouble() * static_cast<double>(count) > most + kRounding;
    });
    return excess != requests_.end() ? &*excess : nullptr;
  }

  // The first that fits, even by borrowing, unless the queue prefers not to. Absent if none does.
  Node FlavorFor(const Node& group, int64_t count) const {
    const bool own_first =
        queue_["spec"]["flavorFungibility"]["whenCanBorrow"].text() == "TryNextFlavor";
    for (const bool borrows : {!own_first, true}) {
      for (const Node& one : group["flavors"].items()) {
        const Node& flavor = cluster_.Find("ResourceFlavor", "", one["name"].text());
        if (SuitsPod(flavor, view_) &&
            FindExcess(group, one["name"].text(), count, borrows) == nullptr)
          return flavor;
      }
    }
    return {};
  }

  void RefuseGroup(const Node& group, int64_t count) {
    for (const Node& one : group["flavors"].items()) {
      if (!SuitsPod(cluster_.Find("ResourceFlavor", "", one["name"].text()), view_)) continue;
      const ResourceAmount& excess =
          *FindExcess(group, one["name"].text(), count, /*borrows=*/true);
      Refuse(excess.origin, Count(static_cast<size_t>(count), "pod"), " of ",
             DescribeAmount(excess.resource.text(), excess.amount), " ", excess.resource.text(),
             count == 1 ? " is" : " are", " more than ", QueueName(), " can ever give")
          .Related(Cohorts::QuotaOf(queue_, one["name"].text(), excess.resource.text()).origin(),
                   "the quota of its first flavor that suits")
          .Help("ask for less, or have the quota raised");
      return;
    }
    Refuse({}, "its selectors or tolerations rule out every flavor of ", QueueName())
        .Related(group.origin(), "these")
        .Help("select what a flavor's nodeLabels say, and tolerate its nodeTaints");
  }

  bool ChooseFlavors() {
    const Node& spec = job_["spec"];
    const int64_t parallelism = spec["parallelism"].Or(1).integer();
    const int64_t most = std::min(parallelism, spec["completions"].Or(parallelism).integer());
    const int64_t least = std::min(
        most,
        ParseDigits(job_["metadata"]["annotations"]["kueue.x-k8s.io/job-min-parallelism"].text())
            .value_or(most));
    std::vector<const Node*> groups;
    for (const Node& group : queue_["spec"]["resourceGroups"].items()) {
      if (std::ranges::any_of(requests_, [&](const ResourceAmount& one) {
            return &GroupOf(one.resource.text()) == &group;
          }))
        groups.push_back(&group);
    }
    const auto misfit = [&](int64_t count) {
      return std::ranges::find_if(
          groups, [&](const Node* group) { return FlavorFor(*group, count).absent(); });
    };
    if (const auto group = misfit(least); group != groups.end()) {
      RefuseGroup(**group, least);
      return false;
    }
    // The largest count that fits.
    int64_t count = least;
    for (int64_t above = most + 1; above - count > 1;) {
      const int64_t middle = count + (above - count) / 2;
      (misfit(middle) == groups.end() ? count : above) = middle;
    }
    for (const Node* group : groups) flavors_.push_back(FlavorFor(*group, count));
    return true;
  }

  bool Inject() {
    const Node& spec = pod_["spec"];
    Node selector = spec["nodeSelector"].Or(Node::Map({}));
    std::vector<Node> tolerations(spec["tolerations"].items().begin(),
                                  spec["tolerations"].items().end());
    for (const Node& flavor : flavors_) {
      if (const Node& topology = flavor["spec"]["topologyName"]; topology.has_value())
        undecided_ = arena_.Text("the Topology ", Quote(topology.text()));
      for (const Entry& label : flavor["spec"]["nodeLabels"].entries()) {
        if (selector[label.key.text()].Or(label.value) != label.value) {
          Refuse({}, "its flavors want different values of ", label.key.text())
              .Help("give the resources one group, or flavors that agree");
          return false;
        }
        if (selector[label.key.text()].absent()) selector = arena_.With(selector, {label});
      }
      std::ranges::copy(flavor["spec"]["tolerations"].items(), std::back_inserter(tolerations));
    }
    pod_ = arena_.With(
        pod_,
        {{"spec", arena_.With(spec, {{"nodeSelector", selector.UnlessEmpty()},
                                     {"tolerations", arena_.List(tolerations).UnlessEmpty()}})}});
    return true;
  }

  Node pod_;
  const Node& job_;
  const Node& name_;
  string_view namespace_;
  const ClusterObjects& cluster_;
  const Cohorts cohorts_;
  const PodView view_;
  Arena& arena_;
  Findings& findings_;
  Node queue_;
  ResourceAmounts requests_;
  std::vector<Node> flavors_;
  Node undecided_;
  string_view unlisted_;  // A kind that is needed to go on.
};

}  // namespace

Queueing AdmitToQueue(const Node& pod, const Node& job, string_view kube_namespace,
                      const ClusterObjects& cluster, Arena& arena, Findings& findings) {
  if (!cluster.Lists("LocalQueue") || kube_namespace == "kube-system" ||
      kube_namespace == "kueue-system")
    return {pod};
  const bool has_default =
      job.has_value() && cluster.Find("LocalQueue", kube_namespace, "default").has_value();
  const Node name = job.Or(pod)["metadata"]["labels"][kQueueLabel].UnlessEmpty().Or(
      has_default ? Node("default") : Node());
  if (name.absent()) return {pod};
  return QueueJudge(pod, job, name, kube_namespace, cluster, arena, findings).Judge();
}

}  // namespace tronc
