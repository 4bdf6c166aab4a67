find_package(Catch2 REQUIRED)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support OBJECT ${support})
target_link_libraries(test_support PUBLIC flopcast_io Catch2::Catch2)
target_compile_definitions(test_support PUBLIC FLOPCAST_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Assertions compile several times faster unoptimised, and the work is in the libraries.
target_compile_options(test_support PUBLIC -O0)

foreach(layer models sim study present io)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  if(sources)
    add_executable(${layer}_tests ${sources})
    target_link_libraries(${layer}_tests PRIVATE test_support)
    add_test(NAME ${layer} COMMAND ${layer}_tests)
  endif()
endforeach()
