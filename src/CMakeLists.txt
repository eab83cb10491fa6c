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
set(object_libraries ringscan_objects)

# Each kernel is compiled once per instruction set; simd/isa.h picks one at run time.
set(isas portable)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  list(APPEND isas sse2 avx2)
  set(avx2_flags -mavx2 -mbmi -mbmi2 -mpclmul -mpopcnt)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  list(APPEND isas neon)
endif()
foreach(isa IN LISTS isas)
  string(TOUPPER ${isa} upper_isa)
  add_library(ringscan_${isa} OBJECT ${kernels})
  target_link_libraries(ringscan_${isa} PRIVATE ringscan_private)
  target_compile_definitions(ringscan_${isa} PRIVATE RS_KERNEL_SUFFIX=${isa} RS_KERNEL_${upper_isa})
  target_compile_options(ringscan_${isa} PRIVATE ${${isa}_flags})
  list(APPEND object_libraries ringscan_${isa})
endforeach()
list(TRANSFORM object_libraries REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)

# For the tests, which reach below the public API.
add_library(ringscan_internal STATIC EXCLUDE_FROM_ALL ${objects})
target_link_libraries(ringscan_internal PUBLIC ringscan_private)

set(version_script ${PROJECT_SOURCE_DIR}/cmake/ringscan.map)
add_library(ringscan SHARED ${objects})
add_library(ringscan::ringscan ALIAS ringscan)
set_target_properties(ringscan PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                      LINK_DEPENDS ${version_script})
target_link_options(ringscan PRIVATE LINKER:--version-script=${version_script} LINKER:--as-needed)
if(NOT RINGSCAN_SANITIZE AND NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
  # A sanitizer's runtime comes with the program, so its symbols stay undefined here.
  target_link_options(ringscan PRIVATE LINKER:-z,defs)
endif()

# An archive keeps hidden symbols global, where they would collide with a user's. In one merged
# object they can be made local.
set(merged ${CMAKE_CURRENT_BINARY_DIR}/ringscan.o)
add_custom_command(OUTPUT ${merged}
                   COMMAND ${CMAKE_LINKER} -r ${objects} -o ${merged}
                   COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${merged}
                   DEPENDS ${object_libraries} ${objects}
                   COMMAND_EXPAND_LISTS VERBATIM)
add_library(ringscan_static STATIC ${merged})
add_library(ringscan::static ALIAS ringscan_static)
set_target_properties(ringscan_static PROPERTIES EXPORT_NAME static LINKER_LANGUAGE C)
# Plain flags, so that the installed package needs no pkg-config.
target_link_libraries(ringscan_static INTERFACE "$<INSTALL_INTERFACE:${RINGSCAN_LINK_FLAGS}>")

foreach(library ringscan ringscan_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME ringscan
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                        ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PRIVATE $<BUILD_INTERFACE:PkgConfig::RINGSCAN_DEPS>
                                           $<BUILD_INTERFACE:Threads::Threads>)
endforeach()
