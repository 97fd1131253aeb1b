<OBJECTS>
  <Lib LibName="gear/nets" SimObject="Body/Mass" Name="body" Mass="1"/>
</OBJECTS>
