# A user's project. The test adds examples/count_rows.c to a copy of this folder.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES C CXX)

if(RINGSCAN_URL)
  include(FetchContent)
  FetchContent_Declare(ringscan GIT_REPOSITORY ${RINGSCAN_URL} GIT_TAG main)
  FetchContent_MakeAvailable(ringscan)
else()
  find_package(ringscan 0.1 REQUIRED)
endif()

add_executable(with_shared count_rows.c)
target_link_libraries(with_shared PRIVATE ringscan::ringscan)

add_executable(with_static count_rows.c same_names.c)
target_link_libraries(with_static PRIVATE ringscan::static)

add_executable(from_cpp from_cpp.cpp)
target_compile_features(from_cpp PRIVATE cxx_std_17)
target_link_libraries(from_cpp PRIVATE ringscan::ringscan)
