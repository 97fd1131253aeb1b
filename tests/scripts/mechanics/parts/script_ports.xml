<Contents>
  <OBJECTS>
    <Lib LibName="script" SimObject="Buoy" Name="b" Stiffness="400"/>
    <Lib LibName="script" SimObject="Buoy" Name="pushed" Stiffness="400"/>
    <Lib LibName="script" SimObject="Winch" Name="w"/>
    <Lib LibName="base" SimObject="Body/Mass" Name="load" Mass="10"/>
  </OBJECTS>
  <INITIALIZATION><InitialCondition b.Z="0.2" pushed.Z="0.5"/></INITIALIZATION>
  <INTERCONNECTIONS>
    <Connection pushed.Push="2*100" w.Level="pushed.Z" load.Force="w.Pull"/>
  </INTERCONNECTIONS>
</Contents>
