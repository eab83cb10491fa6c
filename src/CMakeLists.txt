file(GLOB_RECURSE sources CONFIGURE_DEPENDS
     codec/*.c column/*.c core/*.c format/*.c io/*.c scan/*.c simd/*.c)
set(kernels ${sources})
list(FILTER kernels INCLUDE REGEX "_kernel\\.c$")
list(FILTER sources EXCLUDE REGEX "_kernel\\.c$")

add_library(ringscan_private INTERFACE)
target_include_directories(ringscan_private INTERFACE . ../include)
target_compile_definitions(ringscan_private INTERFACE RS_HAS_ISAL=${RINGSCAN_HAS_ISAL})
target_link_libraries(ringscan_private INTERFACE PkgConfig::RINGSCAN_DEPS Threads::Threads)

add_library(ringscan_objects OBJECT ${sources})
target_link_libraries(ringscan_objects PRIVATE ringscan_private)
set(objects $<TARGET_OBJECTS:ringscan_objects>)

# Each kernel is compiled once per instruction set; simd/isa.h picks one at run time.
set(isas portable)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  list(APPEND isas sse2 avx2)
  set(avx2_flags -mavx2 -mbmi -mbmi2 -mpclmul -mpopcnt)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  list(APPEND isas neon)
endif()
if(kernels)
foreach(isa IN LISTS isas)
  string(TOUPPER ${isa} upper_isa)
  add_library(ringscan_${isa} OBJECT ${kernels})
  target_link_libraries(ringscan_${isa} PRIVATE ringscan_private)
  target_compile_definitions(ringscan_${isa} PRIVATE RS_KERNEL_SUFFIX=${isa} RS_KERNEL_${upper_isa})
  target_compile_options(ringscan_${isa} PRIVATE ${${isa}_flags})
  list(APPEND objects $<TARGET_OBJECTS:ringscan_${isa}>)
endforeach()
endif()

# For the tests, which reach below the public API.
add_library(ringscan_internal STATIC EXCLUDE_FROM_ALL ${objects})
target_link_libraries(ringscan_internal PUBLIC ringscan_private)

add_library(ringscan SHARED ${objects})
add_library(ringscan_static STATIC ${objects})
set_target_properties(ringscan PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
foreach(library ringscan ringscan_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME ringscan
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                        ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PRIVATE PkgConfig::RINGSCAN_DEPS Threads::Threads)
endforeach()
