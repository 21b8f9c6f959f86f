#extension GL_OES_standard_derivatives : require
precision mediump float;
uniform sampler2D texture;
uniform vec2 delta;
varying vec2 coord;

void main() {
  vec4 sample = texture2D(texture, coord);
  float mean = 0.25 * (texture2D(texture, coord - vec2(delta.x, 0.0)).r + texture2D(texture, coord - vec2(0.0, delta.y)).r +
                       texture2D(texture, coord + vec2(delta.x, 0.0)).r + texture2D(texture, coord + vec2(0.0, delta.y)).r);
  sample.g = (sample.g + (mean - sample.r) * 2.0) * 0.985;
  sample.r += sample.g;
  gl_FragColor = sample;
}
