// From the shaded screen to the game's picture.
#include "grid.inc"

TEXTURE(source);
uniform float2 screen;
uniform float threshold;
uniform float ceiling;

float4 gameBright(float2 uv) {
  float3 sum = float3(0.0, 0.0, 0.0);
  for (int y = 0; y < 4; ++y) {
    for (int x = 0; x < 4; ++x) {
      float2 pixel = 4.0 * floor(uv / texel) + float2(x, y);
      sum += clamp(SAMPLE(source, (pixel + 0.5) / screen).rgb - threshold, 0.0, ceiling);
    }
  }
  return float4(sum / (4.0 * 4.0), 1.0);
}

uniform float radius;

float4 blurred(float2 uv, float2 way) {
  float deviation = radius / texel.x, reach = ceil(3.0 * deviation);
  float4 sum = float4(0.0, 0.0, 0.0, 0.0);
  for (float k = -reach; k <= reach; ++k) {
    float weight = max(0.0, exp(-0.5 * k * k / (deviation * deviation)) - exp(-4.5));
    sum += weight * float4(SAMPLE(source, uv + k * way * texel).rgb, 1.0);
  }
  return sum / sum.a;
}

float4 gameBlur(float2 uv) { return blurred(uv, float2(1.0, 0.0)); }
float4 gameBloom(float2 uv) { return blurred(uv, float2(0.0, 1.0)); }

TEXTURE(glow);
uniform float strength;
uniform float supersampling;

float4 gamePicture(float2 uv) {
  float3 sum = float3(0.0, 0.0, 0.0);
  for (float y = 0.5; y < supersampling; ++y) {
    for (float x = 0.5; x < supersampling; ++x) {
      sum += SAMPLE(source, uv + (float2(x, y) / supersampling - 0.5) * texel).rgb;
    }
  }
  return float4(sum / (supersampling * supersampling) + strength * SAMPLE(glow, uv).rgb, 1.0);
}
