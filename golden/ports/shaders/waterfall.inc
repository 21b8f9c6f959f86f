// A fall whose shape is a flat sheet along X.
#include "grid.inc"

uniform float2 sheet;  // Width, height.
uniform float captureWidth;
uniform float outlineWidth;

// What the camera at the top renders: first in metres, and then as waterfall_depth. Read both unfiltered.
TEXTURE(distances);
TEXTURE(depths);

float4 waterfallDepth(float2 uv) { return scalar(min(1.0, SAMPLE(distances, uv).r / sheet.y)); }

// The height under which the sheet is cut, `x` metres from its middle.
float roofAt(float x) {
  float u = x / captureWidth + 0.5;
  return u < 0.0 || u > 1.0 ? 0.0 : sheet.y * (1.0 - SAMPLE(depths, float2(u, 0.5)).r);
}

float2 onSheet(float2 uv) { return float2(uv.x - 0.5, 1.0 - uv.y) * sheet; }

float4 waterfallMask(float2 uv) { return scalar(onSheet(uv).y < roofAt(onSheet(uv).x) ? 0.0 : 1.0); }

float4 waterfallOutline(float2 uv) {
  float2 at = onSheet(uv);
  bool isNearCut = max(0.0, at.y - outlineWidth) < roofAt(at.x) ||
                   at.y < max(roofAt(at.x - outlineWidth), roofAt(at.x + outlineWidth));
  return scalar(isNearCut ? waterfallMask(uv).r : 0.0);
}

// GPUs promise an accurate sine only within half a turn of zero.
float sinTurns(float turns) { return sin(TAU * (frac(turns + 0.5) - 0.5)); }

float sineNoise(float x, float y) {
  return 0.32 * (sinTurns(0.83 * x + 0.3125 * y) + sinTurns(-0.59 * x + 0.6875 * y + 0.3)) +
         0.22 * (sinTurns(1.37 * x - 0.4375 * y + 0.7) + sinTurns(0.29 * x + 1.0625 * y + 0.15)) +
         0.12 * sinTurns(1.91 * x + 0.9375 * y + 0.5);
}

uniform float3 colors[3];  // Water, dark water, foam.
uniform float4 streaks;    // Speed, foam, foam size, highlight.
uniform float distortion;
uniform float softness;

float softEdge(float x) { return smoothstep(-softness, softness, x); }

float4 waterfallColor(float2 uv) {
  float2 metres = uv * sheet;
  float x = metres.x / streaks.z, y = 0.25 * metres.y / streaks.z, fallen = streaks.x * time / streaks.z;
  float excess = 1.0 - 2.0 * streaks.y;
  float wobble = distortion * sineNoise(0.6 * x + 3.1, 2.0 * y - 0.3 * fallen);
  float2 at = float2(x + 0.5 * wobble, y - 0.25 * fallen + 0.25 * wobble);

  float dark = softEdge(sineNoise(0.55 * at.x + 7.3, at.y) - 0.1);
  float streak = softEdge(sineNoise(at.x, at.y) - excess * (0.55 + 0.7 * pow(abs(excess), 4.0)));
  float top = softEdge(1.0 + 0.35 * sineNoise(1.3 * x + wobble, 0.3 * fallen) - metres.y / streaks.w);
  float white = max(max(streak, top), waterfallOutline(uv).r);
  return float4(lerp(lerp(colors[0], colors[1], dark), colors[2], white) * waterfallMask(uv).r, 1.0);
}

uniform float3 rings;  // Reach, spacing, speed.

float4 waterfallRings(float2 uv) {
  float standing = 0.0;
  for (int n = 0; n < 128; ++n) {
    if (roofAt(((float(n) + 0.5) / 128.0 - 0.5) * sheet.x) <= 0.0) standing += 1.0 / 128.0;
  }
  float2 at = fromCenter(uv);
  float away = length(float2(max(0.0, abs(at.x) - 0.5 * sheet.x), at.y));
  if (away >= rings.x || standing == 0.0) return scalar(0.0);

  at /= 2.5 * rings.y;
  float wobble = sineNoise(at.x, at.y + 0.15 * time);
  float gaps = sineNoise(1.4 * at.y + 5.0, 1.4 * at.x - 0.15 * time);
  float band = sinTurns((away - rings.z * time) / rings.y + 0.6 * distortion * wobble);
  float worn = 1.0 - standing * (1.0 - away / rings.x);
  return scalar(softEdge(0.5 * (band + 0.45 * gaps - lerp(0.35, 1.55, worn * worn) + 2.5 * max(0.0, 1.0 - 6.0 * worn))));
}

uniform float variants[128];

float4 waterfallSplash(float2 uv) {
  float highest = 0.0;
  for (int n = 0; n < discCount; ++n) {
    float2 at = withinDisc(discs[n], fromCenter(uv));
    float lump = clamp(1.5 * sineNoise(0.55 * at.x + variants[n], 0.55 * at.y + variants[n]), -1.0, 1.0);
    highest = max(highest, discs[n].w * dome(at) * (0.65 + 0.35 * lump));
  }
  return scalar(highest);
}

float4 waterfallShed(float2 uv) {
  float highest = 0.0;
  for (int n = 0; n < discCount; ++n) {
    if (dome(withinDisc(discs[n], fromCenter(uv))) > 0.0) highest = max(highest, discs[n].w);
  }
  return scalar(highest);
}
