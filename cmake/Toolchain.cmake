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

# Gives a target the sources in the folders named, with their subfolders.
function(tilescope_sources target)
    list(TRANSFORM ARGN APPEND "/*.cpp" OUTPUT_VARIABLE sources)
    list(TRANSFORM ARGN APPEND "/*.h" OUTPUT_VARIABLE headers)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${sources} ${headers})
    list(FILTER files EXCLUDE REGEX "/main\\.cpp$")
    target_sources(${target} PRIVATE ${files})
    target_include_directories(${target} PUBLIC "${PROJECT_SOURCE_DIR}")
    target_compile_options(${target} PRIVATE -Wall -Wextra)
endfunction()

# Compiles the files that match `pattern` under `folder` into a target, as :/tilescope/PREFIX/...
function(tilescope_resources target prefix folder pattern)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS "${folder}/${pattern}")
    qt_add_resources(${target} "${target}_${prefix}" PREFIX "/tilescope/${prefix}" BASE "${folder}" FILES ${files})
endfunction()

set(TILESCOPE_CORE_HEADERS
    <QCoreApplication> <QDir> <QHash> <QJsonArray> <QJsonDocument> <QJsonObject> <QMap> <QProcess> <QRegularExpression>
    <QSet> <QTimer> <algorithm> <deque> <functional> <map> <memory> <optional> <span> <variant> <vector>)
