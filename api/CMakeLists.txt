# One shared library that exports include/flopcast alone, so a program needs none of the layers' own dependencies.
add_library(flopcast_api SHARED flopcast.cpp)
add_library(flopcast::flopcast ALIAS flopcast_api)
set_target_properties(flopcast_api PROPERTIES OUTPUT_NAME flopcast EXPORT_NAME flopcast VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR} CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(flopcast_api PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                               $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(flopcast_api INTERFACE cxx_std_17)
target_link_libraries(flopcast_api PRIVATE flopcast_commands)
target_link_options(flopcast_api PRIVATE LINKER:--exclude-libs,ALL)
flopcast_strict(flopcast_api)
