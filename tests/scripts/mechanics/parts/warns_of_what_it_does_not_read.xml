<Contents>
  <OBJECTS>
    <Lib LibName="base" SimObject="Body/Mass" Name="body" Mass="1"/>
    Lib LibName="base" SimObject="Body/Mass" Name="other" Mass="1"/>
  </OBJECTS>
  <VISUALIZATION/>
  <INTEGRATION TOutput="0, 9">
    <Engine Method="2"/>
  </INTEGRATION>
</Contents>
