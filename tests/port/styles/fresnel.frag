#version 330
uniform sampler2D u_waterDepthTex, u_sceneDepth, u_normalTex, u_shoreFade;
uniform vec3 u_camForward, u_rayPerU, u_rayPerV;
uniform float u_ior, u_isSubmerged;
in vec2 uv;
out float fresnel;
void main() {
  float c = dot(normalize(u_camForward + (uv.x - 0.5) * u_rayPerU + (uv.y - 0.5) * u_rayPerV), texture(u_normalTex, uv).xyz);
  c = u_isSubmerged > 0.0 ? sqrt(max(0.0, 1.0 - u_ior * u_ior * (1.0 - c * c))) : max(0.0, -c);
  fresnel = mix(pow((u_ior - 1.0) / (u_ior + 1.0), 2.0), 1.0, pow(1.0 - c, 5.0)) * texture(u_shoreFade, uv).r;
  if (texture(u_waterDepthTex, uv).r >= texture(u_sceneDepth, uv).r) fresnel = 0.0;
}
