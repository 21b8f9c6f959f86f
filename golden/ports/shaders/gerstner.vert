#version 330 core
#include "for_glsl.inc"
#include "gerstner.inc"

uniform vec2 center;
uniform mat4 viewProjection;

in vec3 position;
out vec3 normal;

void main() {
  Sea sea = seaAt(position.xy - center);
  normal = normalize(areaNormal(sea));
  gl_Position = viewProjection * vec4(position + sea.offset, 1.0);
}
