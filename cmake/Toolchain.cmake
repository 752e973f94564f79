# Warnings, quick builds, and the way that each of our libraries is declared.

find_program(TILESCOPE_CCACHE ccache)
if(TILESCOPE_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    # Without these, ccache skips every file that uses a precompiled header.
    set(CMAKE_CXX_COMPILER_LAUNCHER
        env CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime "${TILESCOPE_CCACHE}")
    set(CMAKE_C_COMPILER_LAUNCHER "${TILESCOPE_CCACHE}")
endif()

include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=mold TILESCOPE_HAS_MOLD)
if(TILESCOPE_HAS_MOLD)
    add_link_options(-fuse-ld=mold)
endif()
add_link_options(LINKER:--as-needed)

if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    # Or a precompiled header out of ccache is refused as outdated.
    add_compile_options("SHELL:-Xclang -fno-pch-timestamp")
endif()
if(TILESCOPE_SANITIZE)
    # tree-sitter's C calls its scanners through pointers of another type, so it gets ASan alone.
    add_compile_options(-fsanitize=address -fno-omit-frame-pointer
        "$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=undefined,fuzzer-no-link;-fno-sanitize-recover=all>")
    add_link_options(-fsanitize=address,undefined)
endif()

# Gives a target the sources in the folders named, with their subfolders. Its include path holds links to just those
# folders, so a header of a library that it does not link is not found.
function(tilescope_sources target)
    set(visible "${PROJECT_BINARY_DIR}/include/${target}")
    foreach(folder IN LISTS ARGN)
        file(REAL_PATH "${folder}" folder)
        file(GLOB_RECURSE files CONFIGURE_DEPENDS "${folder}/*.cpp" "${folder}/*.h")
        list(FILTER files EXCLUDE REGEX "/main\\.cpp$")
        target_sources(${target} PRIVATE ${files})
        file(REAL_PATH "${PROJECT_SOURCE_DIR}" root)
        foreach(file IN LISTS files)
            cmake_path(GET file PARENT_PATH unit)
            cmake_path(RELATIVE_PATH unit BASE_DIRECTORY "${root}")
            string(REGEX REPLACE "^tests/analysis/.*" "tests/analysis" unit "${unit}") # most hold a single test
            string(REPLACE "/" "_" unit "${unit}")
            set_source_files_properties("${file}" PROPERTIES UNITY_GROUP "${unit}")
        endforeach()
        cmake_path(RELATIVE_PATH folder BASE_DIRECTORY "${root}" OUTPUT_VARIABLE relative)
        cmake_path(GET relative PARENT_PATH above)
        file(MAKE_DIRECTORY "${visible}/${above}")
        file(CREATE_LINK "${folder}" "${visible}/${relative}" SYMBOLIC)
    endforeach()
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${TILESCOPE_UNITY} UNITY_BUILD_MODE GROUP)
    target_include_directories(${target} PUBLIC "${visible}")
    target_compile_options(${target} PRIVATE -Wall -Wextra)
endfunction()

# A folder as a library, with the libraries that it may use.
function(tilescope_layer folder)
    add_library(tilescope_${folder} STATIC)
    tilescope_sources(tilescope_${folder} ${folder})
    target_link_libraries(tilescope_${folder} PUBLIC ${ARGN})
    if(folder STREQUAL "base")
        target_precompile_headers(tilescope_base PRIVATE ${TILESCOPE_CORE_HEADERS})
    else()
        target_precompile_headers(tilescope_${folder} REUSE_FROM tilescope_base)
    endif()
endfunction()

# Compiles the files that match `pattern` under `folder` into a target, as :/tilescope/PREFIX/...
function(tilescope_resources target prefix folder pattern)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS "${folder}/${pattern}")
    qt_add_resources(${target} "${target}_${prefix}" PREFIX "/tilescope/${prefix}" BASE "${folder}" FILES ${files})
endfunction()

set(TILESCOPE_CORE_HEADERS
    <QCoreApplication> <QDir> <QHash> <QJsonArray> <QJsonDocument> <QJsonObject> <QMap> <QProcess> <QRegularExpression>
    <QSet> <QTimer> <algorithm> <deque> <functional> <map> <memory> <optional> <span> <variant> <vector>)

# An index out of range stops the program, where it could have become a finding.
add_compile_definitions(_GLIBCXX_ASSERTIONS)
