// The water's surface. Each function reads the passes before it; one shader could call them in turn instead.
#include "game_scene.inc"

TEXTURE(heightmap);
uniform float3 eye;
uniform float2 terrainCenter;
uniform float2 terrainSize;
uniform float2 terrainResolution;
uniform float shoreFade;

float4 gameShore(float2 uv) {
  float3 position = rayAt(uv) * SAMPLE(waterDepth, uv).r;
  float2 onMap = (eye.xy - terrainCenter + position.xy) / terrainSize;
  float2 beyond = abs(onMap) - (0.5 - 0.5 / terrainResolution);
  float over = eye.z + position.z - SAMPLE(heightmap, onMap + 0.5).r;
  return scalar(SAMPLE(mask, uv).r * (max(beyond.x, beyond.y) > 0.0 ? 1.0 : saturate(over / shoreFade)));
}

TEXTURE(shore);
TEXTURE(normals);

// What the surface's tilt adds to the ray, and what that comes to in UVs.
float3 turnAt(float2 uv) {
  float3 ray = rayAt(uv), normal = SAMPLE(normals, uv).xyz;
  return float3(-ray.z * normal.xy, dot(ray.xy, normal.xy));
}
float2 onScreen(float3 turn) { return float2(dot(turn, perU) / dot(perU, perU), dot(turn, perV) / dot(perV, perV)); }

// A read that leaves the screen folds back into it, where clamping would smear the edge.
float2 folded(float2 uv) { return min(abs(uv), 2.0 - abs(uv)); }

// The index of refraction on the eye's side, over that on the other.
float iorRatio() { return submerged > 0.0 ? ior : 1.0 / ior; }

TEXTURE(scattered);
uniform float refractionScale;

float3 maskedTap(float2 pixel, float3 own) {
  float2 at = (pixel + 0.5) * texel;
  return SAMPLE(mask, at).r > 0.0 ? SAMPLE(scattered, at).rgb : own;
}

float4 gameRefraction(float2 uv) {
  float parallax = 1.0 - SAMPLE(waterDepth, uv).r / SAMPLE(depth, uv).r;
  float share = refractionScale * (iorRatio() - 1.0) * SAMPLE(shore, uv).r * parallax;
  float2 pixel = folded(uv + share * onScreen(turnAt(uv))) / texel - 0.5, low = floor(pixel), f = pixel - low;
  float3 own = SAMPLE(scattered, uv).rgb;
  float3 upper = lerp(maskedTap(low, own), maskedTap(low + float2(1.0, 0.0), own), f.x);
  float3 lower = lerp(maskedTap(low + float2(0.0, 1.0), own), maskedTap(low + 1.0, own), f.x);
  return float4(SAMPLE(mask, uv).r * lerp(upper, lower, f.y), 1.0);
}

TEXTURE(mirror);
uniform float reflectionScale;

float4 gameReflection(float2 uv) {
  float3 turn = turnAt(uv);
  float share = 2.0 * reflectionScale * SAMPLE(shore, uv).r, rise = abs(rayAt(uv).z);
  share *= rise / max(1e-9, rise + abs(share * turn.z));
  return float4(SAMPLE(mask, uv).r * SAMPLE(mirror, folded(uv + share * onScreen(turn))).rgb, 1.0);
}

// The cosines of the line of sight with the normal: on the eye's side, and in the air.
float2 cosinesAt(float2 uv) {
  float facing = dot(normalize(rayAt(uv)), SAMPLE(normals, uv).xyz);
  float c = saturate(submerged > 0.0 ? facing : -facing);
  return float2(c, submerged > 0.0 ? sqrt(max(0.0, 1.0 - ior * ior * (1.0 - c * c))) : c);
}

float4 gameFresnel(float2 uv) {
  float root = (ior - 1.0) / (ior + 1.0);
  return scalar(SAMPLE(shore, uv).r * lerp(root * root, 1.0, pow(1.0 - cosinesAt(uv).y, 5.0)));
}

TEXTURE(fresnel);
TEXTURE(waterSun);
uniform float3 sun;
uniform float3 specularLight;
uniform float specularPower;

float passedAt(float2 uv) { return (SAMPLE(shore, uv).r - SAMPLE(fresnel, uv).r) * iorRatio() * iorRatio(); }

float4 gameSpecular(float2 uv) {
  float3 heading = normalize(rayAt(uv)), normal = SAMPLE(normals, uv).xyz;
  float2 c = cosinesAt(uv);
  float3 skyward = submerged > 0.0 ? ior * heading + (c.y - ior * c.x) * normal : heading + 2.0 * c.x * normal;
  float lobe = (specularPower + 1.0) / TAU * pow(saturate(dot(normalize(skyward), sun)), specularPower);
  float share = submerged > 0.0 ? passedAt(uv) : SAMPLE(fresnel, uv).r;
  return float4(specularLight * (lobe * share * SAMPLE(waterSun, uv).r), 1.0);
}

TEXTURE(refraction);
TEXTURE(reflection);
TEXTURE(specular);
TEXTURE(cover);  // Its colour, and its share.

float4 gameWater(float2 uv) {
  if (SAMPLE(mask, uv).r == 0.0) return float4(SAMPLE(scattered, uv).rgb, 1.0);
  float3 light = SAMPLE(refraction, uv).rgb * (1.0 - SAMPLE(shore, uv).r + passedAt(uv)) +
                 SAMPLE(reflection, uv).rgb * SAMPLE(fresnel, uv).r + SAMPLE(specular, uv).rgb;
  light = light * (1.0 - SAMPLE(cover, uv).a) + SAMPLE(cover, uv).rgb;
  return float4(submerged > 0.0 ? fromBelow(light, rayAt(uv), SAMPLE(waterDepth, uv).r, 0.0) : light, 1.0);
}
