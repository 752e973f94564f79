<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE language>
<language name="Tilescope PTX" section="Sources" version="1" kateversion="5.0" extensions="" hidden="true">
  <highlighting>
    <contexts>
      <context name="Code" attribute="Normal" lineEndContext="#stay">
        <DetectSpaces/>
        <RegExpr attribute="Comment" String="//.*"/>
        <RegExpr attribute="String" String="&quot;(\\.|[^&quot;\\])*&quot;"/>
        <RegExpr attribute="Special" String="@!?%?\w+"/>
        <RegExpr attribute="Special" String="%(n?tid|n?ctaid|laneid|warpid|cluster\w*|clock\w*|smid)(\.[xyz])?"/>
        <RegExpr attribute="Normal" String="%\w+"/>
        <RegExpr attribute="Function" String="\$\w+"/>
        <RegExpr attribute="Type" String="\.(pred|[bsuf]\d+(x\d)?|bf16(x2)?|tf32|e\dm\d(x\d)?)\b"/>
        <RegExpr attribute="Function" String="\.[\w:]+"/>
        <RegExpr attribute="Keyword" String="\b[a-z][a-z0-9]*(?=\.[a-z0-9])|\b(bra|ret|exit|call|trap)\b"/>
        <DetectIdentifier/>
        <RegExpr attribute="Number" String="-?\b(0[xXfFdD][\da-fA-F]+|\d+)U?\b"/>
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
