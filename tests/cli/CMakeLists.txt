# End-to-end tests of scan-bench, one ctest entry for each pytest file.
if(NOT RINGSCAN_BUILD_CLI OR CMAKE_CROSSCOMPILING)
  return()
endif()

# The first python3 on the PATH may be one without pytest, so the system's is tried too.
if(NOT RINGSCAN_TEST_PYTHON)
  foreach(candidate /usr/bin/python3 python3)
    execute_process(COMMAND ${candidate} -c "import pytest" RESULT_VARIABLE status
                    OUTPUT_QUIET ERROR_QUIET)
    if(status EQUAL 0)
      set(RINGSCAN_TEST_PYTHON ${candidate} CACHE STRING "A Python with pytest" FORCE)
      break()
    endif()
  endforeach()
endif()
if(NOT RINGSCAN_TEST_PYTHON)
  message(WARNING "No python3 has pytest, so the command-line tests will be skipped")
  add_test(NAME cli COMMAND sh -c "echo 'needs python3-pytest'; exit 77")
  set_tests_properties(cli PROPERTIES LABELS cli SKIP_RETURN_CODE 77)
  return()
endif()

set(environment SCAN_BENCH=$<TARGET_FILE:scan-bench> SCAN_BENCH_SANITIZERS=${RINGSCAN_SANITIZE}
                PYTHONDONTWRITEBYTECODE=1)
file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS files)
  get_filename_component(name ${file} NAME_WE)
  string(REPLACE test_ cli_ name ${name})
  add_test(NAME ${name} COMMAND ${RINGSCAN_TEST_PYTHON} -m pytest -q -rs -p no:cacheprovider ${file})
  set_tests_properties(${name} PROPERTIES LABELS cli TIMEOUT 900 ENVIRONMENT "${environment}")
endforeach()
