<OBJECTS>
  <Lib LibName="base" SimObject="Body/Mass" Name="body" Mas="1"/>
</OBJECTS>
