#include "gerstner.inc"
#include "grid.inc"

float4 waveNormalQuad(float2 uv) {
  float3 position = float3(fromCenter(uv), 0.0) + seaAt(fromCenter(uv)).offset;
  return float4(normalize(cross(ddx_fine(position), ddy_fine(position))), 1.0);
}

float4 waveSqueeze(float2 uv) { return scalar(areaNormal(seaAt(fromCenter(uv))).z); }

// A pass of the ripples, whose grid covers the same area as the water's.
TEXTURE(ripples);
uniform float level;

float4 waterHeight(float2 uv) {
  // Newton's method finds the rest position that the waves carry here.
  float2 here = fromCenter(uv), rest = here;
  for (int n = 0; n < 8; ++n) {
    Sea sea = seaAt(rest);
    float2 miss = rest + sea.offset.xy - here;
    rest -= float2(sea.alongY.y * miss.x - sea.alongY.x * miss.y, sea.alongX.x * miss.y - sea.alongX.y * miss.x) /
            areaNormal(sea).z;
  }
  return scalar(level + seaAt(rest).offset.z + heightScale * SAMPLE(ripples, uv).r);
}

TEXTURE(normalMap);
TEXTURE(secondNormalMap);
uniform float3 maps[2];  // Size, rotation in degrees, strength.
uniform float2 mapVelocities[2];

float2 turned(float2 v, float degrees) {
  float c = cos(radians(degrees)), s = sin(radians(degrees));
  return float2(c * v.x - s * v.y, s * v.x + c * v.y);
}

float2 mapUv(int n, float2 rest) { return turned(center + rest - mapVelocities[n] * time, -maps[n].y) / maps[n].x; }

float2 mapSlope(int n, float4 color) {
  float3 normal = 2.0 * color.rgb - 1.0;
  return maps[n].z * turned(-normal.xy / normal.z, maps[n].y);
}

float4 surfaceNormal(float2 uv) {
  float2 rest = fromCenter(uv);
  Sea sea = seaAt(rest);
  float3 normal = areaNormal(sea);

  // Ripples are read where the waves have carried this point.
  float2 carried = uv + sea.offset.xy / size;
  float3 ripple = SAMPLE(ripples, carried).xyz;
  if (max(abs(carried.x - 0.5), abs(carried.y - 0.5)) <= 0.5) normal.xy += normal.z * ripple.xy / ripple.z;
  normal = normalize(normal);

  float2 slope = mapSlope(0, SAMPLE(normalMap, mapUv(0, rest))) + mapSlope(1, SAMPLE(secondNormalMap, mapUv(1, rest)));
  float3 tangent = normalize(float3(normal.z, 0.0, -normal.x));
  return float4(normalize(normal - slope.x * tangent - slope.y * cross(normal, tangent)), 1.0);
}

// Metres to the nearest actor, then the way from it.
TEXTURE(actors);
uniform float foamWidth;
uniform float foamCrest;
uniform float2 current;
uniform float flowReach;

float4 foam(float2 uv) {
  float shore = 1.0 - SAMPLE(actors, uv).r / foamWidth;
  float crest = 2.0 * (1.0 - areaNormal(seaAt(fromCenter(uv))).z / foamCrest);
  return scalar(saturate(max(shore, crest)));
}

float4 flow(float2 uv) {
  float3 nearest = SAMPLE(actors, uv).rgb;
  return float4(current - max(0.0, 1.0 - nearest.r / flowReach) * dot(current, nearest.gb) * nearest.gb, 0.0, 1.0);
}
