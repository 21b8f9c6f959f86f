"""Renders the same scenes with Tarn and with Cycles, and compares the time that each needs for equal error."""

import argparse
import dataclasses
import hashlib
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import OpenImageIO as oiio

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
SEEDS = (1, 2)
BRIGHTNESS_TOLERANCE = 0.03


@dataclasses.dataclass
class Case:
    scene: str
    goal: float  # The least ratio of efficiencies.
    overrides: tuple = ()


CASES = {
    "sunlit": Case("basin.toml", 10),
    "overcast": Case("basin.toml", 3, ("sun.irradiance=[0,0,0]", "sky.color=[1,1,1]")),
    "sea": Case("sea.toml", 3),
}


@dataclasses.dataclass
class Figures:
    seconds: float
    rel_mse: float
    brightness: float

    @property
    def efficiency(self):
        return 1 / (self.rel_mse * self.seconds)


def run(*command):
    """Gives the seconds that the whole process took."""
    # Blender looks along PATH for its Python, and must find the system's.
    environment = dict(os.environ, PATH=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    start = time.perf_counter()
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{result.stdout}{result.stderr}")
    return time.perf_counter() - start


def measure(render, picture):
    """`render(seed)` gives its seconds and its EXR. The first seed's picture is kept, as plain sRGB."""
    seconds, files = zip(*map(render, SEEDS))
    images = [oiio.ImageBuf(str(file)) for file in files]
    oiio.ImageBufAlgo.colorconvert(images[0], "linear", "sRGB").write(str(picture), "uint8")
    a, b = (image.get_pixels().astype(float) for image in images)
    mean = (a + b) / 2
    return Figures(np.mean(seconds), np.mean((a - b) ** 2 / 2 / (mean**2 + 0.01)), np.mean(mean))


def measure_tarn(program, scene, overrides, folder):
    def render(seed):
        output = folder / f"tarn_{seed}"
        settings = [f"--set={setting}" for setting in (*overrides, f"render.seed={seed}")]
        seconds = run(program, "render", scene, "--frames=1", "--format=exr", "--quiet", "-o", output, *settings)
        return seconds, output / "beauty.0001.exr"

    return measure(render, folder / "tarn.png")


def measure_cycles(folder):
    blender = ("blender", "--background", "--factory-startup", "-noaudio", "--python-exit-code", "1")
    blend = folder / "scene.blend"
    # Not timed: Cycles is handed its mesh ready made, while Tarn's time includes making its own.
    run(*blender, "--python", HERE / "to_blender.py", "--", folder / f"tarn_{SEEDS[0]}" / "manifest.json", blend)

    def render(seed):
        choose_seed = f"import bpy; bpy.context.scene.cycles.seed = {seed}"
        seconds = run(*blender, blend, "--python-expr", choose_seed, "-o", folder / f"cycles_{seed}.####", "-f", "1")
        return seconds, folder / f"cycles_{seed}.0001.exr"

    return measure(render, folder / "cycles.png")


def race(name, options):
    """Prints a case's figures, and says whether Tarn met its goal with the same picture."""
    case = CASES[name]
    folder = options.output.resolve() / name
    folder.mkdir(parents=True, exist_ok=True)
    scene = HERE / case.scene
    overrides = (*case.overrides, *options.set)
    saved = folder / f"cycles_{hashlib.sha256(scene.read_bytes()).hexdigest()[:8]}.json"
    if options.tarn_only and not saved.exists():
        sys.exit(f"{folder} has no figures from Cycles for this scene; run once without --tarn-only")

    tarn = measure_tarn(options.tarn, scene, overrides, folder)
    if options.tarn_only:
        cycles = Figures(**json.loads(saved.read_text()))
    else:
        cycles = measure_cycles(folder)
        if not options.set:
            saved.write_text(json.dumps(dataclasses.asdict(cycles)))

    for renderer, figures in (("Cycles, saved" if options.tarn_only else "Cycles", cycles), ("Tarn", tarn)):
        print(f"{name:10}{renderer:15}{figures.seconds:8.2f}{figures.rel_mse:11.3g}{figures.brightness:12.4f}")
    ratio = tarn.efficiency / cycles.efficiency
    excess = tarn.brightness / cycles.brightness - 1
    fast, agrees = ratio >= case.goal, abs(excess) <= BRIGHTNESS_TOLERANCE
    print(f"{'':10}{ratio:.3g} times as efficient: {'meets' if fast else 'MISSES'} the goal of {case.goal}. "
          f"Brightness {excess:+.1%}: {'agrees' if agrees else 'DIFFERS'}", flush=True)
    return fast and agrees


def main():
    parser = argparse.ArgumentParser(prog="./run cycles", description=__doc__)
    parser.add_argument("--case", action="append", choices=CASES, help="repeatable (default: all)")
    parser.add_argument("--tarn-only", action="store_true", help="use the figures that Cycles last gave")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="change a scene key")
    parser.add_argument("--tarn", type=Path, default=ROOT / "build/tarn", help="the program to time")
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "out/cycles", help="for pictures and figures")
    options = parser.parse_args()
    print(f"{'Case':10}{'Renderer':15}{'Seconds':>8}{'relMSE':>11}{'Brightness':>12}")
    results = [race(name, options) for name in options.case or CASES]
    print(f"The pictures are in {options.output}")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
