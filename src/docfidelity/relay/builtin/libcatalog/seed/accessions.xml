<?xml version="1.0" encoding="UTF-8"?>
<collection xmlns="http://www.loc.gov/MARC21/slim">
  <record>
    <leader>00000nam a2200000 i 4500</leader>
    <controlfield tag="001">0004107</controlfield>
    <controlfield tag="008">260112s2019    ne a          000 0 eng d</controlfield>
    <datafield tag="020" ind1=" " ind2=" ">
      <subfield code="a">9790000013704</subfield>
    </datafield>
    <datafield tag="082" ind1="0" ind2="4">
      <subfield code="a">598.338</subfield>
    </datafield>
    <datafield tag="100" ind1="1" ind2=" ">
      <subfield code="a">Roe, Ines,</subfield>
      <subfield code="e">author.</subfield>
    </datafield>
    <datafield tag="245" ind1="1" ind2="0">
      <subfield code="a">Gulls of the outer pier :</subfield>
      <subfield code="b">a winter count /</subfield>
      <subfield code="c">Ines Roe.</subfield>
    </datafield>
    <datafield tag="264" ind1=" " ind2="1">
      <subfield code="a">Veerdam :</subfield>
      <subfield code="b">Molenpad Press,</subfield>
      <subfield code="c">2019.</subfield>
    </datafield>
    <datafield tag="300" ind1=" " ind2=" ">
      <subfield code="a">184 pages :</subfield>
      <subfield code="b">illustrations ;</subfield>
      <subfield code="c">24 cm</subfield>
    </datafield>
    <datafield tag="650" ind1=" " ind2="0">
      <subfield code="a">Gulls</subfield>
      <subfield code="z">Netherlands.</subfield>
    </datafield>
    <datafield tag="650" ind1=" " ind2="0">
      <subfield code="a">Bird surveys.</subfield>
    </datafield>
    <datafield tag="949" ind1=" " ind2=" ">
      <subfield code="a">Reading room</subfield>
    </datafield>
  </record>
  <record>
    <leader>00000nam a2200000 i 4500</leader>
    <controlfield tag="001">0004120</controlfield>
    <controlfield tag="008">260113s2021    fr a          000 0 eng d</controlfield>
    <datafield tag="020" ind1=" " ind2=" ">
      <subfield code="a">9790000114715</subfield>
    </datafield>
    <datafield tag="082" ind1="0" ind2="4">
      <subfield code="a">634.13</subfield>
    </datafield>
    <datafield tag="100" ind1="1" ind2=" ">
      <subfield code="a">Marchand, Zoé,</subfield>
      <subfield code="e">author.</subfield>
    </datafield>
    <datafield tag="245" ind1="1" ind2="4">
      <subfield code="a">The grafted orchard /</subfield>
      <subfield code="c">Zoé Marchand ; drawings by Piet Aalders.</subfield>
    </datafield>
    <datafield tag="264" ind1=" " ind2="1">
      <subfield code="a">Honfleur :</subfield>
      <subfield code="b">Éditions du Verger,</subfield>
      <subfield code="c">2021.</subfield>
    </datafield>
    <datafield tag="300" ind1=" " ind2=" ">
      <subfield code="a">xii, 96 pages :</subfield>
      <subfield code="b">plates ;</subfield>
      <subfield code="c">21 cm</subfield>
    </datafield>
    <datafield tag="650" ind1=" " ind2="0">
      <subfield code="a">Pears</subfield>
      <subfield code="x">Grafting.</subfield>
    </datafield>
  </record>
  <record>
    <leader>00000nam a2200000 i 4500</leader>
    <controlfield tag="001">0004133</controlfield>
    <controlfield tag="008">260114s2016    enka          000 0 eng d</controlfield>
    <datafield tag="020" ind1=" " ind2=" ">
      <subfield code="a">9790000215726</subfield>
    </datafield>
    <datafield tag="082" ind1="0" ind2="4">
      <subfield code="a">338.2754</subfield>
    </datafield>
    <datafield tag="100" ind1="1" ind2=" ">
      <subfield code="a">Pendlow, Maud,</subfield>
      <subfield code="e">author.</subfield>
    </datafield>
    <datafield tag="245" ind1="1" ind2="0">
      <subfield code="a">Slate &amp; salt :</subfield>
      <subfield code="b">letters of a quarry family, 1824-1899 /</subfield>
      <subfield code="c">Maud Pendlow.</subfield>
    </datafield>
    <datafield tag="264" ind1=" " ind2="1">
      <subfield code="a">Thornby :</subfield>
      <subfield code="b">Chapel Books,</subfield>
      <subfield code="c">2016.</subfield>
    </datafield>
    <datafield tag="300" ind1=" " ind2=" ">
      <subfield code="a">312 pages :</subfield>
      <subfield code="b">maps ;</subfield>
      <subfield code="c">23 cm</subfield>
    </datafield>
    <datafield tag="650" ind1=" " ind2="0">
      <subfield code="a">Slate industry</subfield>
      <subfield code="x">History.</subfield>
    </datafield>
  </record>
  <record>
    <leader>00000nam a2200000 i 4500</leader>
    <controlfield tag="001">0004146</controlfield>
    <controlfield tag="008">260115s2023    sw a          000 0 eng d</controlfield>
    <datafield tag="020" ind1=" " ind2=" ">
      <subfield code="a">9790000316737</subfield>
    </datafield>
    <datafield tag="082" ind1="0" ind2="4">
      <subfield code="a">631.521</subfield>
    </datafield>
    <datafield tag="100" ind1="1" ind2=" ">
      <subfield code="a">Lau, Wen,</subfield>
      <subfield code="e">author.</subfield>
    </datafield>
    <datafield tag="245" ind1="1" ind2="2">
      <subfield code="a">A year of keeping seed /</subfield>
      <subfield code="c">Wen Lau.</subfield>
    </datafield>
    <datafield tag="264" ind1=" " ind2="1">
      <subfield code="a">Norrby :</subfield>
      <subfield code="b">Lindqvar,</subfield>
      <subfield code="c">2023.</subfield>
    </datafield>
    <datafield tag="300" ind1=" " ind2=" ">
      <subfield code="a">148 pages :</subfield>
      <subfield code="b">colour illustrations ;</subfield>
      <subfield code="c">26 cm</subfield>
    </datafield>
    <datafield tag="650" ind1=" " ind2="0">
      <subfield code="a">Seeds</subfield>
      <subfield code="x">Storage.</subfield>
    </datafield>
    <datafield tag="650" ind1=" " ind2="0">
      <subfield code="a">Heirloom varieties.</subfield>
    </datafield>
  </record>
</collection>
