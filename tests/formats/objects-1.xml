<?xml version="1.0" encoding="UTF-8"?>
<Contents>
  <VARIABLES>
    <Variable Length="2.0" Stretch="1.0"/>
  </VARIABLES>
  <OBJECTS>
    <Lib LibName="base" SimObject="Body/Mass" Name="mass" Mass="800"/>
    <Lib LibName="base" SimObject="Cable/LinearSpring" Name="spring" Stiffness="200" RelaxedLength="$Length"/>
  </OBJECTS>
  <INTERCONNECTIONS>
    <Connection spring.PosA="0, 0, 0" spring.PosB="mass.Pos" mass.Force="spring.ForceB"/>
  </INTERCONNECTIONS>
  <INITIALIZATION>
    <InitialCondition mass.Pos="$Length + $Stretch, 0, 0"/>
  </INITIALIZATION>
  <INTEGRATION>
    <Engine TOutput="0:0.1:30"/>
  </INTEGRATION>
</Contents>
