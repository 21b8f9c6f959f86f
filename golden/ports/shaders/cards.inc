// Grass cards: one atlas, an alpha test that noise turns into a fade, and feathered edges.
#include "grid.inc"

TEXTURE(atlas);
TEXTURE(atlasAlpha);
TEXTURE(dissolveNoise);

uniform float3 tiles;     // How many, then the atlas's columns and rows.
uniform float tileSide;   // Texels, at the mip level that is read.
uniform float2 dissolve;  // Where it starts and ends.
uniform float3 tests;     // The alpha test, the feather's lower one, and the feather's range.

// Odd rows lie upside down. Half a texel inside the tile, a bilinear read takes nothing from its neighbours.
float2 atlasUv(float tile, float2 uv) {
  float row = floor((tile + 0.5) / tiles.y);
  if (frac(row / 2.0) > 0.25) uv.y = 1.0 - uv.y;
  float inset = 0.5 / tileSide;
  return (float2(tile - row * tiles.y, row) + clamp(uv, inset, 1.0 - inset)) / tiles.yz;
}

float coverOf(float tile, float2 uv, float metres) {
  float left = saturate((dissolve.y - metres) / (dissolve.y - dissolve.x));
  return SAMPLE(atlasAlpha, atlasUv(tile, uv)).r * saturate(2.0 * left - SAMPLE(dissolveNoise, uv).r);
}

// In a game these three come from the card's vertices. The sheet lays the tiles along u, in 8 bands of distance.
float tileOnSheet(float2 uv) { return floor(uv.x * tiles.x); }
float2 uvOnSheet(float2 uv) { return frac(uv * float2(tiles.x, 8.0)); }
float distanceOnSheet(float2 uv) { return (floor(uv.y * 8.0) + 0.5) / 8.0 * dissolve.y; }

float4 cardColor(float2 uv) { return SAMPLE(atlas, atlasUv(tileOnSheet(uv), uvOnSheet(uv))); }

float4 cardDissolve(float2 uv) {
  return scalar(step(tests.x, coverOf(tileOnSheet(uv), uvOnSheet(uv), distanceOnSheet(uv))));
}

float4 cardFeather(float2 uv) {
  float metres = distanceOnSheet(uv);
  float cover = coverOf(tileOnSheet(uv), uvOnSheet(uv), metres);
  if (cover >= tests.x) return scalar(1.0);
  return scalar(cover >= tests.y && metres < tests.z ? cover : 0.0);
}
