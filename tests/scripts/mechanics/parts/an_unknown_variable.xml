<OBJECTS>
  <Lib LibName="base" SimObject="Body/Mass" Name="body" Mass="2*$M"/>
</OBJECTS>
