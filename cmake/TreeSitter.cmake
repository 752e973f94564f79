# tree-sitter and its Python and CUDA grammars. Debian's is too old, so their makers' npm packages supply the C sources.

include(FetchContent)

set(TILESCOPE_DOWNLOADS "${PROJECT_BINARY_DIR}/downloads" CACHE PATH "Where archives of dependencies are kept")
file(MAKE_DIRECTORY "${TILESCOPE_DOWNLOADS}")

function(tilescope_fetch_npm name version sha256)
    set(archive "${TILESCOPE_DOWNLOADS}/${name}-${version}.tgz")
    if(EXISTS "${archive}")
        file(SHA256 "${archive}" found)
    endif()
    if(NOT found STREQUAL sha256)
        find_program(TILESCOPE_NPM npm REQUIRED)
        message(STATUS "Fetching ${name} ${version}")
        execute_process(COMMAND "${TILESCOPE_NPM}" pack --silent "${name}@${version}"
            WORKING_DIRECTORY "${TILESCOPE_DOWNLOADS}" OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
    endif()
    FetchContent_Declare(${name} URL "${archive}" URL_HASH SHA256=${sha256} SOURCE_SUBDIR no-cmake)
    FetchContent_MakeAvailable(${name})
    set(${name}_SOURCE_DIR "${${name}_SOURCE_DIR}" PARENT_SCOPE)
endfunction()

tilescope_fetch_npm(tree-sitter 0.25.1 07aeba8dd71630e7e72b2d4ca3bd2680c3471824100cc5ebff44e78a6ed0b6d3)
tilescope_fetch_npm(tree-sitter-python 0.25.0 63b76b3fa8181fd79eaad4abcdb21e2babcb504dbfc7710a89934fa456d26096)
tilescope_fetch_npm(tree-sitter-cuda 0.21.1 53b5c000d5a61618a2ec614adcd94cfd9d5a2e8f6cf61258b623a130507542a4)

set(runtime "${tree-sitter_SOURCE_DIR}/vendor/tree-sitter/lib")
add_library(tree_sitter STATIC "${runtime}/src/lib.c")
foreach(grammar "${tree-sitter-python_SOURCE_DIR}" "${tree-sitter-cuda_SOURCE_DIR}")
    target_sources(tree_sitter PRIVATE "${grammar}/src/parser.c" "${grammar}/src/scanner.c")
endforeach()
target_include_directories(tree_sitter SYSTEM PUBLIC "${runtime}/include" PRIVATE "${runtime}/src")
target_compile_options(tree_sitter PRIVATE -O2 -w)
set_target_properties(tree_sitter PROPERTIES AUTOMOC OFF)
