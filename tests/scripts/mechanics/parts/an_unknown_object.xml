<Contents>
  <OBJECTS>
    <Lib LibName="base" SimObject="Body/Mass" Name="body" Mass="1"/>
  </OBJECTS>
  <INITIALIZATION>
    <InitialCondition bod.Pos="1,0,0"/>
  </INITIALIZATION>
</Contents>
