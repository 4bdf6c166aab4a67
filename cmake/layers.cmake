function(flopcast_strict target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                         -Wold-style-cast -Wnon-virtual-dtor -Wno-missing-field-initializers
                         $<$<BOOL:${FLOPCAST_WERROR}>:-Werror>
                         # GCC 12 reports overlapping copies in std::string that cannot happen (GCC bug 105329).
                         $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
endfunction()

# Compiles a target's folder as one unit, so that its headers are parsed and its templates instantiated once. Names in
# anonymous namespaces must then differ throughout it.
function(flopcast_unity target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${FLOPCAST_UNITY} UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# For code whose time goes in the layers that it calls. Optimising it further would only slow the build.
function(flopcast_glue)
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  endforeach()
endfunction()

# One static library from every source under a folder. Further arguments go to target_link_libraries.
function(flopcast_layer name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
  add_library(flopcast_${name} STATIC ${sources})
  set_target_properties(flopcast_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
  target_include_directories(flopcast_${name} PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(flopcast_${name} ${ARGN})
  flopcast_strict(flopcast_${name})
  flopcast_unity(flopcast_${name})
endfunction()
