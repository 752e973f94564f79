# As in analysis/, each layer names those that it may include from.

# The simulator is loaded into the user's interpreter, whose C++ library may be older than ours.
function(tilescope_simulator target kind)
    add_library(${target} ${kind})
    tilescope_sources(${target} simulator)
    target_link_libraries(${target} PUBLIC tilescope_requests)
    set_target_properties(${target} PROPERTIES AUTOMOC OFF UNITY_BUILD OFF CXX_VISIBILITY_PRESET hidden)
    target_compile_options(${target} PRIVATE -fno-math-errno -fno-trapping-math -ffp-contract=off -Wno-psabi)
endfunction()
tilescope_simulator(tilescope_simulator MODULE)
target_compile_options(tilescope_simulator PRIVATE -O3 -U_GLIBCXX_ASSERTIONS)
target_link_options(tilescope_simulator PRIVATE -static-libstdc++ -pthread LINKER:--exclude-libs,ALL)
if(TILESCOPE_SANITIZE)
    # An interpreter cannot load what is sanitized, so the fuzzer has a copy of its own.
    target_compile_options(tilescope_simulator PRIVATE -fno-sanitize=all)
    target_link_options(tilescope_simulator PRIVATE -fno-sanitize=all)
    tilescope_simulator(tilescope_checked_simulator OBJECT)
endif()

tilescope_layer(launch tilescope_runtime)
set(library "${CMAKE_CURRENT_BINARY_DIR}/libtilescope_simulator.so")
file(REAL_PATH launch/simulator_library.cpp carrier)
set_source_files_properties("${carrier}" PROPERTIES
    COMPILE_DEFINITIONS "TILESCOPE_SIMULATOR=\"${library}\"" OBJECT_DEPENDS "${library}" SKIP_UNITY_BUILD_INCLUSION ON)
tilescope_layer(engine tilescope_launch)
tilescope_layer(gdb tilescope_engine)
tilescope_resources(tilescope_gdb gdb "${CMAKE_CURRENT_SOURCE_DIR}/gdb/commands" *.py)
tilescope_layer(debugpy tilescope_engine)
tilescope_layer(simulated tilescope_engine)
tilescope_layer(session tilescope_gdb tilescope_debugpy tilescope_simulated)
