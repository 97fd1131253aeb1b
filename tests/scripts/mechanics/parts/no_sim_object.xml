<OBJECTS>
  <Lib LibName="base" Name="body" Mass="1"/>
</OBJECTS>
