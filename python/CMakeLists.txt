if(NOT FLOPCAST_PYTHON)
  return()
endif()
set(need QUIET)
if(FLOPCAST_PYTHON STREQUAL REQUIRED)
  set(need REQUIRED)
endif()
find_package(Python3 3.9 ${need} COMPONENTS Interpreter Development.Module)
if(Python3_FOUND)
  find_package(pybind11 2.9 ${need} CONFIG)
endif()
if(NOT pybind11_FOUND)
  message(STATUS "Python's headers and pybind11 were not found, so the Python package is skipped. "
                 "On Debian, install python3-dev and pybind11-dev.")
  return()
endif()

# The package is whole in build/python/, ready for PYTHONPATH.
set(package ${CMAKE_CURRENT_BINARY_DIR}/flopcast)
foreach(file __init__.py _core.pyi py.typed)
  configure_file(flopcast/${file} ${package}/${file} COPYONLY)
endforeach()

Python3_add_library(flopcast_python MODULE WITH_SOABI core.cpp)
set_target_properties(flopcast_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
                                                 CXX_VISIBILITY_PRESET hidden)
target_link_libraries(flopcast_python PRIVATE flopcast_api_code pybind11::headers)
target_link_options(flopcast_python PRIVATE LINKER:--exclude-libs,ALL)
flopcast_strict(flopcast_python)
flopcast_glue(flopcast_python)

set(FLOPCAST_PYTHON_FOLDER lib/python3/dist-packages CACHE STRING "Where the Python package goes, under the prefix")
install(TARGETS flopcast_python DESTINATION ${FLOPCAST_PYTHON_FOLDER}/flopcast)
install(DIRECTORY flopcast DESTINATION ${FLOPCAST_PYTHON_FOLDER} PATTERN __pycache__ EXCLUDE)

if(FLOPCAST_TESTS)
  add_test(NAME python COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/tests/python/package_test.py $<TARGET_FILE:flopcast>)
  set(environment PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR})
  if(CMAKE_CXX_FLAGS MATCHES "sanitize=address")
    # Python is not built with the sanitizer, whose runtime must come first, and frees little when it ends.
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libasan.so OUTPUT_VARIABLE runtime
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
    list(APPEND environment LD_PRELOAD=${runtime}:libstdc++.so.6 ASAN_OPTIONS=detect_leaks=0)
  endif()
  set_tests_properties(python PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 900)
endif()
