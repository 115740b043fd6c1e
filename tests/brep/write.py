"""Writes small STEP and IGES files whose right results are known, into the current folder.

It shares nothing with Open CASCADE. sphere.step, cylinder.step and torus.step beside it are its own.
"""

import math
from pathlib import Path

X, Y, Z, ORIGIN = (1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 0, 0)
RED, GREEN, BLUE = (1, 0, 0), (0, 1, 0), (0, 0, 1)


def value(given):
    if isinstance(given, (list, tuple)):
        return f"({','.join(map(value, given))})"
    if isinstance(given, bool):
        return ".T." if given else ".F."
    return given if isinstance(given, str) else f"{given:.12E}".replace("0000000000E+00", "")


class Step:
    def __init__(self, unit="mm"):
        self.records = []
        self.application = self.add("APPLICATION_CONTEXT", "'test'")
        self.context = self.units(unit)

    def raw(self, text):
        self.records.append(f"#{len(self.records) + 1}={text};")
        return f"#{len(self.records)}"

    def add(self, kind, *values):
        return self.raw(kind + value(values))

    def item(self, kind, *values):
        return self.add(kind, "''", *values)

    def save(self, name):
        head = (
            "ISO-10303-21;\nHEADER;\nFILE_DESCRIPTION((''),'2;1');\n"
            "FILE_NAME('','',(''),(''),'','','');\nFILE_SCHEMA(('AUTOMOTIVE_DESIGN'));\nENDSEC;\nDATA;\n"
        )
        Path(name).write_text(head + "\n".join(self.records) + "\nENDSEC;\nEND-ISO-10303-21;\n")

    def units(self, unit):
        length = self.raw(
            f"(LENGTH_UNIT()NAMED_UNIT(*)SI_UNIT({'$' if unit == 'm' else '.MILLI.'},.METRE.))"
        )
        if unit == "in":
            size = self.add("LENGTH_MEASURE_WITH_UNIT", "LENGTH_MEASURE(25.4)", length)
            powers = self.add("DIMENSIONAL_EXPONENTS", 1, 0, 0, 0, 0, 0, 0)
            length = self.raw(
                f"(CONVERSION_BASED_UNIT('INCH',{size})LENGTH_UNIT()NAMED_UNIT({powers}))"
            )
        angle = self.raw("(NAMED_UNIT(*)PLANE_ANGLE_UNIT()SI_UNIT($,.RADIAN.))")
        return self.raw(
            f"(GEOMETRIC_REPRESENTATION_CONTEXT(3)GLOBAL_UNIT_ASSIGNED_CONTEXT(({length},{angle}))"
            "REPRESENTATION_CONTEXT('',''))"
        )

    # ---- Geometry ----

    def point(self, at):
        return self.item("CARTESIAN_POINT", at)

    def axes(self, at=ORIGIN, z=Z, x=X):
        return self.item(
            "AXIS2_PLACEMENT_3D",
            self.point(at),
            self.item("DIRECTION", z),
            self.item("DIRECTION", x),
        )

    def vertex(self, at):
        return self.item("VERTEX_POINT", self.point(at))

    def line(self, start, end):
        along = self.item("DIRECTION", [b - a for a, b in zip(start, end)])
        return self.item("LINE", self.point(start), self.item("VECTOR", along, 1))

    def edge(self, start, end, curve):
        return self.item("EDGE_CURVE", start, end, curve, True)

    def face(self, surface, *uses, same_sense=True):
        edges = [self.item("ORIENTED_EDGE", "*", "*", *use) for use in uses]
        bound = self.item("FACE_OUTER_BOUND", self.item("EDGE_LOOP", edges), True)
        return self.item("ADVANCED_FACE", [bound], surface, same_sense)

    def solid(self, faces):
        self.faces = faces
        return self.item("MANIFOLD_SOLID_BREP", self.item("CLOSED_SHELL", faces))

    def cube(self, side=1, at=ORIGIN):
        """Its faces are -x, +x, -y, +y, -z and +z."""
        corners = [[at[axis] + side * (n >> axis & 1) for axis in range(3)] for n in range(8)]
        vertices, edges, faces = [self.vertex(corner) for corner in corners], {}, []
        for loop in (
            (0, 4, 6, 2),
            (1, 3, 7, 5),
            (0, 1, 5, 4),
            (2, 6, 7, 3),
            (0, 2, 3, 1),
            (4, 5, 7, 6),
        ):
            uses = []
            for a, b in zip(loop, loop[1:] + loop[:1]):
                if (b, a) not in edges:
                    edges[a, b] = self.edge(
                        vertices[a], vertices[b], self.line(corners[a], corners[b])
                    )
                uses.append((edges.get((a, b)) or edges[b, a], (a, b) in edges))
            axis, sign = len(faces) // 2, len(faces) % 2 * 2 - 1
            normal = [sign * (k == axis) for k in range(3)]
            plane = self.item("PLANE", self.axes(corners[loop[0]], normal, (Y, Z, X)[axis]))
            faces.append(self.face(plane, *uses))
        return self.solid(faces)

    def sphere(self, radius):
        bound = self.item("FACE_BOUND", self.item("VERTEX_LOOP", self.vertex((0, 0, radius))), True)
        surface = self.item("SPHERICAL_SURFACE", self.axes(), radius)
        return self.solid([self.item("ADVANCED_FACE", [bound], surface, True)])

    def cylinder(self, radius, height, pieces=1):
        """Its wall is one face with a seam, or two halves."""
        sides = [radius, -radius][:pieces]
        low, high = ([self.vertex((x, 0, z)) for x in sides] for z in (0, height))
        ups = [
            self.edge(a, b, self.line((x, 0, 0), (x, 0, height)))
            for a, b, x in zip(low, high, sides)
        ]
        under, over = (
            [
                self.edge(ring[k], ring[k - 1], self.item("CIRCLE", self.axes((0, 0, z)), radius))
                for k in range(pieces)
            ]
            for ring, z in ((low, 0), (high, height))
        )
        faces = [
            self.face(
                self.item("CYLINDRICAL_SURFACE", self.axes(), radius),
                *[(under[k], True), (ups[k - 1], True), (over[k], False), (ups[k], False)],
            )
            for k in range(pieces)
        ]
        faces.append(
            self.face(self.item("PLANE", self.axes(z=(0, 0, -1))), *[(arc, False) for arc in under])
        )
        faces.append(
            self.face(self.item("PLANE", self.axes((0, 0, height))), *[(arc, True) for arc in over])
        )
        return self.solid(faces)

    def torus(self, major, minor):
        corner = self.vertex((major + minor, 0, 0))
        around = self.edge(corner, corner, self.item("CIRCLE", self.axes(), major + minor))
        through = self.edge(
            corner, corner, self.item("CIRCLE", self.axes((major, 0, 0), (0, -1, 0)), minor)
        )
        surface = self.item("TOROIDAL_SURFACE", self.axes(), major, minor)
        return self.solid(
            [self.face(surface, (around, True), (through, True), (around, False), (through, False))]
        )

    def frustum(self):
        """Radii of 2 and 1, and a height of 1. The wall's loop has its seam only once."""
        low, high = self.vertex((2, 0, 0)), self.vertex((1, 0, 1))
        under = self.edge(low, low, self.item("CIRCLE", self.axes(), 2))
        over = self.edge(high, high, self.item("CIRCLE", self.axes(Z), 1))
        seam = self.edge(low, high, self.line((2, 0, 0), (1, 0, 1)))
        cone = self.item("CONICAL_SURFACE", self.axes(z=(0, 0, -1)), 2, math.pi / 4)
        wall = self.face(cone, (under, True), (seam, True), (over, False))
        bottom = self.face(self.item("PLANE", self.axes(z=(0, 0, -1))), (under, False))
        return self.solid([wall, bottom, self.face(self.item("PLANE", self.axes(Z)), (over, True))])

    def lunes(self, radius):
        """A ball of four faces whose borders run through the poles."""
        ways = [X, Y, (-1, 0, 0), (0, -1, 0)]
        south, north = (self.vertex((0, 0, z)) for z in (-radius, radius))
        circles = [
            self.item("CIRCLE", self.axes(z=ways[k - 1], x=ways[k]), radius) for k in range(4)
        ]
        ups = [self.edge(south, north, circle) for circle in circles]
        sphere = self.item("SPHERICAL_SURFACE", self.axes(), radius)
        return self.solid(
            [self.face(sphere, (ups[k], True), (ups[k - 1], False)) for k in range(4)]
        )

    # ---- Products: each is its definition, its representation and that one's origin ----

    def product(self, name, *items, unit=None, kind="SHAPE_REPRESENTATION"):
        field = self.item("PRODUCT_CONTEXT", self.application, "'mechanical'")
        named = self.add("PRODUCT", f"'{name}'", f"'{name}'", "''", [field])
        version = self.item("PRODUCT_DEFINITION_FORMATION", "''", named)
        stage = self.item("PRODUCT_DEFINITION_CONTEXT", self.application, "'design'")
        definition, origin = self.item("PRODUCT_DEFINITION", "''", version, stage), self.axes()
        shape = self.item(kind, [origin, *items], self.units(unit) if unit else self.context)
        self.add(
            "SHAPE_DEFINITION_REPRESENTATION",
            self.item("PRODUCT_DEFINITION_SHAPE", "''", definition),
            shape,
        )
        return definition, shape, origin

    def place(self, outer, inner, axes, is_reversed=False):
        """Gives the shape of the occurrence, and its relationship."""
        usage = self.item(
            "NEXT_ASSEMBLY_USAGE_OCCURRENCE", "'=>[0:1:1:2]'", "''", outer[0], inner[0], "$"
        )
        order = -1 if is_reversed else 1
        move = self.item("ITEM_DEFINED_TRANSFORMATION", "''", *[inner[2], axes][::order])
        relationship = self.raw(
            f"(REPRESENTATION_RELATIONSHIP('','',{','.join([inner[1], outer[1]][::order])})"
            f"REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION({move})SHAPE_REPRESENTATION_RELATIONSHIP())"
        )
        shape = self.item("PRODUCT_DEFINITION_SHAPE", "''", usage)
        self.add("CONTEXT_DEPENDENT_SHAPE_REPRESENTATION", relationship, shape)
        return shape, relationship

    def refer(self, name, file):
        product, kind = self.product(name), self.item("DOCUMENT_TYPE")
        if file.lower().endswith(".step"):
            document = self.add("DOCUMENT_FILE", f"'{file}'", "''", "''", kind, "''", "$")
        else:
            document = self.add("DOCUMENT", "'1'", f"'{file}'", "''", kind)
        self.add("APPLIED_DOCUMENT_REFERENCE", document, "''", [product[0]])
        return product

    # ---- Styles ----

    def surface_style(self, rgb, transparency=None):
        colour = (
            self.add("DRAUGHTING_PRE_DEFINED_COLOUR", rgb)
            if isinstance(rgb, str)
            else self.item("COLOUR_RGB", *rgb)
        )
        fill = self.item("FILL_AREA_STYLE", [self.item("FILL_AREA_STYLE_COLOUR", colour)])
        elements = [self.add("SURFACE_STYLE_FILL_AREA", fill)]
        if transparency:
            clear = self.add("SURFACE_STYLE_TRANSPARENT", transparency)
            elements.append(
                self.add(
                    "SURFACE_STYLE_RENDERING_WITH_PROPERTIES", ".NORMAL_SHADING.", colour, [clear]
                )
            )
        return [
            self.add("SURFACE_STYLE_USAGE", ".BOTH.", self.item("SURFACE_SIDE_STYLE", elements))
        ]

    def paint(self, item, *look):
        return self.item(
            "STYLED_ITEM",
            [self.add("PRESENTATION_STYLE_ASSIGNMENT", self.surface_style(*look))],
            item,
        )

    def paint_occurrence(self, occurrence, item, rgb):
        context = self.item("SHAPE_REPRESENTATION", [self.axes()], self.context)
        self.add("SHAPE_DEFINITION_REPRESENTATION", occurrence[0], context)
        style = self.add("PRESENTATION_STYLE_BY_CONTEXT", self.surface_style(rgb), context)
        return self.item("STYLED_ITEM", [style], item)

    def override(self, styled, item, rgb, *path):
        style = self.add("PRESENTATION_STYLE_ASSIGNMENT", self.surface_style(rgb))
        self.item(
            "CONTEXT_DEPENDENT_OVER_RIDING_STYLED_ITEM",
            [style],
            item,
            styled,
            [step[1] for step in path],
        )


def write_part(name, make, unit="mm", **options):
    step = Step(unit)
    step.product(Path(name).stem, *make(step), **options)
    step.save(name)


def write_assembly():
    """In inches: two pairs of inch cubes, of which the second is turned, and a cube of 50.8 mm."""
    step = Step("in")
    top, pair = step.product("top"), step.product(r"pair \X2\6B6F8ECA\X0\ \X\E9")
    cube = step.product("it''s a cube", step.cube())
    step.place(pair, cube, step.axes())
    step.place(pair, cube, step.axes((2, 0, 0)), is_reversed=True)
    step.place(top, pair, step.axes())
    step.place(top, pair, step.axes((0, 5, 0), x=Y))
    step.place(top, step.product("metric", step.cube(50.8), unit="mm"), step.axes((0, 0, 3)))
    step.place(
        top, step.product("Open CASCADE STEP translator 7.6 1", step.cube()), step.axes((0, 2, 0))
    )
    step.save("assembly.step")


def write_colours():
    """A row of cubes along x, each 2 from the last."""
    step = Step()
    top, inner = step.product("top"), step.product("inner")
    solid = step.cube()
    styled, cube = step.paint(solid, (0.2, 0.4, 0.6)), step.product("cube", solid)
    places = [step.place(top, cube, step.axes((x, 0, 0))) for x in (0, 2, 4)]
    step.paint_occurrence(places[1], solid, RED)
    step.add("INVISIBILITY", [step.paint_occurrence(places[2], solid, RED)])
    deep = step.place(inner, cube, step.axes())
    first, _ = (step.place(top, inner, step.axes((x, 0, 0))) for x in (6, 8))
    step.override(styled, solid, GREEN, first, deep)

    faced = step.cube(at=(10, 0, 0))
    step.paint(faced, RED)
    front = step.faces[2]
    step.paint(front, "'yellow'")
    clear, hidden, layered = (step.cube(at=(x, 0, 0)) for x in (12, 14, 16))
    step.paint(clear, BLUE, 0.75)
    layer = step.item("PRESENTATION_LAYER_ASSIGNMENT", "''", [layered, front])
    unseen = step.product("unseen")
    step.place(unseen, cube, step.axes())
    step.place(top, unseen, step.axes((20, 0, 0)))
    step.add("INVISIBILITY", [step.paint(hidden, RED), layer, unseen[1]])
    step.place(
        top,
        step.product("bodies", faced, clear, hidden, layered, step.cube(at=(18, 0, 0))),
        step.axes(),
    )
    step.save("colours.step")


def write_painted_row():
    step = Step()
    top, solid = step.product("top"), step.cube()
    cube = step.product("cube", solid)
    for x in range(30):
        place = step.place(top, cube, step.axes((2 * x, 0, 0)))
        step.paint_occurrence(place, solid, (RED, GREEN, BLUE)[x % 3])
    step.save("row.step")


def write_mapped():
    """A cube, and its mirror image at twice the size."""
    step = Step()
    _, shape, origin = step.product("cube", step.cube())
    source = step.add("REPRESENTATION_MAP", origin, shape)
    x, y, z = (step.item("DIRECTION", axis) for axis in (X, (0, -1, 0), Z))
    mirror = step.item(
        "CARTESIAN_TRANSFORMATION_OPERATOR_3D", "''", "''", x, y, step.point((5, 0, 0)), 2, z
    )
    step.product(
        "top", *[step.item("MAPPED_ITEM", source, target) for target in (step.axes(), mirror)]
    )
    step.save("mapped.step")


def write_references(name, *files):
    step = Step()
    top = step.product("top")
    for index, file in enumerate(files):
        step.place(top, step.refer(f"part {index}", file), step.axes((2 * index, 0, 0)))
    step.save(name)


def write_faults():
    def tessellation(step):
        corners = step.item("COORDINATES_LIST", "3", [ORIGIN, X, Y])
        face = step.item("TRIANGULATED_FACE", corners, "3", [], "$", [], [["1", "2", "3"]])
        return step.item("TESSELLATED_SOLID", [face], "$")

    tessellated = {"kind": "TESSELLATED_SHAPE_REPRESENTATION"}
    write_part("tessellated.step", lambda step: [tessellation(step)], **tessellated)
    write_part("both.step", lambda step: [step.cube(), tessellation(step)])
    step = Step()
    step.product("exact", step.cube())
    datums = step.item("GEOMETRIC_SET", [step.point(X)])
    step.product("scan", tessellation(step), datums, **tessellated)
    step.save("half-tessellated.step")

    step = Step()
    first, second = step.product("first", step.cube()), step.product("second")
    step.place(step.product("top"), first, step.axes())
    step.place(first, second, step.axes())
    step.place(second, first, step.axes())
    step.save("cycle.step")

    step = Step()
    inner = step.product("cube", step.cube())
    for level in range(40):
        outer = step.product(f"level {level}")
        for x in 0, 1:
            step.place(outer, inner, step.axes((x, 0, 0)))
        inner = outer
    step.save("explosion.step")


class Iges:
    def __init__(self):
        self.directory, self.parameters = [], []

    def add(self, kind, *values, colour=0, matrix=0, status="00000000", form=0):
        number, text = len(self.directory) + 1, ",".join(map(str, (kind, *values))) + ";"
        lines = [""]
        for word in text.replace(",", ",\n").split("\n"):
            lines += [""] if len(lines[-1] + word) > 64 else []
            lines[-1] += word
        for fields in (kind, len(self.parameters) + 1, 0, 0, 0, 0, matrix, 0, status), (
            kind,
            0,
            colour,
            len(lines),
            form,
        ):
            self.directory.append("".join(f"{field:>8}" for field in fields))
        self.parameters += [f"{line:65}{number:7}" for line in lines]
        return number

    def cube(self, top_colour, gap=0):
        """Six loose patches of side 1, which are not wound alike."""
        patches = []
        for axis in range(3):
            for level in 0, 1:
                corners = [[u, v, level] for v in (gap, 1) for u in (gap, 1)]
                points = [float(corner[(k + 2 - axis) % 3]) for corner in corners for k in range(3)]
                form = [1, 1, 1, 1, 0, 0, 1, 0, 0, *[0.0, 0.0, 1.0, 1.0] * 2, *[1.0] * 4]
                colour = top_colour if (axis, level) == (2, 1) else 0
                patches.append(self.add(128, *form, *points, 0.0, 1.0, 0.0, 1.0, colour=colour))
        return patches

    def save(self, name):
        """In inches."""
        head = [
            "1H,,1H;,1Hx,1Hx,1Hx,1Hx,32,38,6,308,15,1Hx,1.,1,2HIN,1,1.,",
            "15H20260101.000000,1.E-7,10.,1Hx,1Hx,11,0;",
        ]
        sections = {"S": [""], "G": head, "D": self.directory, "P": self.parameters}
        sections["T"] = ["".join(f"{letter}{len(lines):7}" for letter, lines in sections.items())]
        Path(name).write_text(
            "".join(
                f"{line:72}{letter}{n + 1:7}\n"
                for letter, lines in sections.items()
                for n, line in enumerate(lines)
            )
        )


def write_iges():
    iges = Iges()
    iges.cube(0, gap=1e-5)
    iges.add(110, 0.0, 0.0, 2.0, 1.0, 0.0, 2.0)
    iges.add(110, 0.0, 0.0, 9.0, 1.0, 0.0, 9.0, status="01000000")
    iges.save("loose.igs")
    iges.add(158, 1.0, 0.0, 0.0, 0.0)
    iges.save("csg.igs")

    iges = Iges()
    patches = iges.cube(-iges.add(314, 20.0, 40.0, 60.0, status="00000200"))
    cube = iges.add(308, 0, "4Hcube", len(patches), *patches, status="00000200")
    turn = iges.add(124, 0.0, -1.0, 0.0, 5.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0)
    iges.add(408, cube, 0.0, 0.0, 0.0, 1.0, colour=2)
    iges.add(408, cube, 1.0, 0.0, 0.0, 2.0, colour=2, matrix=turn)
    iges.save("subfigures.igs")


def wire(step):
    polyline = step.item("POLYLINE", [step.point(at) for at in (ORIGIN, X, (1, 1, 3))])
    return [step.cube(), step.item("GEOMETRIC_CURVE_SET", [polyline, step.point((9, 9, 9))])]


write_part("sphere.step", lambda step: [step.sphere(10)])
write_part("cylinder.step", lambda step: [step.cylinder(10, 30)])
write_part("torus.step", lambda step: [step.torus(10, 3)])
write_part("halves.step", lambda step: [step.cylinder(10, 30, pieces=2)])
write_part("frustum.step", lambda step: [step.frustum()])
write_part("lunes.step", lambda step: [step.lunes(10)])
write_part("pin.step", lambda step: [step.cylinder(0.1, 1000)])
write_part("cube.step", lambda step: [step.cube()])
write_part("metres.step", lambda step: [step.sphere(0.01)], "m")
write_part("far.step", lambda step: [step.cube(0.25, (4e8, 5e7, 0))])
write_part("wire.step", wire)
write_assembly()
write_colours()
write_painted_row()
write_mapped()
write_references("outer.step", r"sub\\Inner.STEP", "cube.step", "cube.step")
write_references("inner.step", "leaf.step")
write_references("escaping.step", "../cube.step", "leaf.step")
write_references("self.step", "self.step", "cube.step")
write_references("native.step", "cube.step", "bolt.CATPart", "DIN 912")
write_faults()
write_iges()
