// The admission plugin ResourceQuota, with the evaluator in pkg/quota/v1/evaluator/core/pods.go.
#include "compiler/admission/quotas.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "compiler/admission/plugins.h"
#include "compiler/kube/pod_view.h"
#include "schema/base/text.h"
#include "schema/kube/requirement.h"

namespace tronc {
namespace {

bool IsBestEffort(const Node& spec) {
  for (const Bound bound : {Bound::kRequests, Bound::kLimits}) {
    for (const ResourceAmount& total : PodTotals(spec, bound)) {
      const string_view resource = total.resource.text();
      if ((resource == "cpu" || resource == "memory") && total.amount > Quantity()) return false;
    }
  }
  return true;
}

bool HasAffinityAcrossNamespaces(const Node& spec) {
  const auto crosses = [](const Node& item) {
    const Node term = item["podAffinityTerm"].Or(item);
    return !term["namespaces"].empty() || term["namespaceSelector"].is_map();
  };
  for (const string_view kind : {"podAffinity", "podAntiAffinity"}) {
    for (const Entry& terms : spec["affinity"][kind].entries()) {
      if (std::ranges::any_of(terms.value.items(), crosses)) return true;
    }
  }
  return false;
}

bool IsInScope(const Node& spec, string_view scope, const Node& test) {
  if (scope == "Terminating" || scope == "NotTerminating")
    return spec["activeDeadlineSeconds"].is_int() == (scope == "Terminating");
  if (scope == "BestEffort" || scope == "NotBestEffort")
    return IsBestEffort(spec) == (scope == "BestEffort");
  if (scope == "CrossNamespacePodAffinity") return HasAffinityAcrossNamespaces(spec);
  if (scope != "PriorityClass") return false;
  const Node& name = spec["priorityClassName"];
  const Requirement requirement{
      .op = ParseOperator(test["operator"].text()).value_or(Operator::kExists),
      .values = test["values"]};
  return requirement.Matches(name.empty() ? std::nullopt : std::optional(name.text()));
}

bool Applies(const Node& quota, const Node& spec) {
  const Node& scopes = quota["spec"]["scopes"];
  const Node& tests = quota["spec"]["scopeSelector"]["matchExpressions"];
  return std::ranges::all_of(
             scopes.items(),
             [&](const Node& scope) { return IsInScope(spec, scope.text(), {}); }) &&
         std::ranges::all_of(tests.items(), [&](const Node& test) {
           return IsInScope(spec, test["scopeName"].text(), test);
         });
}

// The first container that does not give the amount, which a quota on cpu or memory needs of all.
Node FindUnspecified(const Node& spec, const QuotaLine& line) {
  if ((line.resource != "cpu" && line.resource != "memory") ||
      !spec["resources"]["requests"].empty() || !spec["resources"]["limits"].empty())
    return {};
  for (const Node& container : AllContainers(spec)) {
    if (FindAmount(ContainerAmounts(container, line.bound), line.resource) == nullptr)
      return container;
  }
  return {};
}

ResourceAmount AmountFor(const Node& spec, const QuotaLine& line) {
  ResourceAmounts totals = PodTotalsWithOverhead(spec, line.bound);
  totals.push_back({"pods", Quantity::Whole(1)});
  const ResourceAmount* total = FindAmount(totals, line.resource);
  return total != nullptr ? *total : ResourceAmount();
}

void CheckQuotaLine(const QuotaLine& line, AdmissionRequest& request) {
  const std::string name = "the ResourceQuota " + Quote(line.quota);
  const string_view noun = line.bound == Bound::kRequests ? "request" : "limit";
  if (const Node container = FindUnspecified(request.spec, line); !container.absent()) {
    request
        .Refuse(Rule::kResourceQuota, container["name"].origin(), name,
                " needs each container to have a ", noun, " for ", line.resource)
        .Related(line.origin, "the quota")
        .Help("set it on ", Quote(container["name"].text()));
    return;
  }
  const ResourceAmount total = AmountFor(request.spec, line);
  const bool shares = request.beside.has_value() &&
                      Applies(request.Find("ResourceQuota", line.quota), request.beside);
  const Quantity held = shares ? AmountFor(request.beside, line).amount : Quantity();
  if (total.amount == Quantity() || total.amount + held + line.used <= line.hard) return;
  const Origin origin = total.origin.file == line.origin.file ? Origin() : total.origin;
  std::string needs = absl::StrCat("the pod needs ", DescribeAmount(line.resource, total.amount),
                                   " ", line.resource);
  if (held > Quantity())
    absl::StrAppend(&needs, ", while the pod that creates it holds ",
                    DescribeAmount(line.resource, held));
  const std::string allowed =
      absl::StrCat(DescribeAmount(line.resource, line.hard), " ", line.name);
  if (total.amount + held > line.hard) {
    request
        .Refuse(Rule::kResourceQuota, origin, name, " allows ", allowed, " in the whole namespace")
        .Label(needs)
        .Related(line.origin, "the quota")
        .Help("ask for less, or have the quota raised");
  } else {
    request.findings
        .Report(Rule::kQuotaInUse, origin, name, " has no room now: other pods use ",
                DescribeAmount(line.resource, line.used), " of its ", allowed)
        .Label(needs)
        .Help("the pod is refused until other pods finish; a Job keeps retrying until then");
  }
}

// Nothing for a line that does not count pods.
std::optional<QuotaLine> ReadQuotaLine(const Node& quota, const Entry& hard) {
  QuotaLine line{.quota = quota["metadata"]["name"].text(),
                 .name = hard.key.text(),
                 .resource = hard.key.text(),
                 .origin = hard.key.origin()};
  const bool of_requests = absl::ConsumePrefix(&line.resource, "requests.");
  if (!of_requests && absl::ConsumePrefix(&line.resource, "limits.")) line.bound = Bound::kLimits;
  if (line.name == "count/pods") line.resource = "pods";
  const bool basic = line.resource == "cpu" || line.resource == "memory" ||
                     line.resource == "ephemeral-storage" || line.resource == "pods";
  const bool huge_pages = absl::StartsWith(line.resource, "hugepages-");
  const std::optional<Quantity> amount = Quantity::FromNode(hard.value);
  if (!amount || !(basic || of_requests || huge_pages) || (!basic && line.bound == Bound::kLimits))
    return std::nullopt;
  line.hard = *amount;
  line.used = Quantity::FromNode(quota["status"]["used"][line.name]).value_or(Quantity());
  return line;
}

}  // namespace

std::vector<QuotaLine> QuotaLinesFor(const Node& spec, string_view kube_namespace,
                                     const ClusterObjects& cluster) {
  std::vector<QuotaLine> lines;
  for (const Node& quota : cluster.InNamespace("ResourceQuota", kube_namespace)) {
    if (!Applies(quota, spec)) continue;
    for (const Entry& hard : quota["status"]["hard"].Or(quota["spec"]["hard"]).entries()) {
      if (const std::optional<QuotaLine> line = ReadQuotaLine(quota, hard)) lines.push_back(*line);
    }
  }
  return lines;
}

void CheckParallelism(const Node& spec, const Node& parallelism, string_view kube_namespace,
                      const ClusterObjects& cluster, Findings& findings) {
  for (const QuotaLine& line : QuotaLinesFor(spec, kube_namespace, cluster)) {
    ResourceAmounts totals = PodTotalsWithOverhead(spec, line.bound);
    totals.push_back({"pods", Quantity::Whole(1)});
    const ResourceAmount* each = FindAmount(totals, line.resource);
    if (each == nullptr || each->amount <= Quantity() || each->amount > line.hard) continue;
    const double room = line.hard.ToDouble() / each->amount.ToDouble() + 1e-9;
    if (room >= parallelism.number()) continue;
    findings
        .Report(Rule::kResourceQuota, parallelism.origin(), "the quota ", Quote(line.quota),
                " lets only ", static_cast<int64_t>(room), " of these ", parallelism.integer(),
                " pods run at once")
        .Related(line.origin, "the quota")
        .Help("lower parallelism, or have the quota raised")
        .unproven = true;  // The others follow, unless they must all run together.
  }
}

void CheckQuotas(AdmissionRequest& request) {
  for (const QuotaLine& line :
       QuotaLinesFor(request.spec, request.kube_namespace.text(), request.cluster))
    CheckQuotaLine(line, request);
}

}  // namespace tronc
