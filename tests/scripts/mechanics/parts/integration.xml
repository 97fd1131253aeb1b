<Contents>
  <OBJECTS>
    <Lib LibName="base" SimObject="Body/Mass" Name="body" Mass="1"/>
  </OBJECTS>
  <INTEGRATION>
    <Engine TOutput="0:0.5:1, 1:0.25:2" AbsTol="1e-6" RelTol="1e-9"/>
  </INTEGRATION>
</Contents>
