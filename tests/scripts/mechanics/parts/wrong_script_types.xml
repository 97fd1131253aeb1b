<OBJECTS>
  <Lib LibName="script" SimObject="Mooring" Name="a" Stifness="4"/>
  <Lib LibName="script" SimObject="Mooring" Name="b" Stiffness="-4"/>
  <Lib LibName="script" SimObject="Mooring" Name="c"/>
  <Lib LibName="base" SimObject="Moring" Name="d"/>
</OBJECTS>
