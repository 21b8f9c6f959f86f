"""Checks Tarn's JSON Schemas with a real validator. Takes the program and the source folder."""
import json
import subprocess
import sys
import tomllib
import unittest
from pathlib import Path

from jsonschema import Draft7Validator

TARN, SOURCE = sys.argv[1], Path(sys.argv[2])


def validator(*options):
    schema = json.loads(subprocess.check_output([TARN, "keys", "--schema", *options]))
    Draft7Validator.check_schema(schema)
    return Draft7Validator(schema)


SCENE, PORT = validator(), validator("--port")


class Schemas(unittest.TestCase):
    def test_every_scene_and_port_in_the_project_is_valid(self):
        counts = {id(SCENE): 0, id(PORT): 0}
        for folder in ("scenes", "golden", "tests"):
            for file in (SOURCE / folder).rglob("*.toml"):
                keys = tomllib.loads(file.read_text())
                schema = PORT if "pass" in keys else SCENE
                counts[id(schema)] += 1
                self.assertEqual([error.message for error in schema.iter_errors(keys)], [], file)
        self.assertGreater(min(counts.values()), 20)

    def test_each_form_of_a_key_is_valid(self):
        for schema, text in [
            (SCENE, "water.waves = [{ direction = 20 }, { direction = [1, 2] }]"),
            (SCENE, "actors = [{ scale = 2 }, { scale = [1, 2, 3] }]"),
            (PORT, "shader = ['a.frag', 'b.hlsl']"),
            (PORT, "dumps = 'h.####.exr'"),
            (PORT, "dumps = { ripple_height = 'h.#.exr', ripple_previous = { files = 'p.#.exr', channels = 'g' } }"),
            (PORT, "textures = { now = 'ripple_height', state = { r = 'ripple_height', wrap = 'clamp' } }"),
        ]:
            self.assertTrue(schema.is_valid(tomllib.loads(text)), text)

    def test_faults_are_not(self):
        for schema, text in [
            (SCENE, "ripple.dampnig = 0.9"),
            (SCENE, "ripple.damping = 1.5"),
            (SCENE, "ripple.solver = 'clasic'"),
            (SCENE, "render.samples = 1.5"),
            (SCENE, "render.size = [64]"),
            (SCENE, "materials.stone.colour = [1, 1, 1]"),
            (SCENE, "actors = [{ path = [{ position = [0, 0, 0] }] }]"),
            (SCENE, "water.waves = [{ direction = 'north' }]"),
            (PORT, "shadr = 'a.frag'"),
            (PORT, "textures.now = 1"),
            (PORT, "dumps.ripple_height.file = 'h.#.exr'"),
        ]:
            self.assertFalse(schema.is_valid(tomllib.loads(text)), text)

    def test_keys_carry_their_meaning_and_default(self):
        damping = SCENE.schema["properties"]["ripple"]["properties"]["damping"]
        self.assertEqual(damping["default"], 0.985)
        self.assertIn("kept", damping["description"])


unittest.main(argv=sys.argv[:1])
