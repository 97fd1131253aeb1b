<Contents>
  <VARIABLES>
    <Variable Twice="2*$Sum" Sum="1+2" Library="base" Index="07" Minus="-2"/>
  </VARIABLES>
  <OBJECTS>
    <Lib LibName="$Library" SimObject="Body/Mass" Name="m${Index}b" Mass="$Twice^2/(1+3)" Scale="-pi*$Minus"/>
  </OBJECTS>
</Contents>
