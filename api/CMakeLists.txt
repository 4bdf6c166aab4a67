# The Python package has this code in it too, so that it needs no other file.
add_library(flopcast_api_code OBJECT flopcast.cpp)
set_target_properties(flopcast_api_code PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                                   VISIBILITY_INLINES_HIDDEN ON)
target_link_libraries(flopcast_api_code PUBLIC flopcast_commands)
flopcast_strict(flopcast_api_code)

# One shared library that exports include/flopcast alone, so a program needs none of the layers' own dependencies.
add_library(flopcast_api SHARED)
add_library(flopcast::flopcast ALIAS flopcast_api)
set_target_properties(flopcast_api PROPERTIES OUTPUT_NAME flopcast EXPORT_NAME flopcast VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR})
target_include_directories(flopcast_api PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(flopcast_api INTERFACE cxx_std_17)
target_link_libraries(flopcast_api PRIVATE flopcast_api_code)
target_link_options(flopcast_api PRIVATE LINKER:--exclude-libs,ALL)
