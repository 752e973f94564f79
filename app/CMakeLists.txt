# The entry points are libraries with a small main each, so that tests can run them in one process.

add_library(tilescope_cli STATIC)
tilescope_sources(tilescope_cli cli protocol dap lsp)
target_link_libraries(tilescope_cli PUBLIC tilescope_session PRIVATE CLI11::CLI11)
target_precompile_headers(tilescope_cli REUSE_FROM tilescope_base)

add_executable(tilescope cli/main.cpp)
target_link_libraries(tilescope PRIVATE tilescope_cli)

if(TILESCOPE_GUI)
    add_library(tilescope_desktop STATIC)
    tilescope_sources(tilescope_desktop desktop)
    target_link_libraries(tilescope_desktop PUBLIC tilescope_widgets tilescope_cli)
    target_precompile_headers(tilescope_desktop REUSE_FROM tilescope_widgets)
    find_package(Qt6 6.4 REQUIRED COMPONENTS LinguistTools)
    qt_add_translation(catalogues "${PROJECT_SOURCE_DIR}/translations/tilescope_zh_CN.ts" OPTIONS -silent)
    qt_add_resources(tilescope_desktop translations PREFIX /tilescope/translations BASE "${CMAKE_CURRENT_BINARY_DIR}"
        FILES ${catalogues})

    add_executable(tilescope-gui desktop/main.cpp)
    target_link_libraries(tilescope-gui PRIVATE tilescope_desktop)
endif()

if(TILESCOPE_PYTHON)
    find_package(Python 3.9 REQUIRED COMPONENTS Interpreter Development.Module)
    find_package(pybind11 CONFIG REQUIRED)
    pybind11_add_module(tilescope_python NO_EXTRAS python/module.cpp)
    target_link_libraries(tilescope_python PRIVATE tilescope_cli)
    target_link_options(tilescope_python PRIVATE LINKER:--exclude-libs,ALL)
    set(package "${PROJECT_BINARY_DIR}/python/tilescope")
    set_target_properties(tilescope_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "${package}")

    # Links make the build folder's package importable.
    file(GLOB sources CONFIGURE_DEPENDS python/tilescope/*.py)
    file(MAKE_DIRECTORY "${package}")
    foreach(source IN LISTS sources)
        cmake_path(GET source FILENAME name)
        file(CREATE_LINK "${source}" "${package}/${name}" SYMBOLIC)
    endforeach()
endif()
