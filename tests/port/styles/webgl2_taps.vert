#version 300 es
in vec2 aPosition;
uniform vec2 texelSize;
out vec2 vUv, vL, vR, vB, vT;

void main() {
  vUv = aPosition * 0.5 + 0.5;
  vL = vUv - vec2(texelSize.x, 0.0);
  vR = vUv + vec2(texelSize.x, 0.0);
  vB = vUv - vec2(0.0, texelSize.y);
  vT = vUv + vec2(0.0, texelSize.y);
  gl_Position = vec4(aPosition, 0.0, 1.0);
}
