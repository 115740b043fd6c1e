<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <!-- Many kinds of file are named *.dat, so parts are known by their content. -->
  <mime-type type="application/x-ldraw">
    <comment>LDraw model</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.ldr"/>
    <magic priority="50">
      <match type="string" offset="0:256" value="\n0 Name: "/>
      <match type="string" offset="0:512" value="\n0 !LDRAW_ORG "/>
    </magic>
  </mime-type>
  <mime-type type="application/x-multi-part-ldraw">
    <comment>LDraw multi-part document</comment>
    <alias type="application/x-multipart-ldraw"/>
    <sub-class-of type="application/x-ldraw"/>
    <glob pattern="*.mpd"/>
    <magic priority="60">
      <match type="string" offset="0:3" value="0 FILE "/>
    </magic>
  </mime-type>
  <mime-type type="application/x-edgewise-cache">
    <comment>Edgewise cache</comment>
    <glob pattern="*.ewc"/>
    <magic priority="50">
      <match type="string" offset="0" value="\211EWC\r\n\032\n"/>
    </magic>
  </mime-type>
</mime-info>
