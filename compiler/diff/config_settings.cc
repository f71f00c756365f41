#include "compiler/diff/config_settings.h"

#include <algorithm>
#include <array>

#include "compiler/pod/pod.h"
#include "schema/tron/duration.h"

namespace tronc {
namespace {

// As it is rendered, but for the dates, which would make the clock a difference.
Node CommandMeaning(const Task& task, Arena& arena) {
  if (!task.action->parsed_command) return task.action->command;
  std::string text;
  for (const CommandPart& part : *task.action->parsed_command) {
    if (part.date == nullptr && part.kind != CommandPart::Kind::kRunId) {
      text += RenderPart(part, task, {});
    } else {
      absl::StrAppend(&text, "{", part.text, "}");
    }
  }
  return arena.Text(text);
}

// The shape says which spellings are equal: "1h" and "60m", or two orders of a list of names.
void AddField(string_view path, const Shape& shape, const Node& value, SettingList& out) {
  const std::optional<int64_t> seconds =
      shape.pattern == &kDuration ? ParseDuration(value.text()) : std::nullopt;
  if (seconds) {
    out.Add(path, out.arena().Text(*seconds, "s"));
  } else if (shape.kinds == Shape::kMap) {
    out.AddEach(path, value);
  } else if (value.is_list()) {
    const bool names = shape.item != nullptr && shape.item->kinds == Shape::kString;
    out.Add(path, names ? out.AsSet(value) : value.UnlessEmpty());
  } else if (!value.is_null()) {
    out.Add(path, value);
  }
}

// Where the pod does not show a key after all.
bool IsBesidePod(const Task& task, string_view key) {
  if (task.action->runs_on == Executor::kSpark) return key == "mem";
  return !task.has_pod && key == "secret_volumes";
}

// `resolved` has the keys whose meaning is not in their member.
template <typename Keys, typename Config>
void AddKeys(string_view path, const Keys& table, const Config& config, const Node& resolved,
             const Task& task, SettingList& settings) {
  for (const auto& row : table.rows()) {
    if (row.member == nullptr ||
        (row.traits.shown != Shown::kAsItIs && !IsBesidePod(task, row.key)))
      continue;
    const Node value = resolved[row.key].Or(config.*row.member);
    if (!value.absent()) AddField(settings.Join(path, row.key), row.shape, value, settings);
  }
}

}  // namespace

void AddConfigSettings(const Task& task, SettingList& settings) {
  Arena& arena = settings.arena();
  const Action& action = *task.action;
  AddKeys("", ActionTable(*task.service->profile), action,
          arena.Map({{"command", CommandMeaning(task, arena)},
                     {"node", action.node.Or(task.job->node)},

                     {"mem", action.written["mem"]},
                     {"trigger_downstreams", action.trigger_downstreams.Or(false)},
                     {"spark_args", task.spark_settings}}),
          task, settings);
  if (!task.has_pod) settings.Add("serviceAccountName", task.service_account.UnlessEmpty());
  AddKeys("job", JobTable(*task.service->profile), *task.job,
          arena.Map({{"time_zone", task.job->zone.current_name}}), task, settings);
}

}  // namespace tronc
