# These install the build and use it from outside, as a user's project would.
find_program(RINGSCAN_TEST_PYTHON python3 HINTS /usr/bin DOC "A Python that has pytest")

set(suites examples)
if(NOT RINGSCAN_SANITIZE)
  list(APPEND suites linking)
endif()
if(RINGSCAN_INSTALL AND RINGSCAN_BUILD_CLI AND NOT CMAKE_CROSSCOMPILING)
  foreach(suite IN LISTS suites)
    add_test(NAME ${suite} COMMAND ${RINGSCAN_TEST_PYTHON} -B -m pytest -q -p no:cacheprovider
                                   ${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py)
    set_tests_properties(${suite} PROPERTIES LABELS packaging TIMEOUT 600 RESOURCE_LOCK install)
    set_property(TEST ${suite} PROPERTY ENVIRONMENT RINGSCAN_BUILD=${PROJECT_BINARY_DIR}
                 RINGSCAN_SANITIZE=${RINGSCAN_SANITIZE} CC=${CMAKE_C_COMPILER})
  endforeach()
  add_test(NAME seccomp_profile COMMAND ${RINGSCAN_TEST_PYTHON} -B -m pytest -q -p no:cacheprovider
                                        ${CMAKE_CURRENT_SOURCE_DIR}/test_seccomp_profile.py)
  set_tests_properties(seccomp_profile PROPERTIES LABELS packaging)
endif()
