#!/bin/bash
# The formats that come through Assimp keep their instances, colours, axes and units.
# shellcheck source=tests/support/shell.sh
source "${srcdir:?}/tests/support/shell.sh"

printf 'OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n' >probe.off
edgewise info probe.off >stdout 2>stderr || { said 'needs Assimp' && skip 'there is no Assimp'; }

facts() { edgewise info --json "$1" | jq -c '[.triangles, .meshes, .up, (.bbox[] * 1000 | round + 0)]'; }
colours() { edgewise export "$1" -o colours.obj && sed -n 's/^newmtl //p' colours.mtl; }

mkdir -p 3D _rels
cat >_rels/.rels <<'END'
<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
<Relationship Target="/3D/3dmodel.model" Id="r"
 Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>
END
cat >3D/3dmodel.model <<'END'
<model unit="millimeter" xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02">
<resources><basematerials id="1"><base name="a" displaycolor="#FF8000"/></basematerials>
<object id="2" pid="1" pindex="0"><mesh><vertices>
<vertex x="0" y="0" z="0"/><vertex x="1" y="0" z="0"/><vertex x="0" y="0" z="2"/></vertices>
<triangles><triangle v1="0" v2="1" v3="2"/></triangles></mesh></object></resources>
<build><item objectid="2"/><item objectid="2" transform="1 0 0 0 1 0 0 0 1 5 0 0"/></build></model>
END
zip -qr two.3mf 3D _rels
equal "$(facts two.3mf)" '[2,1,"z",0,0,0,6000,0,2000]'
equal "$(colours two.3mf)" FF8000

# An L, in centimetres with Z up.
cat >two.dae <<'END'
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.01"/><up_axis>Z_UP</up_axis></asset>
<library_effects><effect id="e"><profile_COMMON><technique sid="t"><lambert>
<diffuse><color>0.2 0.4 0.6 1</color></diffuse></lambert></technique></profile_COMMON></effect></library_effects>
<library_materials><material id="m" name="blue"><instance_effect url="#e"/></material></library_materials>
<library_geometries><geometry id="g"><mesh><source id="s">
<float_array id="f" count="18">2 0 1 1 0 1 1 0 2 0 0 2 0 0 0 2 0 0</float_array>
<technique_common><accessor source="#f" count="6" stride="3"><param name="X" type="float"/>
<param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
<polylist count="1" material="x"><input semantic="VERTEX" source="#v" offset="0"/>
<vcount>6</vcount><p>0 1 2 3 4 5</p></polylist></mesh></geometry></library_geometries>
<library_nodes><node id="n"><instance_geometry url="#g"><bind_material><technique_common>
<instance_material symbol="x" target="#m"/></technique_common></bind_material></instance_geometry></node></library_nodes>
<library_visual_scenes><visual_scene id="w"><node><instance_node url="#n"/></node>
<node><translate>5 0 0</translate><instance_node url="#n"/></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#w"/></scene></COLLADA>
END
equal "$(facts two.dae)" '[8,1,"y",0,0,0,70,20,0]'
equal "$(edgewise info --json two.dae | jq '.area * 10000 | round')" 6
equal "$(colours two.dae)" 336699

# One square placed twice, in centimetres.
cat >two.fbx <<'END'
; FBX 7.4.0 project file
FBXHeaderExtension:  {
    FBXVersion: 7400
}
Objects:  {
    Geometry: 1, "Geometry::square", "Mesh" {
        Vertices: *12 {
            a: 0,0,0,100,0,0,100,200,0,0,200,0
        }
        PolygonVertexIndex: *4 {
            a: 0,1,2,-4
        }
    }
    Model: 2, "Model::near", "Mesh" {
        Version: 232
    }
    Model: 3, "Model::far", "Mesh" {
        Properties70:  {
            P: "Lcl Translation", "Lcl Translation", "", "A",500,0,0
        }
    }
}
Connections:  {
    C: "OO",1,2
    C: "OO",1,3
    C: "OO",2,0
    C: "OO",3,0
}
END
equal "$(facts two.fbx)" '[4,1,"y",0,0,0,600000,200000,0]'
equal "$(edgewise info --json two.fbx | jq .metres_per_unit)" 0.01

head -c 300 two.dae >cut.dae
exits 1 edgewise info cut.dae
said 'Assimp cannot read it'

zip -qr0 damaged.3mf 3D _rels
sed -i 's/<vertices>/<vertoces>/' damaged.3mf
exits 1 edgewise info damaged.3mf
said 'the zip is damaged'

# Glass keeps its index through a GLB.
printf 'newmtl a\nKd 1 1 1\nd 0.2\nNi 2.4\n' >gem.mtl
printf 'mtllib gem.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n' >gem.obj
edgewise export gem.obj -o gem.glb
edgewise export gem.glb -o again.obj
equal "$(grep -E '^(d|Ni) ' again.mtl)" $'d 0.2\nNi 2.4'
