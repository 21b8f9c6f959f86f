"""Rebuilds a Tarn scene for Cycles, from the manifest that Tarn wrote while rendering it.

    blender -b --factory-startup -P to_blender.py -- MANIFEST OUTPUT.blend

It knows what the benchmark's scenes use: boxes, clear water with listed waves, an even sky and a sun.
"""

import json
import math
import sys

import bpy
import numpy as np
from mathutils import Vector

GRAVITY = 9.81


def place(data, name):
    thing = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(thing)
    return thing


def material(shader, **inputs):
    made = bpy.data.materials.new(shader)
    made.use_nodes = True
    tree = made.node_tree
    node = tree.nodes.new(shader)
    for name, value in inputs.items():
        node.inputs[name].default_value = value
    tree.links.new(node.outputs[0], tree.nodes["Material Output"].inputs["Surface"])
    return made, node


def water_vertices(water, time):
    """Tarn's own mesh: Gerstner waves, which lose their sway toward the rim."""
    half = np.array(water["size"]) / 2
    rest = np.stack(np.meshgrid(*(np.linspace(-h, h, n + 1) for h, n in zip(half, water["resolution"]))), -1)
    sway = np.zeros_like(rest)
    height = np.full(rest.shape[:2], float(water["level"]))
    most_sway = 0
    for wave in water["waves"]:
        k = 2 * math.pi / wave["wavelength"]
        heading = math.radians(wave["direction"])
        direction = np.array([math.cos(heading), math.sin(heading)])
        angle = k * rest @ direction - math.sqrt(GRAVITY * k) * time + math.radians(wave["phase"])
        sway += np.cos(angle)[..., None] * direction * wave["steepness"] / k
        height += wave["amplitude"] * np.sin(angle)
        most_sway += wave["steepness"] / k
    sway *= np.minimum(1, (half - abs(rest)) / (2 * most_sway))
    proud = 1 + 1e-3 / half  # The rim is buried in the walls.
    return np.dstack([rest * proud + sway + water["center"], height])


def add_water(water, time, caustics):
    vertices = water_vertices(water, time)
    index = np.arange(vertices[..., 0].size).reshape(vertices.shape[:2])
    quads = np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], -1).reshape(-1, 4)
    mesh = bpy.data.meshes.new("water")
    mesh.from_pydata(vertices.reshape(-1, 3).tolist(), [], quads.tolist())
    mesh.polygons.foreach_set("use_smooth", [True] * len(quads))
    glass, node = material("ShaderNodeBsdfGlass", Color=(1, 1, 1, 1), Roughness=water["roughness"], IOR=water["ior"])
    node.distribution = "GGX" if water["roughness"] > 0 else "SHARP"
    mesh.materials.append(glass)
    place(mesh, "water").cycles.is_caustics_caster = caustics


def add_box(actor, caustics):
    bpy.ops.mesh.primitive_cube_add(size=1, location=actor["position"], scale=actor["size"])
    box = bpy.context.object
    box.data.materials.append(material("ShaderNodeBsdfDiffuse", Color=(*actor["color"], 1))[0])
    box.cycles.is_caustics_receiver = caustics


def add_sun(settings, caustics):
    sun = bpy.data.lights.new("sun", "SUN")
    sun.energy = max(settings["irradiance"])
    sun.color = [channel / sun.energy for channel in settings["irradiance"]]
    sun.angle = math.radians(settings["diameter"])
    sun.cycles.is_caustics_light = caustics
    place(sun, "sun").rotation_euler = Vector(settings["direction"]).to_track_quat("Z", "Y").to_euler()


def make_sky(settings):
    world = bpy.data.worlds.new("sky")
    world.use_nodes = True
    world.node_tree.nodes["Background"].inputs["Color"].default_value = (*settings["color"], 1)
    return world


def make_camera(settings):
    lens = bpy.data.cameras.new("camera")
    lens.sensor_fit = "HORIZONTAL"
    lens.angle = math.radians(settings["fov"])
    camera = place(lens, "camera")
    camera.location = settings["position"]
    camera.rotation_euler = (Vector(settings["look_at"]) - camera.location).to_track_quat("-Z", "Y").to_euler()
    return camera


def set_up_cycles(scene, render):
    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = render["size"]
    scene.render.resolution_percentage = 100
    scene.render.use_compositing = scene.render.use_sequencer = False
    image = scene.render.image_settings
    image.file_format, image.color_mode, image.color_depth, image.exr_codec = "OPEN_EXR", "RGB", "32", "NONE"

    cycles = scene.cycles
    cycles.samples = render["samples"]
    cycles.pixel_filter_type = "BOX"
    # Nothing may trade the right answer for less noise.
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    cycles.sample_clamp_direct = cycles.sample_clamp_indirect = cycles.blur_glossy = 0
    cycles.max_bounces = cycles.diffuse_bounces = cycles.glossy_bounces = cycles.transmission_bounces = 32


def main(manifest_file, blend_file):
    with open(manifest_file, encoding="utf-8") as manifest:
        settings = json.load(manifest)["scene"]
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene

    shines = max(settings["sun"]["irradiance"]) > 0
    # Shadow caustics cost time, so they are on only where there are caustics to see.
    caustics = shines and any(max(actor["color"]) > 0 for actor in settings["actors"])
    add_water(settings["water"], settings["time"]["start"] + 1 / settings["time"]["fps"], caustics)
    for actor in settings["actors"]:
        add_box(actor, caustics)
    if shines:
        add_sun(settings["sun"], caustics)
    scene.world = make_sky(settings["sky"])
    scene.camera = make_camera(settings["camera"])
    set_up_cycles(scene, settings["render"])
    bpy.ops.wm.save_as_mainfile(filepath=blend_file, compress=False)


if __name__ == "__main__":
    main(*sys.argv[sys.argv.index("--") + 1:])
