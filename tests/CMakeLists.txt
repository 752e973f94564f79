# One program holds all tests, so that it is linked once and TileLang is imported once.

find_package(Qt6 6.4 REQUIRED COMPONENTS Test)

add_executable(tilescope-tests support/main.cpp)
tilescope_sources(tilescope-tests support analysis debugger cli fuzz)
target_link_libraries(tilescope-tests PRIVATE tilescope_cli Qt6::Test)
target_compile_definitions(tilescope-tests PRIVATE TILESCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(tilescope-tests PRIVATE -O0)
target_precompile_headers(tilescope-tests PRIVATE ${TILESCOPE_CORE_HEADERS} <QTest>)
add_dependencies(tilescope-tests tilescope)

if(TILESCOPE_GUI)
    tilescope_sources(tilescope-tests desktop)
    target_link_libraries(tilescope-tests PRIVATE tilescope_desktop)
    add_dependencies(tilescope-tests tilescope-gui)

    add_executable(tilescope-benchmark benchmarks/main.cpp)
    target_link_libraries(tilescope-benchmark PRIVATE tilescope_desktop)
    target_compile_definitions(tilescope-benchmark PRIVATE TILESCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    add_dependencies(tilescope-benchmark tilescope)
endif()

if(TILESCOPE_SANITIZE)
    add_executable(tilescope-fuzz fuzz/targets.cpp)
    target_link_libraries(tilescope-fuzz PRIVATE tilescope_debugger)
    target_link_options(tilescope-fuzz PRIVATE -fsanitize=fuzzer)
endif()

add_test(NAME tilescope-tests COMMAND tilescope-tests)
set_tests_properties(tilescope-tests PROPERTIES TIMEOUT 3000)
