// Gerstner waves. The CPU works out each wave's phase at the grid's centre, in doubles, for every frame.
// The shader then adds only what a few metres add, so an hour in is as exact as the first second.
#pragma once

uniform float4 waves[16];      // Direction x and y, wavenumber, phase at the centre.
uniform float2 waveSizes[16];  // Amplitude, steepness.
uniform int waveCount;

struct Sea {
  float3 offset;
  float3 alongX;  // The tangents.
  float3 alongY;
};

// `rest` is in metres from the centre.
Sea seaAt(float2 rest) {
  Sea sea;
  sea.offset = float3(0.0, 0.0, 0.0);
  sea.alongX = float3(1.0, 0.0, 0.0);
  sea.alongY = float3(0.0, 1.0, 0.0);
  for (int n = 0; n < waveCount; ++n) {
    float2 way = waves[n].xy;
    float k = waves[n].z, amplitude = waveSizes[n].x, steepness = waveSizes[n].y;
    float angle = k * dot(way, rest) + waves[n].w;
    sea.offset += float3(way * (steepness / k * cos(angle)), amplitude * sin(angle));
    float3 change = float3(way * (-steepness * sin(angle)), amplitude * k * cos(angle));
    sea.alongX += way.x * change;
    sea.alongY += way.y * change;
  }
  return sea;
}

// Its z is the share of its rest area that the surface covers.
float3 areaNormal(Sea sea) { return cross(sea.alongX, sea.alongY); }
