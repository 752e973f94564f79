<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE language>
<language name="Tilescope SASS" section="Sources" version="1" kateversion="5.0" extensions="" hidden="true">
  <highlighting>
    <contexts>
      <context name="Code" attribute="Normal" lineEndContext="#stay">
        <DetectSpaces/>
        <RegExpr attribute="Comment" String="//.*"/>
        <RegExpr attribute="Comment" String="/\*.*?\*/"/>
        <RegExpr attribute="String" String="&quot;(\\.|[^&quot;\\])*&quot;"/>
        <RegExpr attribute="Special" String="@!?U?P[\dT]+|\bSR_\w+(\.[XYZ])?"/>
        <RegExpr attribute="Function" String="\.L_\w+"/>
        <RegExpr attribute="Normal" String="\bU?[RPB](\d+|Z|T)\b"/>
        <RegExpr attribute="Type" String="\.\w+"/>
        <RegExpr attribute="Keyword" String="\b[A-Z][A-Z0-9_]+\b"/>
        <DetectIdentifier/>
        <RegExpr attribute="Number" String="-?\b(0x[\da-f]+|\d[\d.]*(e[+-]?\d+)?)\b"/>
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
