<Contents>
  <VARIABLES>
    <Variable A="$B" B="2*$A"/>
  </VARIABLES>
  <OBJECTS>
    <Lib LibName="base" SimObject="Body/Mass" Name="body" Mass="$A"/>
  </OBJECTS>
</Contents>
