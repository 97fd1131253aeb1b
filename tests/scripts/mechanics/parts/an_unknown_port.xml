<Contents>
  <OBJECTS>
    <Lib LibName="base" SimObject="Body/Mass" Name="body" Mass="1"/>
    <Lib LibName="base" SimObject="Cable/LinearSpring" Name="spring" Stiffness="8" RelaxedLength="2"/>
  </OBJECTS>
  <INTERCONNECTIONS>
    <Connection spring.PosB="body.Place"/>
  </INTERCONNECTIONS>
</Contents>
