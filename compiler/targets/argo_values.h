// What differs from run to run. In a CronWorkflow, Argo's controller works each value out once, as
// a parameter of the workflow. In a Workflow, the run is known, and they are plain text.
#pragma once

#include <map>
#include <string>

#include "compiler/targets/target.h"

namespace tronc {

// Stands for the Argo tag `{{expression}}` in users' text, until their own braces are hidden.
// No command can hold a NUL.
inline constexpr string_view kTagStart{"{\0", 2};
inline constexpr string_view kTagEnd{"\0}", 2};
// Likewise for its parentheses, which would seem to close a `$(` of the user's.
inline constexpr string_view kTagOpening{"\0[", 2};
inline constexpr string_view kTagClosing{"\0]", 2};

class RunValues {
 public:
  // `run` is null for a schedule.
  RunValues(const Job& job, const Run* run) : job_(job), run_(run) {}

  bool scheduled() const { return run_ == nullptr; }

  // A piece of a command or another text, with any tag between kTagStart and kTagEnd.
  std::string Render(const CommandPart& part, const Task& task);
  // The rest give text with tags as Argo reads them.
  // Of a date, of `{runid}`, or of `{runid-1}`, which is the run that was due before.
  std::string InEvent(const CommandPart& part);
  std::string Number();
  // A tag that is true unless the schedule's guard takes the run back.
  std::string IsDue(string_view guard);

  // An expression for the run's time, in seconds since 1970.
  std::string Seconds() const;
  // An expression for that of the job's last success, which is 0 if there is none.
  std::string LastSuccessSeconds();

  // `arguments` of the workflow, for all that has been asked for. Absent if nothing was.
  Node Arguments(Arena& arena) const;

 private:
  // Returns the inside of a tag.
  std::string Parameter(const std::string& name, std::string expression);
  std::string DateTag(const CommandPart& part);
  std::string NumberParameter(int64_t offset);
  std::string Time() const;

  const Job& job_;
  const Run* run_;
  std::map<std::string, std::string> parameters_;
  bool reads_last_success_ = false;
};

// The ConfigMap in which a job's last success is kept, under the key `time`.
std::string LastSuccessName(const Job& job);

}  // namespace tronc
