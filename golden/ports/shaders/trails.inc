#include "grid.inc"

// The stamp that is strongest at a point, of those drawn with a sphere's brush.
float4 strongestStamp(float2 offset) {
  float4 strongest = float4(center + size, 1e-3, 0.0);
  for (int n = 0; n < discCount; ++n) {
    if (dome(withinDisc(discs[n], offset)) > dome(withinDisc(strongest, offset))) strongest = discs[n];
  }
  return strongest;
}

float4 trailCurrent(float2 uv) { return scalar(dome(withinDisc(strongestStamp(fromCenter(uv)), fromCenter(uv)))); }

float4 trailValue(float2 uv) { return scalar(strongestStamp(fromCenter(uv)).w); }

float4 trailNormal(float2 uv) {
  float4 stamp = strongestStamp(fromCenter(uv));
  float2 at = withinDisc(stamp, fromCenter(uv)), reach = size * texel / stamp.z;
  float2 across = float2(reach.x, 0.0), along = float2(0.0, reach.y);
  float2 slope = float2(dome(at + across) - dome(at - across), dome(at + along) - dome(at - along)) / (2.0 * reach);
  return float4(normalize(float3(slope, 1.0)), 1.0);
}

// The last step's target. Its sampler must give 0 beyond the edges, or they smear as the window moves.
TEXTURE(trail);
TEXTURE(stamps);
uniform float2 scroll;
uniform float fade;

float4 trailMemory(float2 uv) {
  return scalar(min(1.0, max(0.0, SAMPLE(trail, uv + scroll).r - fade) + SAMPLE(stamps, uv).r));
}

float4 trailDirection(float2 uv) {
  float2 push = SAMPLE(trail, uv + scroll).rg;
  push *= max(0.0, 1.0 - fade / max(length(push), 1e-20));
  float2 away = withinDisc(strongestStamp(fromCenter(uv)), fromCenter(uv));
  if (dome(away) > 0.0 && dome(away) >= length(push)) push = away * (dome(away) / max(length(away), 1e-20));
  return float4(push, 0.0, 1.0);
}

uniform float2 trailCenter;
uniform float2 trailSize;
uniform float3 snow;  // Level, depth, press.
uniform float bend;

// What a material reads of the trail's window: nothing outside its inscribed circle.
float2 trailUnder(float2 uv) {
  float2 within = (fromCenter(uv) + (center - trailCenter)) / trailSize;
  return length(within) > 0.5 ? float2(0.0, 0.0) : SAMPLE(trail, within + 0.5).rg;
}

float4 snowHeight(float2 uv) { return scalar(snow.x + snow.y * (1.0 - snow.z * smoothstep(0.0, 1.0, trailUnder(uv).r))); }

float4 grassBend(float2 uv) { return float4(bend * trailUnder(uv), 0.0, 1.0); }
