find_package(Catch2 REQUIRED)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support OBJECT ${support})
target_link_libraries(test_support PUBLIC flopcast_io Catch2::Catch2)
target_compile_definitions(test_support PUBLIC FLOPCAST_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Assertions compile several times faster unoptimised, and the work is in the libraries.
target_compile_options(test_support PUBLIC -O0)
flopcast_unity(test_support)

foreach(layer models sim study search present io)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  if(sources)
    add_executable(${layer}_tests ${sources})
    target_link_libraries(${layer}_tests PRIVATE test_support)
    flopcast_unity(${layer}_tests)
    add_test(NAME ${layer} COMMAND ${layer}_tests)
  endif()
endforeach()

file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(cli_tests ${sources})
target_link_libraries(cli_tests PRIVATE test_support)
target_compile_definitions(cli_tests PRIVATE FLOPCAST_PROGRAM="$<TARGET_FILE:flopcast>")
flopcast_unity(cli_tests)
add_dependencies(cli_tests flopcast)
add_test(NAME cli COMMAND cli_tests "~[examples]")
add_test(NAME examples COMMAND cli_tests "[examples]")

file(GLOB sources CONFIGURE_DEPENDS api/*.cpp)
add_executable(api_tests ${sources} cli/shell.cpp)
target_link_libraries(api_tests PRIVATE test_support flopcast::flopcast)
target_compile_definitions(api_tests PRIVATE FLOPCAST_PROGRAM="$<TARGET_FILE:flopcast>")
set_target_properties(api_tests PROPERTIES UNITY_BUILD ${FLOPCAST_UNITY})
add_dependencies(api_tests flopcast)
add_test(NAME api COMMAND api_tests)

add_test(NAME install COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DCOMPILER=${CMAKE_CXX_COMPILER}
                              "-DFLAGS=${CMAKE_CXX_FLAGS}" -DPYTHON=$<$<TARGET_EXISTS:flopcast_python>:${Python3_EXECUTABLE}>
                              -DPYTHON_FOLDER=${FLOPCAST_PYTHON_FOLDER} -P ${CMAKE_CURRENT_SOURCE_DIR}/packaging/install.cmake)
add_test(NAME fetch_content
         COMMAND ${CMAKE_COMMAND} -S ${CMAKE_CURRENT_SOURCE_DIR}/packaging/fetch_content -B fetch-content-test
                 -DFLOPCAST_URL=${PROJECT_SOURCE_DIR} -DFETCHCONTENT_SOURCE_DIR_FLOPCAST=${PROJECT_SOURCE_DIR})

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME deploy COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/deploy/order_test.py $<TARGET_FILE:flopcast>)

file(GLOB releases CONFIGURE_DEPENDS releases/*)
foreach(release IN LISTS releases)
  cmake_path(GET release FILENAME version)
  add_test(NAME release_${version}
           COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/scripts/release_names.py check $<TARGET_FILE:flopcast> ${release})
endforeach()
