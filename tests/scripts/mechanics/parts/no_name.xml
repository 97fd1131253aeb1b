<OBJECTS>
  <Lib LibName="base" SimObject="Body/Mass" Mass="1"/>
</OBJECTS>
