<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE language>
<language name="Tilescope CUDA" section="Sources" version="1" kateversion="5.0" extensions="" hidden="true">
  <highlighting>
    <list name="keywords">
      <item>if</item> <item>else</item> <item>for</item> <item>while</item> <item>do</item> <item>switch</item>
      <item>case</item> <item>default</item> <item>break</item> <item>continue</item> <item>return</item>
      <item>goto</item> <item>const</item> <item>constexpr</item> <item>static</item> <item>extern</item>
      <item>inline</item> <item>volatile</item> <item>struct</item> <item>class</item> <item>union</item>
      <item>enum</item> <item>typedef</item> <item>using</item> <item>namespace</item> <item>template</item>
      <item>typename</item> <item>auto</item> <item>sizeof</item> <item>alignas</item> <item>asm</item>
      <item>true</item> <item>false</item> <item>nullptr</item> <item>NULL</item> <item>static_cast</item>
      <item>reinterpret_cast</item> <item>const_cast</item>
    </list>
    <list name="types">
      <item>void</item> <item>bool</item> <item>char</item> <item>short</item> <item>int</item> <item>long</item>
      <item>float</item> <item>double</item> <item>signed</item> <item>unsigned</item> <item>uchar</item>
      <item>ushort</item> <item>uint</item> <item>ulong</item> <item>size_t</item> <item>half</item> <item>half2</item>
      <item>half_t</item> <item>bfloat16_t</item> <item>tfloat32_t</item> <item>dim3</item> <item>CUtensorMap</item>
      <item>Barrier</item>
    </list>
    <list name="builtins">
      <item>threadIdx</item> <item>blockIdx</item> <item>blockDim</item> <item>gridDim</item> <item>warpSize</item>
    </list>
    <contexts>
      <context name="Code" attribute="Normal" lineEndContext="#stay">
        <DetectSpaces/>
        <RegExpr attribute="Comment" String="//.*"/>
        <Detect2Chars attribute="Comment" context="Comment" char="/" char1="*"/>
        <RegExpr attribute="Special" String="#\s*\w+.*" firstNonSpace="true"/>
        <RegExpr attribute="String" String="&quot;(\\.|[^&quot;\\])*&quot;"/>
        <keyword attribute="Keyword" String="keywords"/>
        <keyword attribute="Type" String="types"/>
        <keyword attribute="Special" String="builtins"/>
        <RegExpr attribute="Keyword" String="\b__(global|device|host|shared|constant|restrict|forceinline|grid_constant|launch_bounds|align)__\b"/>
        <RegExpr attribute="Type" String="\b(u?(char|short|int|long|longlong)[1-4]|(float|double)[1-4]|u?int\d+_t|fp[48]_\w+_t)\b"/>
        <RegExpr attribute="Function" String="\b[A-Za-z_]\w*(?=\(|&lt;[^ &lt;=])"/>
        <DetectIdentifier/>
        <RegExpr attribute="Number" String="\b(0[xX][\da-fA-F.]+(p[+-]?\d+)?|\d[\d.]*([eE][+-]?\d+)?)[fFuUlLh]*"/>
      </context>
      <context name="Comment" attribute="Comment" lineEndContext="#stay">
        <Detect2Chars attribute="Comment" context="#pop" char="*" char1="/"/>
      </context>
    </contexts>
    <itemDatas>
      <itemData name="Normal" defStyleNum="dsNormal"/>
      <itemData name="Keyword" defStyleNum="dsKeyword"/>
      <itemData name="Type" defStyleNum="dsDataType"/>
      <itemData name="Function" defStyleNum="dsFunction"/>
      <itemData name="String" defStyleNum="dsString"/>
      <itemData name="Number" defStyleNum="dsDecVal"/>
      <itemData name="Comment" defStyleNum="dsComment"/>
      <itemData name="Special" defStyleNum="dsPreprocessor"/>
    </itemDatas>
  </highlighting>
</language>
