#include "tools/host/directory_lock.h"

#include <fcntl.h>
#include <sys/file.h>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "tools/host/console.h"

namespace tronc {

absl::StatusOr<Descriptor> LockDirectory(const std::string& path) {
  constexpr absl::Duration kPause = absl::Milliseconds(20);
  constexpr absl::Duration kPatience = absl::Seconds(1);
  constexpr absl::Duration kLongestWait = absl::Seconds(30);
  Descriptor directory(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!directory) {
    return absl::UnavailableError(absl::StrCat("cannot open ", path, ": ", LastError().message()));
  }
  // Any other failure comes from a file system that cannot lock a directory, such as NFS.
  for (absl::Duration waited;
       flock(directory.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; waited += kPause) {
    if (waited == kPatience) PrintNote("waiting for another program that is writing to " + path);
    if (waited == kLongestWait) {
      return absl::UnavailableError("another program has locked " + path +
                                    "; run again when it has ended");
    }
    absl::SleepFor(kPause);
  }
  return directory;
}

}  // namespace tronc
