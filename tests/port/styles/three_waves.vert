// For a three.js ShaderMaterial, with Y up. Each wave is a direction, a steepness and a wavelength.
#include <common>
#include <fog_pars_vertex>
uniform float time;
uniform vec4 waveA;
uniform vec4 waveB;
varying vec2 vUv;

vec3 swell(vec4 wave, vec3 p) {
  float k = 2.0 * PI / wave.w;
  vec2 d = normalize(wave.xy);
  float f = k * (dot(d, p.xz) - sqrt(9.8 / k) * time);
  return wave.z / k * vec3(d.x * cos(f), sin(f), d.y * cos(f));
}

void main() {
  vUv = uv;
  #include <begin_vertex>
  vec3 rest = (modelMatrix * vec4(position, 1.0)).xyz;
  transformed += swell(waveA, rest) + swell(waveB, rest);
  #include <project_vertex>
  #include <fog_vertex>
}
