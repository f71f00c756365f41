// Standard output and standard error.
#pragma once

#include <functional>
#include <span>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "tronc/diagnostic.h"

namespace tronc {

using absl::string_view;

enum class Exit { kSuccess = 0, kFaults = 1, kTrouble = 2 };

inline Exit ExitFor(bool passed) { return passed ? Exit::kSuccess : Exit::kFaults; }

enum class Stream { kOutput, kError };

// Buffered. A failure to write shows in FinishOutput.
void Print(string_view text);
// The same for many texts, which are not copied.
void PrintAll(std::span<const string_view> texts);
void PrintError(string_view text);
// A line on standard error that changes no exit status.
void PrintNote(string_view text);
// Flushes standard output, and returns `exit` unless any of it was lost.
Exit FinishOutput(Exit exit);

// Says why the command cannot run.
Exit Trouble(const absl::Status& status);
inline Exit Trouble(string_view misuse) { return Trouble(absl::InvalidArgumentError(misuse)); }

// What a command has to say beside its output, for a caller that wants it as one JSON object.
struct Messages {
  std::vector<Diagnostic> diagnostics;
  Summary summary;
  std::vector<std::string> notes;
  absl::Status failure;
};

// From now on, notes and trouble are kept in `messages`, and no progress is shown.
void HoldMessages(Messages& messages);
// Null unless they are held.
Messages* HeldMessages();

// Empty if it is not set.
std::string Environment(const char* name);

// Colours text for a terminal, unless NO_COLOR asks for none.
class Paint {
 public:
  Paint() = default;
  explicit Paint(Stream stream);

  std::string Bold(string_view text) const { return Wrap("1", text); }
  std::string Dim(string_view text) const { return Wrap("2", text); }
  std::string Red(string_view text) const { return Wrap("1;31", text); }
  std::string Green(string_view text) const { return Wrap("1;32", text); }
  std::string Yellow(string_view text) const { return Wrap("1;33", text); }
  std::string Blue(string_view text) const { return Wrap("1;34", text); }

 private:
  std::string Wrap(string_view code, string_view text) const;

  bool enabled_ = false;
};

// Counts things on one line of standard error once a run has become slow. Null off a terminal.
std::function<void(size_t, size_t)> MakeProgress(string_view plural = "files");

}  // namespace tronc
