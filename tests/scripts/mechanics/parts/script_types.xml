<Contents>
  <VARIABLES><Variable K="400"/></VARIABLES>
  <OBJECTS>
    <Lib LibName="nowhere" SimObject="Mooring" Name="m" Stiffness="$K" LineLength="2*6"/>
    <Lib LibName="base" SimObject="Heavy" Name="h"/>
    <Lib LibName="script" SimObject="MechanicalBull" Name="bull" Horns="2"/>
    <Lib LibName="base" SimObject="Body/Mass" Name="plain" Mass="3"/>
  </OBJECTS>
  <INITIALIZATION><InitialCondition h.Pos="1,2,3"/></INITIALIZATION>
</Contents>
