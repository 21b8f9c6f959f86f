// Where the target lies in the world, and when.
#pragma once

#define TAU 6.28318531

uniform float2 center;
uniform float2 size;
uniform float2 texel;
uniform float time;

// Metres from the target's centre. Small numbers keep their precision far from the origin.
float2 fromCenter(float2 uv) { return (uv - 0.5) * size; }

float4 scalar(float value) { return float4(value, 0.0, 0.0, 1.0); }

// Drops, stamps and splashes: x and y in the world, the radius, and a value.
uniform float4 discs[128];
uniform int discCount;

// In radii, from a disc's centre.
float2 withinDisc(float4 disc, float2 offset) { return (offset - (disc.xy - center)) / disc.z; }

float dome(float2 radii) { return sqrt(max(0.0, 1.0 - dot(radii, radii))); }
