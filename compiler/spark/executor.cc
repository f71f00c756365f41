#include "compiler/spark/executor.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "compiler/spark/executor_template.h"
#include "schema/base/text.h"
#include "schema/kube/names.h"

namespace tronc {
namespace {

// Tron or the shell fills these in, so the value is not known before a run.
bool IsDecidedAtRunTime(const Node& value) {
  return value.text().find_first_of("{$`") != string_view::npos;
}

// As Spark reads a size: digits and a binary unit. `bare` is the unit of digits alone.
std::optional<int64_t> WholeMebibytes(string_view written, char bare) {
  constexpr string_view kUnits = "bkmgtp";
  constexpr double kMost = 1e15;  // Sums of a few stay exact, and no node comes near it.
  const std::string text = absl::AsciiStrToLower(absl::StripAsciiWhitespace(written));
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  string_view unit = string_view(text).substr(digits);
  if (unit.size() == 2 && unit[0] != 'b') absl::ConsumeSuffix(&unit, "b");
  const size_t power = kUnits.find(unit.empty() ? bare : unit[0]);
  const std::optional<int64_t> count = ParseDigits(text.substr(0, digits));
  if (!count || unit.size() > 1 || power == string_view::npos) return std::nullopt;
  const double size = std::ldexp(static_cast<double>(*count), 10 * (static_cast<int>(power) - 2));
  return static_cast<int64_t>(std::min(size, kMost));
}

class ExecutorBuilder {
 public:
  ExecutorBuilder(const Task& task, const PlanContext& context)
      : task_(task), settings_(task.spark_settings), context_(context), arena_(context.arena) {}

  ExecutorPod Build(string_view driver_namespace) && {
    executor_.pool = SelectedPool(settings_, context_.system).Or(task_.executor_pool);
    executor_.intact = settings_.intact() && !executor_.pool.invalid() &&
                       context_.system.CanPlace(executor_.pool.text());
    CheckNamePrefix();
    CountExecutors();
    const Node base = ReadTemplate();
    const Node metadata = arena_.Map({
        {"namespace", Known("spark.kubernetes.namespace").Or(driver_namespace)},
        {"labels", KnownUnder("spark.kubernetes.executor.label.")},
        {"annotations", KnownUnder("spark.kubernetes.executor.annotation.")},
    });
    executor_.pod = arena_.Map({{"apiVersion", "v1"},
                                {"kind", "Pod"},
                                {"metadata", metadata},
                                {"spec", BuildSpec(base["spec"].Or(Node::Map({})))}});
    return executor_;
  }

 private:
  Node Known(string_view name) const {
    return IsDecidedAtRunTime(settings_[name]) ? Node() : settings_[name];
  }

  // For a value that bears on the choice of a node.
  Node Needed(const Node& value) {
    if (!value.invalid() && !IsDecidedAtRunTime(value)) return value;
    executor_.intact = false;
    return {};
  }

  bool IsOn(string_view name) const {
    return absl::EqualsIgnoreCase(settings_[name].text(), "true");
  }

  // The settings with this prefix, without it.
  std::vector<Entry> Under(string_view prefix) const {
    std::vector<Entry> entries;
    for (const auto& [key, value] : settings_.entries()) {
      if (string_view name = key.text(); absl::ConsumePrefix(&name, prefix))
        entries.push_back({{name, key.origin().Or(value.origin())}, value});
    }
    return entries;
  }

  Node KnownUnder(string_view prefix) {
    std::vector<Entry> entries = Under(prefix);
    std::erase_if(entries, [](const Entry& entry) {
      return IsDecidedAtRunTime(entry.key) || IsDecidedAtRunTime(entry.value);
    });
    return arena_.Map(entries);
  }

  template <typename... Pieces>
  Finding& Refuse(const Node& value, const Pieces&... why) {
    executor_.intact = false;
    return context_.findings
        .Report(Rule::kCannotStart, value.origin(), "Spark cannot create an executor: ", why...)
        .Echoes(value.origin());
  }

  // Spark leaves room for -exec- and a number.
  void CheckNamePrefix() {
    constexpr size_t kLongest = 237;
    const Node prefix = Known("spark.kubernetes.executor.podNamePrefix");
    if (!prefix.is_string() || (prefix.size() <= kLongest && kDnsSubdomain.matches(prefix.text())))
      return;
    Refuse(prefix, Quote(prefix.text()), " cannot start the name of a pod")
        .Help("use at most ", kLongest, " lower-case letters, digits, and inner hyphens and dots");
  }

  void CountExecutors() {
    const auto count = [&](string_view name) { return ParseDigits(settings_[name].text()); };
    if (IsOn("spark.dynamicAllocation.enabled")) {
      executor_.min = count("spark.dynamicAllocation.minExecutors").value_or(0);
      executor_.max = count("spark.dynamicAllocation.maxExecutors");
    } else {
      executor_.max = executor_.min = count("spark.executor.instances").value_or(2);
    }
  }

  Node ReadTemplate() {
    const Node& path = settings_[kPodTemplateSetting];
    if (path.text() == kOwnTemplatePath)
      return ExecutorTemplate(settings_, context_.system, arena_);
    executor_.unseen_template = path;
    return {};
  }

  // In MiB, at the setting's place. Absent if it is not set.
  Node Size(string_view name, char bare = 'm') {
    const Node value = Needed(settings_[name]);
    if (value.absent()) return {};
    if (const auto size = WholeMebibytes(value.text(), bare)) return Node(*size).At(value.origin());
    Refuse(value, name, " is ", Quote(value.text()), ", which Spark cannot read as a size")
        .Help("use a whole number and a unit, such as 1536m");
    return {};
  }

  Node Overhead(const Node& heap) {
    constexpr double kLeast = 384;
    constexpr double kMost = 2147483647;  // Spark counts it in 32 bits.
    if (const Node size = Size("spark.executor.memoryOverhead"); size.has_value()) return size;
    const Node written = Needed(settings_["spark.executor.memoryOverheadFactor"].Or(
        settings_["spark.kubernetes.memoryOverheadFactor"]));
    double factor = 0.1;
    if (written.has_value() && !(absl::SimpleAtod(written.text(), &factor) && factor >= 0)) {
      Refuse(written, "the overhead factor is ", Quote(written.text()))
          .Help("use a positive number, such as 0.2");
      return {};
    }
    const double size = std::min(kMost, std::max(kLeast, factor * heap.number()));
    return Node(static_cast<int64_t>(size)).At(written.origin().Or(heap.origin()));
  }

  // The largest part is the one to blame.
  Node Memory() {
    const Node heap = Size("spark.executor.memory").Or(1024);
    const bool python = settings_["spark.kubernetes.resource.type"].text() == "python";
    const std::array parts = {
        heap, Overhead(heap),
        IsOn("spark.memory.offHeap.enabled") ? Size("spark.memory.offHeap.size", 'b') : Node(),
        python ? Size("spark.executor.pyspark.memory") : Node()};
    int64_t total = 0;
    for (const Node& part : parts) total += part.integer();
    return arena_.Text(total, "Mi").At(std::ranges::max(parts, {}, &Node::integer).origin());
  }

  std::vector<Entry> Devices() {
    std::vector<Entry> devices;
    for (const auto& [key, written] : Under("spark.executor.resource.")) {
      string_view name = key.text();
      if (!absl::ConsumeSuffix(&name, ".amount") || written.text() == "0") continue;
      const std::string setting = absl::StrCat("spark.executor.resource.", name, ".vendor");
      if (settings_[setting].absent()) {
        Refuse(written, "the resource ", Quote(name), " has no vendor")
            .Help("set ", setting, ", for example to ",
                  absl::StartsWith(name, "neuron") ? "aws.amazon.com" : "nvidia.com");
      } else if (const Node vendor = Needed(settings_[setting]); vendor.has_value()) {
        devices.push_back(
            {arena_.Text(vendor.text(), "/", name).At(vendor.origin()), Needed(written)});
      }
    }
    return devices;
  }

  Node BuildResources() {
    const Node memory = Memory();
    const std::vector<Entry> devices = Devices();
    const auto with_cpu = [&](const Node& cpu) {
      std::vector<Entry> amounts = {{"cpu", Needed(cpu)}, {"memory", memory}};
      amounts.insert(amounts.end(), devices.begin(), devices.end());
      return arena_.Map(amounts);
    };
    const Node cores = settings_["spark.executor.cores"].Or("1");
    return arena_.Map(
        {{"requests", with_cpu(settings_["spark.kubernetes.executor.request.cores"].Or(cores))},
         {"limits", with_cpu(settings_["spark.kubernetes.executor.limit.cores"])}});
  }

  Node BuildSelector() {
    std::vector<Entry> selector = Under("spark.kubernetes.node.selector.");
    SetEntries(selector, Under(kExecutorSelectorPrefix));
    for (Entry& entry : selector) entry.value = Needed(entry.value);
    return arena_.Map(selector);
  }

  // A setting reads <type>.<name>.<property>.
  void BuildVolumes(std::vector<Node>& volumes, std::vector<Node>& mounts) {
    std::map<std::pair<string_view, string_view>, std::vector<Entry>> by_volume;
    for (const auto& [key, value] : Under("spark.kubernetes.executor.volumes.")) {
      const std::vector<string_view> parts = absl::StrSplit(key.text(), absl::MaxSplits('.', 2));
      if (parts.size() == 3) by_volume[{parts[1], parts[0]}].push_back({parts[2], value});
    }
    for (const auto& [volume, entries] : by_volume) {
      const Node properties = Node::Map(entries);
      const Origin origin = entries[0].value.origin();
      const Node name(volume.first, origin);
      const Node host = volume.second == "hostPath"
                            ? arena_.Map({{"path", properties["options.path"]}}).At(origin)
                            : Node();
      volumes.push_back(arena_.Map({{"name", name}, {"hostPath", host}}));
      mounts.push_back(arena_
                           .Map({{"name", name},
                                 {"mountPath", properties["mount.path"]},
                                 {"subPath", properties["mount.subPath"]}})
                           .At(origin));
    }
  }

  Node BuildSpec(const Node& base) {
    std::vector<Node> volumes;
    std::vector<Node> mounts;
    BuildVolumes(volumes, mounts);
    const Node container = arena_.Map({
        {"name", "spark-kubernetes-executor"},
        {"image", Node::Invalid({})},  // See ImageOfExecutors.
        {"resources", BuildResources()},
        {"securityContext",
         base["containers"].empty() ? Node() : base["containers"].items()[0]["securityContext"]},
        {"volumeMounts", arena_.List(mounts)},
    });
    const Node scheduler = Known("spark.kubernetes.executor.scheduler.name")
                               .Or(Known("spark.kubernetes.scheduler.name"));
    return arena_.With(base, {{"serviceAccountName",
                               Known("spark.kubernetes.authenticate.executor.serviceAccountName")},
                              {"schedulerName", scheduler.Or(base["schedulerName"])},
                              {"nodeSelector", BuildSelector()},
                              {"containers", arena_.List({container})},
                              {"volumes", arena_.List(volumes)}});
  }

  const Task& task_;
  const Node& settings_;
  const PlanContext& context_;
  Arena& arena_;
  ExecutorPod executor_;
};

}  // namespace

ExecutorPod BuildExecutorPod(const Task& task, string_view driver_namespace,
                             const PlanContext& context) {
  return ExecutorBuilder(task, context).Build(driver_namespace);
}

Node ImageOfExecutors(const Task& task, Arena& arena) {
  const Node& settings = task.spark_settings;
  const Node image = settings["spark.kubernetes.executor.container.image"].Or(
      settings["spark.kubernetes.container.image"]);
  string_view text = image.text();
  if (absl::ConsumeSuffix(&text, "$PAASTA_DOCKER_IMAGE")) {
    const Node name = task.action->image.Or(task.action->deployment.image_name);
    return name.empty() ? Node() : arena.Text(text, name.text()).At(name.origin());
  }
  return text.find_first_of("${") == string_view::npos ? image.UnlessEmpty() : Node();
}

}  // namespace tronc
