<Contents>
  <VARIABLES>
    <Variable A="1"/>
  </VARIABLES>
</Contents>
