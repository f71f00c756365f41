cmake_minimum_required(VERSION 3.25)
project(pods LANGUAGES CXX)

find_package(tronc 0.3 REQUIRED)

add_executable(pods pods.cc)
target_link_libraries(pods PRIVATE tronc::tronc)
