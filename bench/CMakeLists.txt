# Each NAME.cpp is a program, bench_NAME, that prints its figures beside their limits. The target `bench` builds all.
add_custom_target(bench)
find_library(SIMGRID_LIBRARY simgrid)
find_path(SIMGRID_INCLUDE_DIR simgrid/s4u.hpp)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  if(name STREQUAL simgrid AND NOT (SIMGRID_LIBRARY AND SIMGRID_INCLUDE_DIR))
    continue()
  endif()
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(bench_${name} PRIVATE flopcast_io TBB::tbb)
  target_compile_definitions(bench_${name} PRIVATE FLOPCAST_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                   FLOPCAST_PROGRAM="$<TARGET_FILE:flopcast>")
  flopcast_strict(bench_${name})
  add_dependencies(bench_${name} flopcast)
  add_dependencies(bench bench_${name})
endforeach()

if(TARGET bench_simgrid)
  target_include_directories(bench_simgrid SYSTEM PRIVATE ${SIMGRID_INCLUDE_DIR})
  target_link_libraries(bench_simgrid PRIVATE ${SIMGRID_LIBRARY})
endif()
