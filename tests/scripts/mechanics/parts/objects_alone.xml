<OBJECTS>
  <Lib LibName="base" SimObject="Body/3DBody" Name="body" Mass="3" Material="Steel/Grey" Mesh="box.mesh"/>
  <Lib LibName="base" SimObject="cable.linearspring" Name="rope" stiffness="5" relaxed_length="1" TensionOnly="Yes"/>
</OBJECTS>
