# One program holds the C++ tests, so that it is linked once. CTest runs each class, and each file of pytest's, by itself.

find_package(Qt6 6.4 REQUIRED COMPONENTS Test)

add_executable(tilescope-tests support/main.cpp)
tilescope_sources(tilescope-tests support analysis debugger app/cli app/dap fuzz)
target_link_libraries(tilescope-tests PRIVATE tilescope_cli Qt6::Test)
target_compile_definitions(tilescope-tests PRIVATE TILESCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(tilescope-tests PRIVATE -O0)
target_precompile_headers(tilescope-tests PRIVATE ${TILESCOPE_CORE_HEADERS} <QTest>)
add_dependencies(tilescope-tests tilescope)

if(TILESCOPE_GUI)
    tilescope_sources(tilescope-tests app/desktop)
    target_link_libraries(tilescope-tests PRIVATE tilescope_desktop)
    add_dependencies(tilescope-tests tilescope-gui)

    add_executable(tilescope-benchmark benchmarks/main.cpp)
    target_link_libraries(tilescope-benchmark PRIVATE tilescope_desktop)
    target_compile_definitions(tilescope-benchmark PRIVATE TILESCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    add_dependencies(tilescope-benchmark tilescope)
endif()

if(TILESCOPE_SANITIZE)
    add_executable(tilescope-fuzz fuzz/targets.cpp)
    target_include_directories(tilescope-fuzz PRIVATE "${PROJECT_SOURCE_DIR}")
    target_link_libraries(tilescope-fuzz PRIVATE tilescope_session)
    target_link_options(tilescope-fuzz PRIVATE -fsanitize=fuzzer)
    add_executable(tilescope-fuzz-simulator fuzz/simulator/main.cpp)
    target_link_libraries(tilescope-fuzz-simulator PRIVATE tilescope_checked_simulator)
    target_link_options(tilescope-fuzz-simulator PRIVATE -fsanitize=fuzzer)
endif()

# A test is named for its file, without the `test` in it: analysis/layout/layout, app/lsp/static.
function(tilescope_test file label)
    cmake_path(RELATIVE_PATH file BASE_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" OUTPUT_VARIABLE name)
    string(REGEX REPLACE "test_|_test\\.cpp$|\\.py$" "" name "${name}")
    add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
    set_tests_properties(${name} PROPERTIES TIMEOUT 1200 LABELS ${label} ENVIRONMENT
        "TILESCOPE_BINARY=$<TARGET_FILE:tilescope>;TILESCOPE_RECORDINGS=${CMAKE_CURRENT_BINARY_DIR}/recordings")
endfunction()

get_target_property(files tilescope-tests SOURCES)
list(FILTER files INCLUDE REGEX "_test\\.cpp$")
foreach(file IN LISTS files)
    file(STRINGS "${file}" class REGEX "^TILESCOPE_TEST\\(")
    string(REGEX REPLACE "^TILESCOPE_TEST\\(|\\)$" "" class "${class}")
    tilescope_test("${file}" c++ tilescope-tests ${class})
endforeach()

file(GLOB_RECURSE files CONFIGURE_DEPENDS test_*.py)
list(FILTER files EXCLUDE REGEX "/tests/data/")
foreach(file IN LISTS files)
    tilescope_test("${file}" python "${PROJECT_SOURCE_DIR}/.venv/bin/pytest" --quiet -p no:cacheprovider "${file}")
endforeach()
