<OBJECTS>
  <Lib LibName="base" SimObject="Body/Mas" Name="body" Mass="1"/>
</OBJECTS>
