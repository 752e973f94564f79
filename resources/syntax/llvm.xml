<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE language>
<language name="Tilescope LLVM" section="Sources" version="1" kateversion="5.0" extensions="" hidden="true">
  <highlighting>
    <contexts>
      <context name="Code" attribute="Normal" lineEndContext="#stay">
        <DetectSpaces/>
        <RegExpr attribute="Comment" String=";.*"/>
        <RegExpr attribute="String" String="&quot;(\\.|[^&quot;\\])*&quot;"/>
        <RegExpr attribute="Normal" String="%[\w.$-]+"/>
        <RegExpr attribute="Function" String="@[\w.$-]+|^[\w.$-]+:"/>
        <RegExpr attribute="Special" String="[!#][\w.]+"/>
        <RegExpr attribute="Type" String="(i\d+|half|bfloat|float|double|ptr|void|label|addrspace)\b"/>
        <RegExpr attribute="Keyword" String="(define|declare|attributes|target|global|constant|external|tail|call|asm|ret|br|switch|unreachable|phi|select|alloca|load|store|fence|atomicrmw|cmpxchg|getelementptr|[if]cmp|f?(add|sub|mul)|fneg|[usf](div|rem)|shl|[la]shr|and|or|xor|(fp)?trunc|(z|s|fp)ext|fpto[us]i|[us]itofp|ptrtoint|inttoptr|(bit|addrspace)cast|(extract|insert)(element|value)|shufflevector|freeze)\b"/>
        <RegExpr attribute="Number" String="(true|false|null|undef|poison|zeroinitializer)\b"/>
        <DetectIdentifier/>
        <RegExpr attribute="Number" String="-?\b(0x[HRKLM]?[\da-fA-F]+|\d+(\.\d+)?([eE][-+]?\d+)?)"/>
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
