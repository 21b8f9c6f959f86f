#version 300 es
precision highp float;
uniform sampler2D uHeight, uVelocity;
layout(std140) uniform Water { vec3 unused; float damping; float c2; } water;
in vec2 vUv, vL, vR, vB, vT;
layout(location = 0) out float outHeight;
layout(location = 1) out float outVelocity;

void main() {
  float h = texture(uHeight, vUv).r;
  float pull = texture(uHeight, vL).r + texture(uHeight, vR).r + texture(uHeight, vB).r + texture(uHeight, vT).r - 4.0 * h;
  outVelocity = (texture(uVelocity, vUv).r + water.c2 * pull) * water.damping;
  outHeight = h + outVelocity;
}
