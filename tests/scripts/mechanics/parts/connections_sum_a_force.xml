<Contents>
  <OBJECTS>
    <Lib LibName="base" SimObject="Body/Mass" Name="body" Mass="1"/>
    <Lib LibName="base" SimObject="Cable/LinearSpring" Name="spring" Stiffness="8" RelaxedLength="2"/>
  </OBJECTS>
  <INTERCONNECTIONS>
    <Connection spring.PosB="body.Pos" body.Force="spring.ForceB"/>
    <Connection body.Force="0.5, 0, 0"/>
  </INTERCONNECTIONS>
  <INITIALIZATION>
    <InitialCondition body.Pos="3,0,0"/>
  </INITIALIZATION>
</Contents>
