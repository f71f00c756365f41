#include "compiler/edit/pool_edits.h"

#include <algorithm>
#include <map>
#include <span>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "compiler/edit/yaml_editor.h"
#include "compiler/soa/resolve.h"

namespace tronc {
namespace {

string_view NameOf(YamlPair pair) { return pair.key->resolved().text; }

// A mapping once its merges are followed.
struct MergedMap {
  std::vector<YamlPair> pairs;
  std::vector<const YamlSyntax*> maps;  // Itself and all that it merges, the strongest first.
  absl::flat_hash_set<string_view> names;

  explicit MergedMap(const YamlSyntax& value) { Add(value.resolved()); }

  void Add(const YamlSyntax& map) {
    if (map.kind != YamlSyntax::Kind::kMap) return;
    maps.push_back(&map);
    std::vector<const YamlSyntax*> merged;
    // Of two equal keys, the last counts.
    for (size_t i = map.children.size(); i > 0; i -= 2) {
      const YamlPair pair{map.children[i - 2], map.children[i - 1]};
      if (pair.key->text == "<<" && pair.key->style == YamlSyntax::Style::kPlain) {
        merged.push_back(&pair.value->resolved());
      } else if (names.insert(NameOf(pair)).second) {
        pairs.push_back(pair);
      }
    }
    for (const YamlSyntax* source : merged) {
      Add(*source);
      if (source->kind != YamlSyntax::Kind::kList) continue;
      for (const YamlSyntax* item : source->children) Add(item->resolved());
    }
  }
};

struct WrittenAction {
  std::vector<YamlPair> path;  // From its job down to itself.
  YamlPair pool;               // Null if it has the default.
  // Where a new pool would reach it: its pool's value, and the mappings that are asked before it.
  std::vector<const YamlSyntax*> reached_by;
  std::string new_pool;
};

// Whether all who use a piece of the file agree on something.
template <typename Opinion>
class Agreement {
 public:
  void Note(const YamlSyntax* place, Opinion opinion) {
    const auto [known, is_new] = opinions_.try_emplace(place, opinion);
    if (!is_new && known->second != opinion) disputed_.insert(place);
  }
  bool At(const YamlSyntax* place) const { return !disputed_.contains(place); }

 private:
  absl::flat_hash_map<const YamlSyntax*, Opinion> opinions_;
  absl::flat_hash_set<const YamlSyntax*> disputed_;
};

class PoolEditor {
 public:
  PoolEditor(string_view text, const std::deque<YamlSyntax>& values, NewPool new_pool)
      : editor_(text, values), new_pool_(new_pool) {
    for (const YamlPair& job : MergedMap(values.front()).pairs) {
      if (!IsTemplate(NameOf(job))) ReadJob(job);
    }
  }

  std::vector<TextEdit> Edit() && {
    // An anchor comes before its users, which then need no edit of their own.
    std::ranges::stable_sort(actions_, {}, [](const WrittenAction& action) {
      return std::pair(action.path.back().value->resolved().begin, action.path.front().key->begin);
    });
    for (const WrittenAction& action : actions_) {
      if (!action.new_pool.empty() && !EditShared(action)) PlanCopy(action);
    }
    for (const Copy& copy : copies_) WriteCopy(copy);
    return std::move(editor_).Finish();
  }

 private:
  // What one job must say for itself, because it has actions from a mapping that others use too.
  struct Copy {
    size_t level = 0;  // In the actions' paths, of the mapping that gets the entry.
    bool overrides = false;
    std::vector<const WrittenAction*> actions;
  };

  void ReadJob(YamlPair job) {
    const MergedMap keys(*job.value);
    // A job with no actions is its own one action.
    const auto is_actions = [&](const YamlPair& pair) { return NameOf(pair) == "actions"; };
    if (std::ranges::none_of(keys.pairs, is_actions)) return ReadAction({job}, "run");
    for (const YamlSyntax* map : keys.maps) one_job_.Note(map, job.key);
    for (const YamlPair& pair : keys.pairs) {
      one_job_.Note(pair.key, job.key);
      if (NameOf(pair) == "cleanup_action") {
        ReadAction({job, pair}, "cleanup");
      } else if (NameOf(pair) == "actions") {
        const MergedMap actions(*pair.value);
        for (const YamlSyntax* map : actions.maps) one_job_.Note(map, job.key);
        for (const YamlPair& action : actions.pairs)
          ReadAction({job, pair, action}, NameOf(action));
      } else {
        NoteOtherUse(*pair.value);
      }
    }
  }

  void ReadAction(std::vector<YamlPair> path, string_view name) {
    const MergedMap keys(*path.back().value);
    if (keys.pairs.empty()) return;
    WrittenAction& action = actions_.emplace_back();
    action.new_pool = new_pool_(NameOf(path.front()), name);
    action.path = std::move(path);
    for (const YamlPair& pair : keys.pairs) {
      if (NameOf(pair) == "pool") {
        action.pool = pair;
        action.reached_by = {pair.value, &pair.value->resolved()};
      } else {
        NoteOtherUse(*pair.value);
      }
    }
    for (const YamlSyntax* map : keys.maps) {
      if (action.pool.key != nullptr && action.pool.key->parent == map) break;
      action.reached_by.push_back(map);
    }
    action.reached_by.push_back(action.path.back().key);
    for (const YamlSyntax* place : action.reached_by) one_pool_.Note(place, action.new_pool);
  }

  // As in `env: {POOL: *pool}`, which a move does not change.
  void NoteOtherUse(const YamlSyntax& written) {
    const YamlSyntax& value = written.resolved();
    other_uses_.insert(&written);
    if (!walked_.insert(&value).second) return;
    other_uses_.insert(&value);
    for (const YamlSyntax* child : value.children) NoteOtherUse(*child);
  }

  // True, and then taken as edited, if all who use the place are to have the same pool.
  bool Claim(const YamlSyntax* place) {
    return one_pool_.At(place) && !other_uses_.contains(place) && edited_.insert(place).second;
  }

  bool EditShared(const WrittenAction& action) {
    if (std::ranges::any_of(action.reached_by,
                            [&](const YamlSyntax* place) { return edited_.contains(place); }))
      return true;
    const YamlPair pair = action.path.back();
    const YamlSyntax& map = pair.value->resolved();
    if (action.pool.key != nullptr) {
      for (const YamlSyntax* value : {&action.pool.value->resolved(), action.pool.value}) {
        if (!editor_.CanSetString(*value) || !Claim(value)) continue;
        editor_.SetString(*value, action.new_pool);
        return true;
      }
    }
    const bool has_own_pool = action.pool.key != nullptr && action.pool.key->parent == &map;
    if (!has_own_pool && Claim(&map)) {
      editor_.AddEntry(map, PoolEntry(action));
    } else if (Claim(pair.key)) {
      editor_.Override(pair, PoolEntry(action));
    } else {
      return false;
    }
    return true;
  }

  // Goes up to the first place that only this job uses. The job's own key always is one.
  void PlanCopy(const WrittenAction& action) {
    size_t level = action.path.size() - 1;
    bool overrides = false;
    do {
      const YamlSyntax& map = action.path[--level].value->resolved();
      overrides = action.path[level + 1].key->parent == &map || !one_job_.At(&map);
    } while (overrides && !one_job_.At(action.path[level].key));
    const auto [index, is_new] = copy_indexes_.try_emplace(
        std::pair(action.path.front().key, action.path[level + 1].key), copies_.size());
    if (is_new) copies_.push_back({level, overrides});
    copies_[index->second].actions.push_back(&action);
  }

  void WriteCopy(const Copy& copy) {
    const YamlPair pair = copy.actions.front()->path[copy.level];
    std::string entry = CopiedEntry(copy.actions, copy.level + 1);
    if (copy.overrides) {
      editor_.Override(pair, std::move(entry));
    } else {
      editor_.AddEntry(pair.value->resolved(), std::move(entry));
    }
  }

  // "run: {<<: *run, pool: arm64}", or `actions` with several of those.
  std::string CopiedEntry(std::span<const WrittenAction* const> actions, size_t level) {
    const YamlPair pair = actions.front()->path[level];
    std::string entry = absl::StrCat(YamlString(NameOf(pair)), ": {<<: ", editor_.AliasOf(pair));
    for (const WrittenAction* const& action : actions) {
      absl::StrAppend(&entry, ", ",
                      level + 1 == action->path.size() ? PoolEntry(*action)
                                                       : CopiedEntry({&action, 1}, level + 1));
    }
    return entry + "}";
  }

  static std::string PoolEntry(const WrittenAction& action) {
    return "pool: " + YamlString(action.new_pool);
  }

  YamlEditor editor_;
  NewPool new_pool_;
  std::vector<WrittenAction> actions_;
  Agreement<std::string> one_pool_;
  Agreement<const YamlSyntax*> one_job_;
  absl::flat_hash_set<const YamlSyntax*> walked_;
  absl::flat_hash_set<const YamlSyntax*> other_uses_;
  absl::flat_hash_set<const YamlSyntax*> edited_;
  std::vector<Copy> copies_;
  absl::flat_hash_map<std::pair<const YamlSyntax*, const YamlSyntax*>, size_t> copy_indexes_;
};

}  // namespace

std::vector<TextEdit> EditPools(const std::string& text, NewPool new_pool) {
  const SourceFile file("", text);
  const std::deque<YamlSyntax> values = ReadYamlSyntax(file);
  if (values.empty()) return {};
  return PoolEditor(text, values, new_pool).Edit();
}

}  // namespace tronc
