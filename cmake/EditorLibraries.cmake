# The targets QScintilla and SyntaxHighlighting.

find_path(QSCINTILLA_INCLUDE_DIR Qsci/qsciscintilla.h PATH_SUFFIXES qt6 REQUIRED)
find_library(QSCINTILLA_LIBRARY qscintilla2_qt6 REQUIRED)
add_library(QScintilla INTERFACE)
target_include_directories(QScintilla SYSTEM INTERFACE "${QSCINTILLA_INCLUDE_DIR}")
target_link_libraries(QScintilla INTERFACE "${QSCINTILLA_LIBRARY}" Qt6::Widgets)

add_library(SyntaxHighlighting INTERFACE)
find_package(KF6SyntaxHighlighting QUIET)
if(KF6SyntaxHighlighting_FOUND)
    target_link_libraries(SyntaxHighlighting INTERFACE KF6::SyntaxHighlighting)
    return()
endif()

# Debian 12 has KSyntaxHighlighting for Qt 6 only inside Qt Creator. It is unpacked here, not installed.
set(unpacked "${PROJECT_BINARY_DIR}/_deps/ksyntaxhighlighting")
if(NOT EXISTS "${unpacked}/complete")
    find_program(TILESCOPE_APT_GET apt-get)
    if(NOT TILESCOPE_APT_GET)
        message(FATAL_ERROR "Install the development files of KF6SyntaxHighlighting, or set TILESCOPE_GUI=OFF")
    endif()
    message(STATUS "Fetching KSyntaxHighlighting (28 MB)")
    set(packages qtcreator qtcreator-data libkf5syntaxhighlighting-dev)
    file(REMOVE_RECURSE "${unpacked}")
    file(MAKE_DIRECTORY "${unpacked}/lib" "${unpacked}/syntax")
    execute_process(COMMAND "${TILESCOPE_APT_GET}" download -qq ${packages}
        WORKING_DIRECTORY "${unpacked}" RESULT_VARIABLE failed ERROR_VARIABLE reason)
    if(failed)
        message(FATAL_ERROR "apt-get download failed; run apt-get update and try again.\n${reason}")
    endif()
    file(GLOB archives "${unpacked}/*.deb")
    foreach(archive IN LISTS archives)
        execute_process(COMMAND dpkg -x "${archive}" "${unpacked}/all" COMMAND_ERROR_IS_FATAL ANY)
    endforeach()

    file(GLOB libraries "${unpacked}/all/usr/lib/*/qtcreator/libKSyntaxHighlighting.so.*")
    file(COPY ${libraries} DESTINATION "${unpacked}/lib")
    file(RENAME "${unpacked}/all/usr/include/KF5/KSyntaxHighlighting" "${unpacked}/include")
    foreach(definition python alert comments modelines spdx-comments)
        file(COPY "${unpacked}/all/usr/share/qtcreator/generic-highlighter/syntax/${definition}.xml"
            DESTINATION "${unpacked}/syntax")
    endforeach()
    file(REMOVE_RECURSE "${unpacked}/all" ${archives})
    file(TOUCH "${unpacked}/complete")
endif()

file(GLOB library "${unpacked}/lib/libKSyntaxHighlighting.so.?")
target_include_directories(SyntaxHighlighting SYSTEM INTERFACE "${unpacked}/include" "${unpacked}/include/KSyntaxHighlighting")
target_link_libraries(SyntaxHighlighting INTERFACE "${library}")
# That build has no definitions compiled in, so ours has to carry Python's.
set(TILESCOPE_BORROWED_SYNTAX "${unpacked}/syntax")
