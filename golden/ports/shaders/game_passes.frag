// Draws the pass of the game's water whose function PASS names.
#version 450
#include "for_glsl.inc"
#include "bloom.inc"
#include "game_water.inc"

in vec2 uv;
out vec4 color;

void main() { color = PASS(uv); }
