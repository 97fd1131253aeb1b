<Contents>
  <VARIABLES>
    <Variable X="-2" Down="0,0,-1"/>
  </VARIABLES>
  <OBJECTS>
    <Lib LibName="base" SimObject="Body/Mass" Name="body" Mass="1" Pos="$X^2, 1-$X, 2^$X" Vel="0 -1 -2"/>
    <Lib LibName="base" SimObject="Body/Mass" Name="other" Mass="1" Pos="1;2.5;3" Vel="$Down"/>
  </OBJECTS>
</Contents>
