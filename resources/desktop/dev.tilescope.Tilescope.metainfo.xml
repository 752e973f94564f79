<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>dev.tilescope.Tilescope</id>
  <name>Tilescope</name>
  <summary>Inspect and debug GPU tile kernels</summary>
  <summary xml:lang="zh-CN">查看并调试 GPU 分块内核</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-only</project_license>
  <description>
    <p>
      Tilescope shows a kernel, with its shapes and layouts inline, beside the CUDA, PTX and SASS that each line becomes,
      and explains its mistakes on the line that causes them. With a GPU, it steps the kernel by its Python lines.
    </p>
  </description>
  <launchable type="desktop-id">tilescope.desktop</launchable>
  <provides>
    <binary>tilescope</binary>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
