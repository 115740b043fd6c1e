#!/bin/bash
# The formats that come through Assimp keep their instances, colours, axes and units.
# shellcheck source=tests/support/shell.sh
source "${srcdir:?}/tests/support/shell.sh"

printf 'OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n' >probe.off
edgewise info probe.off >stdout 2>stderr || { said 'needs Assimp' && skip 'there is no Assimp'; }

facts() { edgewise info --json "$1" | jq -c '[.triangles, .meshes, .up, (.bbox[] * 1000 | round + 0)]'; }
colours() { edgewise export "$1" -o colours.obj && sed -n 's/^newmtl //p' colours.mtl; }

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

# A text may have a byte-order mark.
iconv -t UTF-16 two.dae >wide.dae
printf '\xEF\xBB\xBF' | cat - two.fbx >marked.fbx
equal "$(facts wide.dae) $(facts marked.fbx)" "$(facts two.dae) $(facts two.fbx)"

# Assimp makes up bones for a scene of cameras and lights.
sed 's|<instance_node url="#n"/>||' two.dae >bare.dae
equal "$(edgewise info --json bare.dae | jq .triangles)" 0

printf 'OFF\n3 2 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n1 0\n' >dotted.off
exits 3 edgewise info dotted.off
said 'left out its points'

head -c 300 two.dae >cut.dae
exits 1 edgewise info cut.dae
said 'Assimp cannot read it'

# Assimp would try to make room for all that a file claims.
printf 'OFF\n400000000 1 0\n0 0 0\n' >claims.off
exits 1 edgewise info claims.off
said 'claims.off: error: Assimp' # which gives up, or under a sanitizer is aborted

# Whether Assimp turns it or not, the cone stands on its base.
equal "$(facts "$srcdir/tests/faults/z-up.fbx")" '[62,1,"z",-50000,-50000,0,50000,50000,400000]'

# Named nodes with children are submodels, which stand as the model does.
sed 's|<node><translate>|<node id="far"><translate>|' two.dae >named.dae
edgewise export named.dae --submodel far -o far.obj
equal "$(facts far.obj)" '[4,1,"y",0,0,0,20,20,0]'

# A texture that the other process read still counts in an incremental run, and in a depfile.
sed 's|<library_effects>|<library_images><image id="i"><init_from>paint.png</init_from></image></library_images>&|
     s|<color>.*</color>|<texture texture="i" texcoord="t"/>|' two.dae >painted.dae
is_unchanged() { edgewise bake painted.dae --out-dir out --depfile deps --report - | jq .unchanged; }
cp "$srcdir/fuzz/beside/dots.png" paint.png
for wanted in false true; do
    equal "$(is_unchanged)" $wanted
    grep -q paint.png deps
done
cp "$LDRAWDIR/parts/textures/compass.png" paint.png
equal "$(is_unchanged)" false
