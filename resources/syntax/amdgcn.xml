<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE language>
<language name="Tilescope AMDGCN" section="Sources" version="1" kateversion="5.0" extensions="" hidden="true">
  <highlighting>
    <contexts>
      <context name="Code" attribute="Normal" lineEndContext="#stay">
        <DetectSpaces/>
        <RegExpr attribute="Comment" String="(;|//).*"/>
        <RegExpr attribute="String" String="&quot;(\\.|[^&quot;\\])*&quot;"/>
        <RegExpr attribute="Function" String="\.?L?BB\w+|^[\w.$]+:"/>
        <RegExpr attribute="Special" String="\.\w+"/>
        <RegExpr attribute="Keyword" String="\b([sv]|ds|global|flat|buffer|tbuffer|scratch|image)_\w+"/>
        <RegExpr attribute="Special" String="\b(exec|vcc)(_lo|_hi)?\b|\b(scc|m0|off|(vm|lgkm|exp)cnt)\b"/>
        <RegExpr attribute="Type" String="\b[sa](\d+\b|\[\d+:\d+\])"/>
        <RegExpr attribute="Normal" String="\bv(\d+\b|\[\d+:\d+\])"/>
        <DetectIdentifier/>
        <RegExpr attribute="Number" String="-?\b(0[xX][\da-fA-F]+|\d+(\.\d+)?([eE][-+]?\d+)?)"/>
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
