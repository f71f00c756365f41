# A project that takes the library from the repository at URL, at REVISION.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)
enable_testing()

include(FetchContent)
FetchContent_Declare(tronc GIT_REPOSITORY ${URL} GIT_TAG ${REVISION})
FetchContent_MakeAvailable(tronc)

add_executable(pods ${tronc_SOURCE_DIR}/examples/library/pods.cc)
target_link_libraries(pods PRIVATE tronc::tronc)
