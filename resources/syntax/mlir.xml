<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE language>
<language name="Tilescope MLIR" section="Sources" version="1" kateversion="5.0" extensions="" hidden="true">
  <highlighting>
    <contexts>
      <context name="Code" attribute="Normal" lineEndContext="#stay">
        <DetectSpaces/>
        <RegExpr attribute="Comment" String="//.*"/>
        <RegExpr attribute="String" String="&quot;(\\.|[^&quot;\\])*&quot;"/>
        <RegExpr attribute="Normal" String="%[\w.$#-]+"/>
        <RegExpr attribute="Function" String="[@^][\w.$]+"/>
        <RegExpr attribute="Special" String="#[\w.]+"/>
        <RegExpr attribute="Type" String="![\w.]+"/>
        <RegExpr attribute="Number" String="(\d+|\?)x(?=[\d?!a-z])"/>
        <RegExpr attribute="Type" String="(tensor|memref|vector|tile|ptr|index|[su]?i\d+|bf16|tf32|f\d+(E\dM\d\w*)?)\b"/>
        <RegExpr attribute="Keyword" String="[a-z_]\w*(\.\w+)+|(module|attributes|public|private|iter_args|step|to|else|true|false|dense|return|for|if|yield)\b"/>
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
