# Run with -P: installs BUILD under a new prefix, runs the main job there, and builds each release's client
# programs against the library.
set(work ${BUILD}/install-test)
set(prefix ${work}/prefix)
file(REMOVE_RECURSE ${work})
file(MAKE_DIRECTORY ${work})

function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${work} OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
endfunction()

run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${prefix})
foreach(file share/flopcast/scenario.schema.json share/bash-completion/completions/flopcast)
  if(NOT EXISTS ${prefix}/${file})
    message(FATAL_ERROR "${file} was not installed")
  endif()
endforeach()

set(scenario ${prefix}/share/flopcast/scenarios/llama3-405b-16k.json)
run(${prefix}/bin/flopcast simulate ${scenario})
if(PYTHON AND NOT FLAGS MATCHES sanitize)
  run(${CMAKE_COMMAND} -E env PYTHONPATH=${prefix}/${PYTHON_FOLDER} ${PYTHON} -c
      "import flopcast\nassert 0.3 < flopcast.simulate('${scenario}')['step']['mfu'] < 0.5")
endif()

file(GLOB clients ${CMAKE_CURRENT_LIST_DIR}/../releases/*/client)
foreach(client IN LISTS clients)
  file(REMOVE_RECURSE ${work}/client)
  run(${CMAKE_COMMAND} -S ${client} -B client -DCMAKE_PREFIX_PATH=${prefix} -DCMAKE_CXX_COMPILER=${COMPILER}
      "-DCMAKE_CXX_FLAGS=${FLAGS}")
  run(${CMAKE_COMMAND} --build client)
  file(GLOB sources ${client}/*.cpp)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM program)
    run(${work}/client/${program} ${scenario})
  endforeach()
endforeach()
