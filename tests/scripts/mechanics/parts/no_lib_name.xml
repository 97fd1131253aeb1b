<OBJECTS>
  <Lib SimObject="Body/Mass" Name="body" Mass="1"/>
</OBJECTS>
