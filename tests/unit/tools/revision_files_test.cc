#include "tools/host/revision_files.h"

#include <gtest/gtest.h>

#include <filesystem>

#include "absl/cleanup/cleanup.h"
#include "tools/host/git.h"
#include "tools/host/process.h"

namespace tronc {
namespace {

TEST(GitBlobs, AreKnownByEitherHash) {
  for (const char* id : {"ce013625030ba8dba906f756967f9e9ca394464a",
                         "2cf8d83d9ee29543b34a87727421fdecb7e3f3a183d337639025de576db9ebb4"}) {
    EXPECT_TRUE(IsBlobOf(id, "hello\n")) << id;
    EXPECT_FALSE(IsBlobOf(id, "hello")) << id;
  }
}

TEST(RevisionFiles, JudgesLinksAsTheDiskDoes) {
  std::string top = testing::TempDir() + "tronc-XXXXXX";
  ASSERT_NE(mkdtemp(top.data()), nullptr);
  const absl::Cleanup remove = [&] { std::filesystem::remove_all(top); };
  const auto made = RunProcess({"sh",
                                {"-ec", R"(cd "$0"; git init; mkdir dir; echo x > dir/file
    ln -s dir good; ln -s nothing broken; ln -s broken chain; ln -s loop loop
    ln -s good/nothing deep; ln -s ../tronc-no-such-file outside
    git add .; git -c user.name=T -c user.email=t@example.com commit --message Links)",
                                 top},
                                {{"GIT_DIR", std::nullopt}, {"GIT_INDEX_FILE", std::nullopt}}});
  ASSERT_TRUE(made.ok() && made->succeeded);
  const auto disk = std::make_shared<Disk>();
  const auto revision = OpenRevision(top, "HEAD", {}, disk);
  ASSERT_TRUE(revision.ok()) << revision.status();
  for (const char* name : {"good", "good/file", "good/nothing", "nothing", "broken", "broken/file",
                           "chain", "loop", "loop/file", "deep", "outside"}) {
    const std::string path = JoinPath(top, name);
    EXPECT_EQ((*revision)->Kind(path), disk->Kind(path)) << name;
    EXPECT_EQ((*revision)->Read(path, 9), disk->Read(path, 9)) << name;
    EXPECT_EQ((*revision)->List(path).status().code(), disk->List(path).status().code()) << name;
  }
  EXPECT_TRUE(absl::IsOutOfRange((*revision)->Read(top + "/dir/file", 1).status()));
  EXPECT_EQ((*revision)->Read(top + "/dir/file", 2).value_or(""), "x\n");
}

}  // namespace
}  // namespace tronc
