#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "schema/base/rule.h"
#include "schema/base/source.h"

namespace tronc {

struct Place {
  Origin origin;
  std::string label;
};

// A broken rule, as the code that noticed it sees it. Triage later decides whether and how the user
// sees it, and turns it into a Diagnostic.
struct Finding {
  Rule rule{};
  std::string message;
  Place place;
  std::vector<Place> related;
  std::vector<std::string> help;
  Subject subject;
  bool follows_subject = false;  // The message is a sentence that lacks its subject.
  bool unproven = false;         // A missing file or luck might excuse it, so it only warns.
  bool loses = false;            // See Loses.
  Origin cause;                  // See Echoes.
  std::string replacement;       // For the text at `place`, if the fault has one certain repair.

  std::optional<std::string> key_path;  // Of `place`, if it was noted while the file was parsed.

  template <typename... Pieces>
  Finding& Label(const Pieces&... pieces) {
    place.label = absl::StrCat(pieces...);
    return *this;
  }
  // Shows a second place, if there is one to show.
  template <typename... Pieces>
  Finding& Related(Origin origin, const Pieces&... pieces) {
    if (origin && origin != place.origin) related.push_back({origin, absl::StrCat(pieces...)});
    return *this;
  }
  template <typename... Pieces>
  Finding& Help(const Pieces&... pieces) {
    if (std::string text = absl::StrCat(pieces...); !text.empty()) help.push_back(std::move(text));
    return *this;
  }
  Finding& Suggest(const std::optional<std::string>& suggestion, string_view otherwise = "") {
    return suggestion ? Help(*suggestion) : Help(otherwise);
  }
  // This may only follow from a fault at `origin`. It is told unless that fault is, so one slip
  // gives one message, and ignoring the slip hides nothing else.
  Finding& Echoes(Origin origin) {
    cause = origin;
    return *this;
  }

  // Something that was written is dropped or changed. PaaSTA and Tron do that too, so it is a
  // warning where the output is meant to equal theirs, and an error anywhere else.
  Finding& Loses(bool lost = true) {
    loses = lost;
    return *this;
  }

  // Puts the subject in front of the message. A fault in a template can then be told once.
  Finding& AboutSubject() {
    follows_subject = true;
    return *this;
  }
};

// The findings of one unit of work. For one thread at a time.
class Findings {
 public:
  struct Skipped {
    Rule rule;
    string_view why;
    bool operator==(const Skipped&) const = default;
  };

  // Attributes what is reported during its life to a service, job or action.
  class Scope {
   public:
    Scope(Findings& findings, const Subject& subject, Origin origin)
        : findings_(findings),
          outer_subject_(std::exchange(findings.subject_, &subject)),
          outer_origin_(std::exchange(findings.origin_, origin)) {}
    Scope(Findings&, Subject&&, Origin) = delete;
    ~Scope() {
      findings_.subject_ = outer_subject_;
      findings_.origin_ = outer_origin_;
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    Findings& findings_;
    const Subject* outer_subject_;
    Origin outer_origin_;
  };

  // A value without an origin is blamed on the subject's own line. Most code in a check words a
  // fault, and `cold` has the compiler move that out of the way of what runs for every action.
  template <typename... Pieces>
  [[gnu::cold]] Finding& Report(Rule rule, Origin origin, const Pieces&... message) {
    return Add(rule, origin, absl::StrCat(message...));
  }
  // Records that the rule could not be checked. `why` is a literal, such as "no deploy.yaml".
  void Skip(Rule rule, string_view why);
  // For MaySuggest. Returns how many there have been.
  size_t CountLongSearch() { return ++long_searches_; }

  Finding& Add(Finding finding) { return findings_.emplace_back(std::move(finding)); }

  // Takes on the findings of a file that the current subject depends on.
  void Adopt(const Findings& others);
  void Append(Findings&& others);
  template <typename Test>
  void RemoveIf(Test test) {
    std::erase_if(findings_, test);
  }

  const std::vector<Finding>& all() const { return findings_; }
  std::span<Finding> all() { return findings_; }
  size_t size() const { return findings_.size(); }
  const std::vector<Skipped>& skipped() const { return skipped_; }

 private:
  Finding& Add(Rule rule, Origin origin, std::string message);

  std::vector<Finding> findings_;
  std::vector<Skipped> skipped_;
  const Subject* subject_ = nullptr;
  Origin origin_;
  size_t long_searches_ = 0;
};

}  // namespace tronc
