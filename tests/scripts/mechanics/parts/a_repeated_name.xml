<OBJECTS>
  <Lib LibName="base" SimObject="Body/Mass" Name="body" Mass="1"/>
  <Lib LibName="base" SimObject="Body/Mass" Name="body" Mass="1"/>
</OBJECTS>
