<Contents>
  <OBJECTS>
    <Lib LibName="base" SimObject="Body/Mass" Name="body" Mass="1"/>
  </OBJECTS>
  <INTERCONNECTIONS>
    <Connection body.Force="1,0,0"/>
    <Connection body.Force="2,0,0"/>
  </INTERCONNECTIONS>
  <INITIALIZATION>
    <InitialCondition body.Pos="3,0,0"/>
    <InitialCondition body.Pos="4,0,0"/>
  </INITIALIZATION>
</Contents>
