// The admission plugin LimitRanger.
#include "compiler/admission/plugins.h"
#include "compiler/kube/pod_totals.h"
#include "compiler/kube/pod_view.h"
#include "schema/base/text.h"

namespace tronc {
namespace {

std::string RangeName(const Node& range) {
  return "the LimitRange " + Quote(range["metadata"]["name"].text());
}

void AddMissing(const Node& defaults, std::vector<Entry>& amounts) {
  for (const Entry& entry : defaults.entries()) {
    if (Node::Map(amounts).Find(entry.key.text()) == nullptr) amounts.push_back(entry);
  }
}

// The server stores a LimitRange with these filled in. One that is written by hand lacks them.
void AddDefaults(const Node& item, std::vector<Entry>& limits, std::vector<Entry>& requests) {
  for (const string_view key : {"default", "max"}) AddMissing(item[key], limits);
  for (const string_view key : {"defaultRequest", "default", "max", "min"})
    AddMissing(item[key], requests);
}

void CheckDefaultedLimit(const Entry& limit, const Node& requested, const Node& container,
                         AdmissionRequest& request) {
  const string_view resource = limit.key.text();
  const std::optional<Quantity> amount = Quantity::FromNode(limit.value);
  const auto refuse = [&](const Node& own, string_view what) {
    request
        .Refuse(Rule::kLimitRange, own.origin().Or(container.origin()),
                "a LimitRange gives the container a limit of ", PythonText(limit.value), " ",
                resource, ", which ", what)
        .Related(limit.value.origin(), "the LimitRange's default")
        .Help("give the container its own limit for ", resource);
  };
  if (Quantity::FromNode(requested) > amount) refuse(requested, "is below its request");
  const Node& of_pod = request.spec["resources"]["limits"][resource];
  if (of_pod.has_value() && amount > Quantity::FromNode(of_pod))
    refuse(of_pod, "is above the pod's limit");
}

Node WithDefaults(const Node& container, std::span<const Node> ranges, AdmissionRequest& request) {
  const Node& own = container["resources"];
  std::vector<Entry> limits;
  std::vector<Entry> requests;
  AddMissing(own["limits"], limits);
  AddMissing(own["requests"], requests);
  AddMissing(own["limits"], requests);
  for (const Node& range : ranges) {
    for (const Node& item : range["spec"]["limits"].items()) {
      if (item["type"].text() == "Container") AddDefaults(item, limits, requests);
    }
  }
  for (const Entry& limit : std::span(limits).subspan(own["limits"].size()))
    CheckDefaultedLimit(limit, Node::Map(requests)[limit.key.text()], container, request);
  Arena& arena = request.arena;
  return arena.With(container,
                    {{"resources", arena.With(own, {{"limits", arena.Map(limits)},
                                                    {"requests", arena.Map(requests)}})}});
}

// Defaults may add up to more than the pod as a whole asks for.
void CheckPodLevelRequests(AdmissionRequest& request) {
  const Node& of_pod = request.spec["resources"];
  if (of_pod.empty()) return;
  for (const ResourceAmount& total :
       PodTotals(request.arena.With(request.spec, {{"resources", {}}}), Bound::kRequests)) {
    const string_view resource = total.resource.text();
    const Node most = of_pod["requests"][resource].Or(of_pod["limits"][resource]);
    if (most.absent() || total.amount <= Quantity::FromNode(most)) continue;
    request
        .Refuse(Rule::kLimitRange, most.origin(),
                "with a LimitRange's defaults, the containers ask for more ", resource,
                " than the pod")
        .Help("give each container its own request");
  }
}

// A container, or a whole pod, against one item of a LimitRange.
class BoundsCheck {
 public:
  BoundsCheck(const Node& range, string_view what, ResourceAmounts requests, ResourceAmounts limits,
              Origin origin, AdmissionRequest& request)
      : range_(range),
        what_(what),
        requests_(std::move(requests)),
        limits_(std::move(limits)),
        origin_(origin),
        request_(request) {}

  void Check(const Node& item) {
    for (const Entry& least : item["min"].entries()) CheckBound(least, Bound::kRequests);
    for (const Entry& most : item["max"].entries()) CheckBound(most, Bound::kLimits);
    for (const Entry& ratio : item["maxLimitRequestRatio"].entries()) CheckRatio(ratio);
  }

 private:
  template <typename... Pieces>
  Finding& Refuse(const ResourceAmount* own, const Entry& rule, const Pieces&... why) {
    // A default's place is in the snapshot, and the fault is the pod's.
    const bool written = own != nullptr && own->origin && own->origin.file != range_.origin().file;
    return request_
        .Refuse(Rule::kLimitRange, written ? own->origin : origin_, RangeName(range_), why...)
        .Related(rule.value.origin(), "the LimitRange's rule");
  }

  // A minimum needs a request and a maximum a limit, and each binds both.
  void CheckBound(const Entry& rule, Bound needed) {
    const string_view resource = rule.key.text();
    const Quantity bound = Quantity::FromNode(rule.value).value_or(Quantity());
    const bool is_minimum = needed == Bound::kRequests;
    const ResourceAmount* requested = FindAmount(requests_, resource);
    const ResourceAmount* limit = FindAmount(limits_, resource);
    if ((is_minimum ? requested : limit) == nullptr) {
      Refuse(nullptr, rule, " needs each ", what_, " to have a ", is_minimum ? "request" : "limit",
             " for ", resource)
          .Help(is_minimum ? "set a request of at least " : "set a limit of at most ",
                PythonText(rule.value));
      return;
    }
    for (const ResourceAmount* own : {requested, limit}) {
      if (own == nullptr || (is_minimum ? own->amount >= bound : own->amount <= bound)) continue;
      Refuse(own, rule, " allows a ", what_, " at ", is_minimum ? "least " : "most ",
             PythonText(rule.value), " ", resource)
          .Label("this ", what_, " has ", DescribeAmount(resource, own->amount))
          .Help("ask for ", is_minimum ? "more" : "less", ", or use another namespace");
      return;
    }
  }

  void CheckRatio(const Entry& rule) {
    const string_view resource = rule.key.text();
    const ResourceAmount* requested = FindAmount(requests_, resource);
    const ResourceAmount* limit = FindAmount(limits_, resource);
    const auto is_set = [](const ResourceAmount* one) {
      return one != nullptr && one->amount > Quantity();
    };
    const double most = Quantity::FromNode(rule.value).value_or(Quantity()).ToDouble();
    constexpr double kRounding = 1e-9;
    if (is_set(requested) && is_set(limit) &&
        limit->amount.ToDouble() / requested->amount.ToDouble() <= most + kRounding)
      return;
    Refuse(limit, rule, " needs a ", what_, "'s limit for ", resource, " to be at most ", most,
           " times its request")
        .Help("set both the request and the limit, and bring them closer together");
  }

  const Node& range_;
  string_view what_;
  ResourceAmounts requests_;
  ResourceAmounts limits_;
  Origin origin_;
  AdmissionRequest& request_;
};

}  // namespace

void ApplyLimitDefaults(std::span<const Node> ranges, AdmissionRequest& request) {
  if (ranges.empty()) return;
  const auto fill = [&](const Node& container) { return WithDefaults(container, ranges, request); };
  for (const string_view key : {"initContainers", "containers"}) {
    const Node containers = request.arena.ListOf(request.spec[key].items(), fill);
    request.spec = request.arena.With(request.spec, {{key, containers.UnlessEmpty()}});
  }
  CheckPodLevelRequests(request);
}

Node WithDefaultsFirst(const Node& spec, std::span<const Node> ranges, Arena& arena) {
  const auto fill = [&](const Node& container) {
    std::vector<Entry> limits;
    std::vector<Entry> requests;
    AddMissing(container["resources"]["limits"], limits);
    AddMissing(container["resources"]["requests"], requests);
    for (const Node& range : ranges) {
      for (const Node& item : range["spec"]["limits"].items()) {
        if (item["type"].text() == "Container") AddDefaults(item, limits, requests);
      }
    }
    return arena.With(container, {{"resources", arena.Map({{"limits", arena.Map(limits)},
                                                           {"requests", arena.Map(requests)}})}});
  };
  return arena.With(spec, {{"initContainers", arena.ListOf(spec["initContainers"].items(), fill)},
                           {"containers", arena.ListOf(spec["containers"].items(), fill)}});
}

void CheckLimitBounds(std::span<const Node> ranges, AdmissionRequest& request) {
  const Node& spec = request.spec;
  for (const Node& range : ranges) {
    for (const Node& item : range["spec"]["limits"].items()) {
      if (item["type"].text() == "Pod") {
        BoundsCheck(range, "pod", PodTotals(spec, Bound::kRequests),
                    PodTotals(spec, Bound::kLimits), {}, request)
            .Check(item);
      }
      if (item["type"].text() != "Container") continue;
      for (const Node& container : AllContainers(spec)) {
        BoundsCheck(range, "container", ContainerAmounts(container, Bound::kRequests),
                    ContainerAmounts(container, Bound::kLimits), container["name"].origin(),
                    request)
            .Check(item);
      }
    }
  }
}

}  // namespace tronc
