find_package(Boost 1.74 REQUIRED COMPONENTS program_options)

file(GLOB plumbing CONFIGURE_DEPENDS *.cpp)
file(GLOB commands CONFIGURE_DEPENDS commands/*.cpp)
foreach(source IN LISTS commands)
  cmake_path(GET source STEM name)
  string(APPEND declarations "Command ${name}_command();\n")
  string(APPEND calls "${name}_command(), ")
endforeach()
configure_file(all_commands.cpp.in all_commands.cpp @ONLY)

add_executable(flopcast ${plumbing} ${commands} ${CMAKE_CURRENT_BINARY_DIR}/all_commands.cpp)
target_link_libraries(flopcast PRIVATE flopcast_commands Boost::program_options TBB::tbb)
flopcast_strict(flopcast)
# One unit for both folders: the commands are a few lines each, and share all of their headers.
set_target_properties(flopcast PROPERTIES UNITY_BUILD ${FLOPCAST_UNITY} UNITY_BUILD_BATCH_SIZE 0)
