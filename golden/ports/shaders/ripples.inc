#include "grid.inc"

TEXTURE(state);
uniform float damping;
uniform float c2;
uniform float heightScale;

// Left, right, down and up.
float4 taps(float2 uv) {
  float2 across = float2(texel.x, 0.0), along = float2(0.0, texel.y);
  return float4(SAMPLE(state, uv - across).r, SAMPLE(state, uv + across).r,
                SAMPLE(state, uv - along).r, SAMPLE(state, uv + along).r);
}

float sumOf(float4 t) { return (t.x + t.y) + (t.z + t.w); }

// The state is the height and the one before, so two targets take turns.
float4 courantStep(float2 uv) {
  float2 h = SAMPLE(state, uv).rg;
  return float4(((2.0 * h.x - h.y) + c2 * (sumOf(taps(uv)) - 4.0 * h.x)) * damping, h.x, 0.0, 1.0);
}

float4 ninePointStep(float2 uv) {
  float2 h = SAMPLE(state, uv).rg, rising = texel, falling = float2(texel.x, -texel.y);
  float corners = (SAMPLE(state, uv - rising).r + SAMPLE(state, uv + falling).r) +
                  (SAMPLE(state, uv - falling).r + SAMPLE(state, uv + rising).r);
  float pull = c2 / 6.0 * ((4.0 * sumOf(taps(uv)) + corners) - 20.0 * h.x);
  return float4(((2.0 * h.x - h.y) + pull) * damping, h.x, 0.0, 1.0);
}

// Metres of water, and 0 on dry land.
TEXTURE(bed);
uniform float2 cell;
uniform float stepTime;
uniform float substeps;

float4 shallowStep(float2 uv) {
  float2 h = SAMPLE(state, uv).rg, across = float2(texel.x, 0.0), along = float2(0.0, texel.y);
  float here = SAMPLE(bed, uv).r, kept = here > 0.0 ? sqrt(damping) : 0.0;
  // A face is as deep as the shallower texel beside it, so nothing flows onto dry land.
  float4 faces = min(float4(SAMPLE(bed, uv - across).r, SAMPLE(bed, uv + across).r,
                            SAMPLE(bed, uv - along).r, SAMPLE(bed, uv + along).r), here);
  float2 pace = stepTime / substeps / cell;
  float pull = sumOf(9.81 * faces * (pace * pace).xxyy * (taps(uv) - h.x));
  return float4(((2.0 * h.x - h.y * kept) + pull) * kept, h.x, 0.0, 1.0);
}

// The state is the height and its velocity.
float4 velocityStep(float2 uv) {
  float2 h = SAMPLE(state, uv).rg;
  float velocity = (h.y + c2 * (sumOf(taps(uv)) - 4.0 * h.x)) * damping;
  return float4(h.x + velocity, velocity, 0.0, 1.0);
}

float4 rippleNormal(float2 uv) {
  float4 t = heightScale * taps(uv);
  float2 span = 2.0 * size * texel;
  return float4(normalize(cross(float3(span.x, 0.0, t.y - t.x), float3(0.0, span.y, t.w - t.z))), 1.0);
}

// What a camera under the surface renders: metres down to the first actor, and that point's speed.
TEXTURE(capture);
uniform float captureRange;
uniform float captureGain;

float4 rippleCapture(float2 uv) { return scalar(max(0.0, 1.0 - SAMPLE(capture, uv).r / captureRange)); }

float4 rippleSource(float2 uv) {
  float source = rippleCapture(uv).r * captureGain * SAMPLE(capture, uv).g;
  for (int n = 0; n < discCount; ++n) {
    float way = length(withinDisc(discs[n], fromCenter(uv)));
    if (way < 1.0) source += discs[n].w * (0.5 + 0.5 * cos(0.5 * TAU * way));
  }
  return scalar(source);
}
