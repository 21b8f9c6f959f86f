// One step of the classic ripple solver. Draw it over a third target, then rotate the three.
#version 330 core

uniform sampler2D heights;
uniform sampler2D previous;
uniform vec2 texel;
uniform float damping;

in vec2 uv;
out float next;

float heightAt(float right, float up) { return texture(heights, uv + vec2(right, up) * texel).r; }

void main() {
  float sum = (heightAt(-1.0, 0.0) + heightAt(1.0, 0.0)) + (heightAt(0.0, -1.0) + heightAt(0.0, 1.0));
  next = (0.5 * sum - texture(previous, uv).r) * damping;
}
