#pragma once

#include <cstdio>
#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "schema/base/text.h"
#include "tronc/tronc.h"

namespace tronc {

// Holds the text of documents until it is known that they may be printed. What does not fit in its
// share of memory goes to a temporary file, which has no name and so cannot be left behind.
class Spool {
 public:
  Spool();

  // For CompileOptions::keep_text. Safe to call from several threads.
  size_t Keep(const std::string& text);
  // Its own, or what was kept for it. Valid until the next call, and empty after a failure.
  string_view TextOf(const Document& document);
  // If so, each text stays valid for as long as the spool.
  bool all_in_memory() const { return file_ == nullptr; }
  // The first failure to write or read.
  const absl::Status& status() const { return status_; }

 private:
  struct Kept {
    string_view text;
    off_t offset = 0;
    size_t size_in_file = 0;
  };

  void Open();
  void Fail(int error);

  std::mutex mutex_;
  std::unique_ptr<char, void (*)(void*)> memory_;
  std::span<char> unused_;
  std::deque<Kept> kept_;
  std::string directory_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, nullptr};
  off_t file_size_ = 0;
  std::string read_back_;
  absl::Status status_;
};

}  // namespace tronc
