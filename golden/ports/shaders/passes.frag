// Draws the pass whose function PASS names.
#version 450
#include "for_glsl.inc"
#include "passes.inc"

in vec2 uv;
out vec4 color;

void main() { color = PASS(uv); }
