// What the water does to the scene in it: the mask, the caustics and the scattering.
#pragma once
#include "grid.inc"

uniform float3 forward;
uniform float3 perU;
uniform float3 perV;
uniform float height;
uniform float submerged;
uniform float ior;

// It goes one metre along the camera's axis, so a depth times it is a position, from the eye.
float3 rayAt(float2 uv) { return forward + (uv.x - 0.5) * perU + (uv.y - 0.5) * perV; }

TEXTURE(depth);
TEXTURE(waterDepth);
TEXTURE(mask);

float4 gameMask(float2 uv) { return scalar(SAMPLE(waterDepth, uv).r < SAMPLE(depth, uv).r ? 1.0 : 0.0); }

bool isWet(float2 uv) { return SAMPLE(mask, uv).r != submerged; }
float downAt(float2 uv) { return max(0.0, -height - rayAt(uv).z * SAMPLE(depth, uv).r); }

TEXTURE(causticMap);
uniform float3 sunBelow;
uniform float4 causticsAtEye;
uniform float2 causticSizes;
uniform float3 causticFade;  // Strength, depth and range.

float4 gameCaustics(float2 uv) {
  if (!isWet(uv)) return scalar(1.0);
  float far = SAMPLE(depth, uv).r, down = downAt(uv);
  float2 entry = rayAt(uv).xy * far + down * sunBelow.xy / sunBelow.z;
  float light = SAMPLE(causticMap, causticsAtEye.xy + entry / causticSizes.x).r +
                SAMPLE(causticMap, causticsAtEye.zw + entry / causticSizes.y).r;
  float contrast = causticFade.x * min(1.0, down / causticFade.y) * max(0.0, 1.0 - far / causticFade.z);
  return scalar(lerp(1.0, 0.5 * light, contrast));
}

uniform float3 extinction;
uniform float3 scattering;
uniform float anisotropy;
uniform float3 sunlightBelow;
uniform float3 skylightBelow;

// The mean of exp(-t), for t from a to b.
float meanDecay(float a, float b) {
  float x = b - a;
  return abs(x) < 0.03 ? exp(-a) * (1.0 - x * (0.5 - x / 6.0)) : (exp(-a) - exp(-b)) / x;
}

// The leg to the eye is `leg` long, and runs from `nearDown` to `farDown` under the water level.
float3 throughWater(float3 light, float3 heading, float leg, float nearDown, float farDown) {
  float3 a = extinction * (nearDown / sunBelow.z), b = extinction * (farDown / sunBelow.z + leg);
  float g = anisotropy, width = 1.0 + g * g - 2.0 * g * dot(heading, sunBelow);
  float3 source = scattering * (sunlightBelow * (1.0 - g * g) / (width * sqrt(width)) + skylightBelow) / (2.0 * TAU);
  return light * exp(-b) + source * leg * float3(meanDecay(a.r, b.r), meanDecay(a.g, b.g), meanDecay(a.b, b.b));
}

float3 fromBelow(float3 light, float3 ray, float far, float farDown) {
  return throughWater(light, normalize(ray), far * length(ray), max(0.0, -height), farDown);
}

TEXTURE(scene);
TEXTURE(sceneSun);
TEXTURE(caustics);

float4 gameScattering(float2 uv) {
  float3 light = SAMPLE(scene, uv).rgb, ray = rayAt(uv);
  if (!isWet(uv)) return float4(light, 1.0);
  light += SAMPLE(sceneSun, uv).rgb * (SAMPLE(caustics, uv).r - 1.0);
  if (submerged > 0.0) return float4(fromBelow(light, ray, SAMPLE(depth, uv).r, downAt(uv)), 1.0);

  float3 bent = normalize(float3(ray.xy, -sqrt((ior * ior - 1.0) * dot(ray, ray) + ray.z * ray.z)));
  float sunk = (SAMPLE(depth, uv).r - SAMPLE(waterDepth, uv).r) * abs(ray.z);
  return float4(throughWater(light, bent, sunk / -bent.z, 0.0, downAt(uv)), 1.0);
}
