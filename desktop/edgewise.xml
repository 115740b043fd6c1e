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
  <!-- Io, the language, has *.io too. -->
  <mime-type type="application/x-bricklink-studio">
    <comment>BrickLink Studio model</comment>
    <sub-class-of type="application/zip"/>
    <glob pattern="*.io"/>
    <magic priority="70">
      <match type="string" offset="0" value="PK\003\004">
        <match type="string" offset="30" value="model.ldr"/>
      </match>
    </magic>
  </mime-type>

  <!-- shared-mime-info has model/obj, but gives TGIF's type to those that its magic misses.
       These find a vertex: the masks let any digit stand for 0. -->
  <mime-type type="model/obj">
    <magic priority="20">
      <match type="string" offset="0:4000" value="\nv 0" mask="0xFFFFFFF0"/>
      <match type="string" offset="0:4000" value="\nv -0" mask="0xFFFFFFFFF0"/>
      <match type="string" offset="0:4000" value="\nv  0" mask="0xFFFFFFFFF0"/>
      <match type="string" offset="0:4000" value="\nv  -0" mask="0xFFFFFFFFFFF0"/>
    </magic>
  </mime-type>

  <!-- shared-mime-info lacks the rest. They have no magic, since we tell them by name. -->
  <mime-type type="model/step">
    <comment>STEP model</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.step"/>
    <glob pattern="*.stp"/>
  </mime-type>
  <mime-type type="model/vnd.collada+xml">
    <comment>COLLADA model</comment>
    <sub-class-of type="application/xml"/>
    <glob pattern="*.dae"/>
  </mime-type>
  <mime-type type="model/x-fbx">
    <comment>FBX model</comment>
    <glob pattern="*.fbx"/>
  </mime-type>
  <mime-type type="model/x-geomview-off">
    <comment>OFF model</comment>
    <glob pattern="*.off"/>
  </mime-type>
  <mime-type type="model/x-ply">
    <comment>PLY model</comment>
    <glob pattern="*.ply"/>
  </mime-type>
</mime-info>
